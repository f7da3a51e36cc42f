#include "mpc/magnitudes.hpp"

#include "mpc/bounds.hpp"

namespace dfgm::mpc {
namespace {

/// A signal with a value of this size may well reach 1e20.
constexpr double large = 1e15;

/// `outward` is 1 for a max and −1 for a min.
bool shows_large_values(const Matrix& bounds, std::size_t signal, double outward) {
  for (std::size_t index = 0; index < bounds.rows() && signal < bounds.cols(); ++index) {
    const double size = std::abs(bounds(index, signal));
    if (size < large || !(size < infinite_bound)) continue;
    if (outward * bounds(index, signal) < 0 || !is_power_of_ten(size)) return true;
  }
  return false;
}

}  // namespace

Vector state_scales(const Model& model) {
  Vector scales(model.A.rows(), std::max({1.0, std::ranges::max(model.inputs.scale),
                                          std::ranges::max(model.outputs.scale)}));
  for (std::size_t i = 0; i < scales.size(); ++i) {
    for (std::size_t j = 0; j < model.B.cols(); ++j) {
      scales[i] = std::max(scales[i], std::abs(model.B(i, j)) * model.inputs.scale[j]);
    }
    double sight = 0;
    for (std::size_t j = 0; j < model.C.rows(); ++j) {
      sight = std::max(sight, std::abs(model.C(j, i)) / model.outputs.scale[j]);
    }
    if (sight > 0) scales[i] = std::max(scales[i], 1 / sight);
  }
  return scales;
}

Vector combined_scales(const Combination& combination, const Model& model, const Vector& states) {
  Vector sums(combination.names.size());
  const auto add = [&sums](const Matrix& coefficients, const Vector& scales) {
    for (std::size_t i = 0; i < coefficients.rows(); ++i) {
      for (std::size_t j = 0; j < coefficients.cols(); ++j) {
        sums[i] += std::abs(coefficients(i, j)) * scales[j];
      }
    }
  };
  add(combination.input, model.inputs.scale);
  add(combination.rate, model.inputs.scale);
  add(combination.output, model.outputs.scale);
  add(combination.state, states);
  return sums;
}

std::vector<BoundSizes> bound_sizes(const Design& design, std::size_t group) {
  const Model& model = design.model;
  const Signals& signals = group == output_group ? model.outputs : model.inputs;
  const Vector scales = group < first_combination
                            ? signals.scale
                            : combined_scales(design.limits.combinations[group - first_combination],
                                              model, state_scales(model));
  const Limit& limit = limit_of(design.limits, group);
  std::vector<BoundSizes> sizes;
  sizes.reserve(scales.size());
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const bool is_level = group == input_group || group == output_group;
    const bool is_large = (is_level && std::abs(signals.operating_point[i]) >= large) ||
                          shows_large_values(limit.min, i, -1) ||
                          shows_large_values(limit.max, i, 1);
    sizes.push_back({ceiling_of(scales[i]), is_large ? 0.99e30 : infinite_bound});
  }
  return sizes;
}

}  // namespace dfgm::mpc
