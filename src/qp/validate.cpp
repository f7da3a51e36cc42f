#include "qp/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <string_view>

#include "dfgm/error.hpp"
#include "qp/dense.hpp"

namespace dfgm::qp {
namespace {

/// The largest |P_ij − P_ji| that counts as rounding, relative to √(P_ii P_jj). P may have been
/// formed in float32.
constexpr double asymmetry_tolerance = 5e-7;

void require_finite(std::string_view name, const Matrix& matrix) {
  if (std::isfinite(std::reduce(matrix.data(), matrix.data() + matrix.rows() * matrix.cols())))
    return;
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      if (std::isfinite(matrix(i, j))) continue;
      throw Error(fmt::format("{}({}, {}) is {}, but every entry must be finite", name, i, j,
                              matrix(i, j)));
    }
  }
}

void require_length(std::string_view name, const Vector& vector, std::size_t length,
                    std::string_view each) {
  if (vector.empty() || vector.size() == length) return;
  throw Error(fmt::format("{} has {} entries, but must have {}, one for each {}", name,
                          vector.size(), length, each));
}

void validate_shapes(const Matrix& P, const Matrix& A) {
  if (P.empty() || P.rows() != P.cols()) {
    throw Error(fmt::format("P is {} x {}, but must be square and not empty", P.rows(), P.cols()));
  }
  if (A.rows() != 0 && A.cols() != P.cols()) {
    throw Error(fmt::format("A has {} columns, but must have {}, like P", A.cols(), P.cols()));
  }
  if (P.rows() > max_variables) {
    throw Error(fmt::format("P has {} rows, but the limit is {}", P.rows(), max_variables));
  }
  if (A.rows() > max_rows) {
    throw Error(fmt::format("A has {} rows, but the limit is {}", A.rows(), max_rows));
  }
}

void validate_weights(std::string_view name, const Vector& weights, std::size_t m) {
  require_length(name, weights, m, "row of A");
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (std::isfinite(weights[i]) && weights[i] >= 0) continue;
    throw Error(fmt::format("{}[{}] is {}, but a weight must be finite and not negative", name, i,
                            weights[i]));
  }
}

void validate_equalities(const Problem& problem) {
  for (const std::size_t row : problem.equalities) {
    if (row >= problem.A.rows()) {
      throw Error(fmt::format("equalities names row {}, but A has {} rows", row, problem.A.rows()));
    }
    if (is_soft(problem, row)) {
      throw Error(fmt::format("equalities names row {}, which is soft, but must be hard", row));
    }
  }
}

void validate_rows(const Problem& problem) {
  validate_weights("soft_linear", problem.soft_linear, problem.A.rows());
  validate_weights("soft_quadratic", problem.soft_quadratic, problem.A.rows());
  validate_equalities(problem);
}

void validate_map(std::string_view field, const AffineMap& map, std::size_t length,
                  std::size_t count) {
  const std::string name = fmt::format("parameters.{}", field);
  const bool is_bound = field != "q";
  require_length(name + ".offset", map.offset, length, is_bound ? "row of A" : "variable");
  for (std::size_t i = 0; i < map.offset.size(); ++i) {
    if (is_bound ? !std::isnan(map.offset[i]) : std::isfinite(map.offset[i])) continue;
    throw Error(fmt::format("{}.offset[{}] is {}, but must be {}", name, i, map.offset[i],
                            is_bound ? "a number" : "finite"));
  }
  if (map.gain.empty()) return;
  if (map.gain.rows() != length || map.gain.cols() != count) {
    throw Error(fmt::format("{}.gain is {} x {}, but must be {} x {}", name, map.gain.rows(),
                            map.gain.cols(), length, count));
  }
  require_finite(name + ".gain", map.gain);
  if (is_bound && map.offset.empty()) {
    throw Error(fmt::format("{0}.gain is given, so {0}.offset must be too", name));
  }
}

void validate_layer(const LearnedStart& start, std::size_t k) {
  const std::string name = fmt::format("learned_start.layers[{}]", k);
  const AffineMap& layer = start.layers[k];
  if (layer.gain.empty()) throw Error(name + ".gain is missing");
  if (k > 0 && layer.gain.cols() != start.layers[k - 1].gain.rows()) {
    throw Error(fmt::format("{}.gain has {} columns, but the layer before has {} rows", name,
                            layer.gain.cols(), start.layers[k - 1].gain.rows()));
  }
  require_finite(name + ".gain", layer.gain);
  require_length(name + ".offset", layer.offset, layer.gain.rows(), "row of its gain");
  for (std::size_t i = 0; i < layer.offset.size(); ++i) {
    if (std::isfinite(layer.offset[i])) continue;
    throw Error(fmt::format("{}.offset[{}] is {}, but must be finite", name, i, layer.offset[i]));
  }
}

double mean_of_pair(const Matrix& P, std::size_t i, std::size_t j) {
  const double size = std::sqrt(std::abs(P(i, i))) * std::sqrt(std::abs(P(j, j)));
  if (std::abs(P(i, j) - P(j, i)) > asymmetry_tolerance * std::max(size, std::abs(P(i, j)))) {
    throw Error(fmt::format(
        "P({0}, {1}) is {2} and P({1}, {0}) is {3}, but P must be symmetric or one triangle", i, j,
        P(i, j), P(j, i)));
  }
  return P(i, j) / 2 + P(j, i) / 2;
}

}  // namespace

bool rows_are_valid(const Problem& problem) {
  try {
    validate_rows(problem);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void validate(const Problem& problem) {
  validate_shapes(problem.P, problem.A);
  require_finite("P", problem.P);
  require_finite("A", problem.A);
  validate_rows(problem);
  if (!problem.parameters) return;
  const std::size_t m = problem.A.rows();
  const ParameterMaps& maps = *problem.parameters;
  const std::size_t count = parameter_count(maps);
  validate_map("q", maps.q, problem.P.rows(), count);
  validate_map("l", maps.l, m, count);
  validate_map("u", maps.u, m, count);
  validate(maps.learned_start, count, m);
}

void validate(const LearnedStart& start, std::size_t count, std::size_t m) {
  if (start.layers.empty()) return;
  for (std::size_t k = 0; k < start.layers.size(); ++k) validate_layer(start, k);
  const std::size_t inputs = start.layers.front().gain.cols();
  const std::size_t outputs = start.layers.back().gain.rows();
  if (inputs == count && outputs == m) return;
  throw Error(
      fmt::format("learned_start leads from {} parameters to {} multipliers, but this problem has "
                  "{} and {}; train it again, or remove it",
                  inputs, outputs, count, m));
}

void validate(const Settings& settings) {
  if (settings.iterations && *settings.iterations < 0) {
    throw Error(fmt::format("iterations is {}, but must not be negative", *settings.iterations));
  }
  if (settings.max_steps && *settings.max_steps < 0) {
    throw Error(fmt::format("max_steps is {}, but must not be negative", *settings.max_steps));
  }
  if (settings.iterations && settings.max_steps) {
    throw Error(
        "max_steps caps an exact solve, so it excludes iterations, which fixes a budget; give only "
        "one of them (on the command line, --max-steps or --iterations)");
  }
  if (settings.tolerance && !(*settings.tolerance > 0 && *settings.tolerance < 1)) {
    throw Error(fmt::format("tolerance is {}, but must lie between 0 and 1", *settings.tolerance));
  }
}

PaddedMatrix<double> symmetric(const Matrix& P) {
  bool is_upper = true;
  bool is_lower = true;
  for (std::size_t i = 0; i < P.rows() && (is_upper || is_lower); ++i) {
    const auto [first, end] = dense::columns_in_use(dense::whole(P), i, 1);
    is_upper = is_upper && (end == 0 || first >= i);
    is_lower = is_lower && end <= i + 1;
  }
  dense::Padded whole = dense::padded_copy(dense::whole(P));
  for (std::size_t i = 0; i < P.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (P(i, j) == P(j, i)) continue;
      whole(i, j) = whole(j, i) = is_upper || is_lower ? P(i, j) + P(j, i) : mean_of_pair(P, j, i);
    }
  }
  return whole;
}

bool is_soft(const Problem& problem, std::size_t row) noexcept {
  return (!problem.soft_linear.empty() && problem.soft_linear[row] > 0) ||
         (!problem.soft_quadratic.empty() && problem.soft_quadratic[row] > 0);
}

std::size_t parameter_count(const ParameterMaps& maps) noexcept {
  return std::max({maps.q.gain.cols(), maps.l.gain.cols(), maps.u.gain.cols()});
}

}  // namespace dfgm::qp
