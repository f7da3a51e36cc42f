#include "mpc/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/field_error.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::mpc {
namespace {

double bound_in(const Matrix& bounds, std::size_t index, std::size_t signal, double absent) {
  return bounds.empty() ? absent : bounds(bounds.rows() == 1 ? 0 : index, signal);
}

void check_bound_shape(const Matrix& bounds, std::size_t group, const char* side, std::size_t steps,
                       std::size_t signals) {
  if (bounds.empty()) return;
  if (bounds.cols() != signals) {
    throw FieldError(key_of(group) + side,
                     fmt::format("has {} entries a step, but must have {}, one for each signal",
                                 bounds.cols(), signals));
  }
  if (bounds.rows() != 1 && bounds.rows() != steps) {
    throw FieldError(key_of(group) + side,
                     fmt::format("has {} rows, but must have 1, or {}, one for each step",
                                 bounds.rows(), steps));
  }
}

void check_pair(double min, double max, std::size_t group, std::size_t signal) {
  const auto refuse = [&](const char* side, double value, const std::string& rule) {
    throw FieldError(key_of(group) + side,
                     fmt::format("is {} for signal {}, but must {}", value, signal + 1, rule));
  };
  if (!(min < qp::infinity)) refuse(".min", min, "be a number or -inf");
  if (!(max > -qp::infinity)) refuse(".max", max, "be a number or inf");
  if (min > max) refuse(".min", min, fmt::format("not be above its max, {}", max));
  if (group == rate_group && min > 0) refuse(".min", min, "let the input stand still");
  if (group == rate_group && max < 0) refuse(".max", max, "let the input stand still");
}

}  // namespace

Combination as_combination(const Design& design, std::size_t group) {
  switch (group) {
    case input_group: return {.input = Matrix::identity(design.model.B.cols())};
    case rate_group: return {.rate = Matrix::identity(design.model.B.cols())};
    case output_group: return {.output = Matrix::identity(design.model.C.rows())};
    default: return design.limits.combinations[group - first_combination];
  }
}

std::string key_of(std::size_t group) {
  switch (group) {
    case input_group: return "limits.input";
    case rate_group: return "limits.rate";
    case output_group: return "limits.output";
    default: return fmt::format("limits.combinations[{}]", group - first_combination);
  }
}

double lower_bound(const Limit& limit, std::size_t index, std::size_t signal) noexcept {
  return bound_in(limit.min, index, signal, -qp::infinity);
}

double upper_bound(const Limit& limit, std::size_t index, std::size_t signal) noexcept {
  return bound_in(limit.max, index, signal, qp::infinity);
}

void read_bounds(const Limit& given, std::size_t group, std::span<const BoundSizes> sizes,
                 Limit& into) {
  check_bound_shape(given.min, group, ".min", into.min.rows(), sizes.size());
  check_bound_shape(given.max, group, ".max", into.min.rows(), sizes.size());
  const auto read = [&](double value, const char* side, std::size_t signal) {
    const double bound = read_bound(sizes[signal], value);
    if (!std::isnan(bound) || std::isnan(value)) return bound;
    throw FieldError(key_of(group) + side,
                     fmt::format("is {} for signal {}, which is too large for its scale: give the "
                                 "signal a scale of its typical size, or write inf for no bound",
                                 value, signal + 1));
  };
  for (std::size_t index = 0; index < into.min.rows(); ++index) {
    for (std::size_t signal = 0; signal < sizes.size(); ++signal) {
      into.min(index, signal) = read(lower_bound(given, index, signal), ".min", signal);
      into.max(index, signal) = read(upper_bound(given, index, signal), ".max", signal);
      check_pair(into.min(index, signal), into.max(index, signal), group, signal);
    }
  }
}

bool has_bound(const Limit& limit, std::size_t signal) noexcept {
  for (std::size_t index = 0; index < std::max(limit.min.rows(), limit.max.rows()); ++index) {
    if (std::isfinite(lower_bound(limit, index, signal)) ||
        std::isfinite(upper_bound(limit, index, signal))) {
      return true;
    }
  }
  return false;
}

bool is_hard(const Limit& limit, std::size_t signal) noexcept {
  return limit.soft_linear[signal] == 0 && limit.soft_quadratic[signal] == 0;
}

}  // namespace dfgm::mpc
