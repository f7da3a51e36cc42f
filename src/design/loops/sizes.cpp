#include "design/loops/sizes.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/watched.hpp"
#include "mpc/linalg.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

using mpc::MatrixXd;

constexpr double scenario_share = 0.5;  // of the scenario's own sizes
constexpr double input_share = 0.05;    // of an input's authority
constexpr double disturbance_share = 0.2;
constexpr double gain_error = 0.1;

/// The largest |y| of the open loop over `steps`, from each column (x, u, v, 1) of Z with all but x
/// held.
MatrixXd peak_responses(const Testbed& testbed, MatrixXd Z, std::size_t steps) {
  const MatrixXd advance = view(testbed.advance);
  const MatrixXd output = view(testbed.output);
  MatrixXd peaks = mpc::zeros(output.rows(), Z.cols());
  for (std::size_t k = 0; k <= steps; ++k) {
    const MatrixXd y = mpc::times(output, Z).cwiseAbs();
    peaks = (y.array() > peaks.array()).select(y, peaks);
    Z.topRows(advance.rows()) = mpc::times(advance, Z);
  }
  return peaks;
}

Vector peak_response(const Testbed& testbed, const Vector& z, std::size_t steps) {
  const mpc::VectorXd peak = peak_responses(testbed, view(z), steps);
  return {peak.begin(), peak.end()};
}

/// The open loop's peak responses to steps in the entries of (u, v, 1).
class StepResponse {
 public:
  StepResponse(const Testbed& testbed, std::size_t steps) : steps_(steps) {
    const mpc::Index states = eigen_index(testbed.states());
    const mpc::Index causes = eigen_index(testbed.advance.cols()) - states;
    peaks_ = peak_responses(testbed, mpc::above(mpc::zeros(states, causes), mpc::identity(causes)),
                            steps);
  }

  [[nodiscard]] std::size_t steps() const noexcept { return steps_; }

  /// The root of the summed squares, for steps of these sizes in the entries from `first` on.
  [[nodiscard]] Vector to(std::size_t first, const Vector& sizes) const {
    Vector all(static_cast<std::size_t>(peaks_.rows()));
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      for (std::size_t i = 0; i < all.size() && sizes[j] != 0; ++i) {
        all[i] = std::hypot(all[i], sizes[j] * peaks_(eigen_index(i), eigen_index(first + j)));
      }
    }
    return all;
  }

 private:
  std::size_t steps_;
  MatrixXd peaks_;
};

/// How far each scaled input can move: by its limits, or else by `unlimited`.
Vector authority_of(const Design& design, const Vector& unlimited) {
  const Signals& inputs = design.model.inputs;
  Vector authority;
  for (std::size_t j = 0; j < inputs.scale.size(); ++j) {
    const double most =
        std::min(limit_size(design.limits.input, j, inputs.operating_point[j], inputs.scale[j])
                     .value_or(qp::infinity),
                 limit_size(design.limits.rate, j, 0, inputs.scale[j]).value_or(qp::infinity) *
                     static_cast<double>(design.horizon.steps));
    authority.push_back(std::isfinite(most) ? most / inputs.scale[j] : unlimited[j]);
  }
  return authority;
}

Vector series_peaks(const Matrix& series) {
  Vector peaks(series.cols());
  for (std::size_t k = 0; k < series.rows(); ++k) {
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] = std::max(peaks[i], std::abs(series(k, i)));
    }
  }
  return peaks;
}

/// share·scale·sizes; empty if that is zero.
Vector own_sizes(double share, Vector sizes, const Vector& scale) {
  if (!any_nonzero(sizes)) return {};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i] = share * std::abs(sizes[i]) * (scale.empty() ? 1 : scale[i]);
  }
  return sizes;
}

/// What the inputs can reach in half a horizon, within the limits, for the outputs with a weight.
Vector reachable_references(const Design& design, Vector reach) {
  const Signals& outputs = design.model.outputs;
  for (std::size_t i = 0; i < reach.size(); ++i) {
    const auto room =
        limit_size(design.limits.output, i, outputs.operating_point[i], outputs.scale[i]);
    reach[i] = std::min(reach[i] * outputs.scale[i], room.value_or(qp::infinity));
    if (design.weights.output(i, i) == 0 || !std::isfinite(reach[i])) reach[i] = 0;
  }
  return own_sizes(1, std::move(reach), {});
}

/// The scaled disturbances that move some output as far as the inputs can.
Vector matching_disturbances(const Testbed& testbed, const Vector& reach,
                             const StepResponse& open_loop) {
  Vector sizes(testbed.disturbances());
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    const Vector response = open_loop.to(testbed.inputs() + j, {1.0});
    double size = qp::infinity;
    for (std::size_t i = 0; i < reach.size(); ++i) {
      if (reach[i] > 0 && response[i] > 0) size = std::min(size, reach[i] / response[i]);
    }
    sizes[j] = std::isfinite(size) ? size : 0;
  }
  return sizes;
}

/// The most that a channel can be, scaled.
Vector channel_peaks(const Testbed& testbed, const Model& model, const sim::Variation& variation,
                     Channel channel) {
  Vector peaks = series_peaks(testbed.series[channel]);
  const Vector& jumps = jump_sizes(variation, channel);
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    peaks[i] *= 1 + variation.amplitude;
    if (!jumps.empty()) peaks[i] += jumps[i] / signals_of(model, channel).scale[i];
  }
  return peaks;
}

double power_of_two_above(double size) {
  return size > 0 ? std::exp2(std::ceil(std::log2(std::clamp(size, 1e-100, 1e100)))) : 1;
}

/// See `RunSizes::demand`.
Vector output_demand(const Testbed& testbed, const Design& design, const sim::Variation& variation,
                     const StepResponse& open_loop) {
  const auto peaks = [&](Channel channel) {
    return channel_peaks(testbed, design.model, variation, channel);
  };
  Vector z(testbed.advance.cols());
  for (std::size_t i = 0; i < testbed.states(); ++i) {
    const double drawn = i < variation.initial_state.size() ? variation.initial_state[i] : 0;
    const double seen = i < testbed.state_offset.size() ? testbed.measurement_noise[i] : 0;
    z[i] = std::abs(testbed.initial_state[i]) + drawn + seen + testbed.process_noise[i];
  }
  const bool measures_outputs = testbed.state_offset.empty();
  Vector demand = measures_outputs ? testbed.measurement_noise : Vector(testbed.outputs());
  for (const Vector& part :
       {peaks(reference_channel), peaks(output_disturbance_channel),
        peak_response(testbed, z, open_loop.steps()),
        open_loop.to(0, peaks(input_disturbance_channel)), open_loop.to(0, testbed.initial_input),
        open_loop.to(0, testbed.input_target),
        open_loop.to(testbed.inputs(), peaks(disturbance_channel)),
        open_loop.to(testbed.inputs() + testbed.disturbances(), {1.0})}) {
    for (std::size_t i = 0; i < demand.size(); ++i) demand[i] += part[i];
  }
  return demand;
}

Vector typical_sizes(const StepResponse& open_loop, const Vector& authority, const Vector& demand) {
  const Vector reach = open_loop.to(0, authority);
  const double negligible = 1e-9 * std::ranges::max(reach);
  double needed = 1;  // of the authority
  for (std::size_t i = 0; i < reach.size(); ++i) {
    if (reach[i] > negligible) needed = std::max(needed, demand[i] / reach[i]);
  }
  Vector typical;
  for (std::size_t i = 0; i < reach.size(); ++i) {
    typical.push_back(power_of_two_above(std::max({demand[i], needed * reach[i], negligible})));
  }
  // An input that acts for one step must be larger than one that acts for a horizon.
  for (const double size : authority) typical.push_back(power_of_two_above(32 * needed * size));
  return typical;
}

/// The horizon, or the steps in which the open loop grows a hundredfold: no loop lets it grow more.
std::size_t tame_steps(const Testbed& testbed, std::size_t horizon) {
  const Vector ones(testbed.advance.cols(), 1);
  const double half = std::ranges::max(peak_response(testbed, ones, horizon / 2));
  if (std::ranges::max(peak_response(testbed, ones, horizon)) < 4 * half) return horizon;
  const double rate =
      std::log(mpc::spectral_radius(view(testbed.advance).leftCols(eigen_index(testbed.states()))));
  if (rate * static_cast<double>(horizon) <= std::log(100)) return horizon;
  return static_cast<std::size_t>(std::ceil(std::log(100) / rate));
}

/// The scaled inputs that each move the weighted outputs as far as the demand or their limits do;
/// 1 where that says nothing.
Vector matching_inputs(const Testbed& testbed, const Design& design, Vector demand,
                       const StepResponse& open_loop) {
  const Signals& outputs = design.model.outputs;
  for (std::size_t i = 0; i < demand.size(); ++i) {
    const auto room = limit_size(design.limits.output, i, outputs.operating_point[i], 0);
    demand[i] = std::max(demand[i], room.value_or(0) / outputs.scale[i]);
  }
  Vector sizes;
  for (std::size_t j = 0; j < testbed.inputs(); ++j) {
    const double size =
        weighted_size(testbed, demand) / weighted_size(testbed, open_loop.to(j, {1.0}));
    // A combination's limit may let the signals go further than all this.
    const double least = design.limits.combinations.empty() ? 0 : 1;
    sizes.push_back(std::isnormal(size) ? std::max(size, least) : 1);
  }
  return sizes;
}

}  // namespace

double weighted_size(const Testbed& testbed, const Vector& outputs) noexcept {
  double size = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    size = std::hypot(size, std::sqrt(testbed.Q(i, i)) * outputs[i]);
  }
  return size;
}

const Vector& jump_sizes(const sim::Variation& variation, Channel channel) noexcept {
  const std::array sizes{&variation.reference, &variation.disturbance, &variation.input_disturbance,
                         &variation.output_disturbance};
  return *sizes[channel];
}

sim::Variation automatic_variation(const Testbed& testbed, const Design& design,
                                   const sim::Scenario& scenario) {
  const Model& model = design.model;
  const auto like_scenario = [&](Channel channel) {
    return own_sizes(scenario_share, series_peaks(testbed.series[channel]),
                     signals_of(model, channel).scale);
  };
  const Vector authority = authority_of(design, Vector(testbed.inputs(), 1));
  const StepResponse half(testbed, (design.horizon.steps + 1) / 2);
  const Vector reach = half.to(0, authority);
  Vector own_states = testbed.initial_state;
  own_states.resize(scenario.initial_state.size());
  sim::Variation variation{.reference = like_scenario(reference_channel),
                           .disturbance = like_scenario(disturbance_channel),
                           .input_disturbance = like_scenario(input_disturbance_channel),
                           .initial_state = own_sizes(scenario_share, own_states, {}),
                           .input_gain = Vector(testbed.inputs(), gain_error)};
  const bool has_series = std::ranges::any_of(
      testbed.series, [](const Matrix& series) { return any_nonzero(series_peaks(series)); });
  if (has_series) variation.amplitude = scenario_share;
  if (!has_series && variation.initial_state.empty()) {
    variation.reference = reachable_references(design, reach);
  }
  if (variation.disturbance.empty()) {
    variation.disturbance = own_sizes(
        disturbance_share, matching_disturbances(testbed, reach, half), model.disturbances.scale);
  }
  if (variation.input_disturbance.empty()) {
    variation.input_disturbance = own_sizes(input_share, authority, model.inputs.scale);
  }
  if (design.estimator && scenario.measurement_noise.empty()) {
    variation.measurement_noise = design.estimator->measurement_noise;
  }
  return variation;
}

// The sizes that the scales and the horizon suggest stay unless they are far off, since the sums in
// a checkpoint are in their units. Too large a size costs digits of the mean, and too small a one
// ends sound runs.
RunSizes run_sizes(const Testbed& testbed, const Design& design, const sim::Variation& variation) {
  const std::size_t horizon = design.horizon.steps;
  const Vector authority = authority_of(design, Vector(testbed.inputs(), 1));
  StepResponse open_loop(testbed, horizon);
  RunSizes sizes{.demand = output_demand(testbed, design, variation, open_loop)};
  sizes.typical = typical_sizes(open_loop, authority, sizes.demand);

  if (const std::size_t steps = tame_steps(testbed, horizon); steps < horizon) {
    open_loop = {testbed, steps};
    sizes.demand = output_demand(testbed, design, variation, open_loop);
  }
  const Vector fair = typical_sizes(
      open_loop, authority_of(design, matching_inputs(testbed, design, sizes.demand, open_loop)),
      sizes.demand);
  for (std::size_t i = 0; i < fair.size(); ++i) {
    double& size = sizes.typical[i];
    size = std::clamp(size, 0x1p-39, 0x1p40);
    if (size >= fair[i] / 16 && size <= fair[i] * 1024) continue;
    size = fair[i];
    sizes.corrected = true;
  }
  return sizes;
}

}  // namespace dfgm::design
