#include <algorithm>
#include <cmath>

#include "mpc/bounds.hpp"
#include "mpc/signal_sizes.hpp"

namespace dfgm::mpc {
namespace {

constexpr double default_share = 0.1;

/// Zeros if the list is empty.
VectorXd scaled_levels(const Vector& levels, const Signals& signals) {
  if (levels.empty()) return VectorXd::Zero(eigen_index(signals.scale.size()));
  return view(levels).cwiseQuotient(view(signals.scale));
}

/// Half the span of each input's first limits, or with one bound its distance from the operating
/// point; else 0.
VectorXd input_ranges(const Design& design) {
  const Signals& inputs = design.model.inputs;
  Vector ranges;
  for (const double usual : inputs.operating_point) {
    const double min = lower_bound(design.limits.input, 0, ranges.size());
    const double max = upper_bound(design.limits.input, 0, ranges.size());
    const double nearest = std::min(std::abs(min - usual), std::abs(max - usual));
    const double range = std::isfinite(max - min) ? (max - min) / 2 : nearest;
    ranges.push_back(std::isfinite(range) ? range : 0);
  }
  return scaled_levels(ranges, inputs);
}

/// The largest share of its signal's size that a given level of the process is; 0 if none is given.
double process_share(const Design& design, const Gauge& gauge, const Sizes& sizes) {
  const Estimator& given = *design.estimator;
  const Model& model = design.model;
  VectorXd at_outputs = scaled_levels(given.output_disturbance, model.outputs);
  if (!given.process_noise.empty()) {
    const MatrixXd root = view(given.process_noise).asDiagonal();
    at_outputs += gauge.gains(root, zeros(at_outputs.size(), root.cols())).rowwise().norm();
  }
  const VectorXd at_inputs = scaled_levels(given.input_noise, model.inputs)
                                 .cwiseMax(scaled_levels(given.input_disturbance, model.inputs));
  return std::max(at_outputs.cwiseQuotient(sizes.output).maxCoeff(),
                  at_inputs.cwiseQuotient(sizes.input).maxCoeff());
}

}  // namespace

NoiseLevels noise_levels(const Design& design, const Gauge& gauge) {
  const Estimator& given = *design.estimator;
  const Model& model = design.model;
  const Vector& at_inputs = given.input_noise.empty() ? given.input_disturbance : given.input_noise;
  const Sizes sizes = gauge.sizes(given == Estimator{} ? input_ranges(design)
                                                       : scaled_levels(at_inputs, model.inputs));
  const double stated = process_share(design, gauge, sizes);
  const double share = stated > 0 ? stated : default_share;
  NoiseLevels levels{share * sizes.input, share * sizes.output};
  if (!given.measurement_noise.empty()) {
    // Each input's noise keeps its proportion to the noise of the outputs that it moves.
    levels.measurement = scaled_levels(given.measurement_noise, model.outputs);
    const VectorXd ratio =
        matching_sizes(gauge.input_gains(), levels.measurement)
            .cwiseProduct(reciprocals(matching_sizes(gauge.input_gains(), sizes.output)));
    levels.input = (ratio.array() > 0).select(ratio.cwiseProduct(sizes.input), levels.input);
  }
  if (!given.input_noise.empty()) {
    const VectorXd own = scaled_levels(given.input_noise, model.inputs);
    levels.input = (own.array() > 0).select(own, levels.input);
  }
  return levels;
}

}  // namespace dfgm::mpc
