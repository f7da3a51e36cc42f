#include "design/loops/draws.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/watched.hpp"
#include "design/loops/world_plant.hpp"
#include "mpc/complete.hpp"
#include "mpc/units.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t least_default_steps = 100;
constexpr std::size_t default_horizons = 5;

Design with_yardstick(Design design, const std::optional<Weights>& yardstick) {
  if (yardstick) design.weights = *yardstick;
  return mpc::completed(std::move(design));
}

/// The deviations of levels; an empty list is the operating point.
Vector scaled_levels(const Vector& levels, const Signals& signals) {
  Vector deviations(signals.scale.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    deviations[i] = mpc::scaled(signals, i, levels[i]);
  }
  return deviations;
}

Matrix scaled_series(Matrix series, const Signals& signals, bool is_level) {
  if (series.empty()) return {1, signals.scale.size()};
  for (std::size_t k = 0; k < series.rows(); ++k) {
    for (std::size_t i = 0; i < series.cols(); ++i) {
      double& value = series(k, i);
      value = is_level ? mpc::scaled(signals, i, value) : value / signals.scale[i];
    }
  }
  return series;
}

Testbed undrawn_testbed(const Design& design, const sim::Scenario& scenario) {
  const Model& model = design.model;
  return {.steps = scenario.steps,
          .initial_input = scaled_levels(scenario.initial_input, model.inputs),
          .series = {scaled_series(scenario.reference, model.outputs, true),
                     scaled_series(scenario.disturbance, model.disturbances, true),
                     scaled_series(scenario.input_disturbance, model.inputs, false),
                     scaled_series(scenario.output_disturbance, model.outputs, false)},
          .Q = design.weights.output,
          .R = design.weights.input,
          .S = design.weights.rate,
          .input_target = scaled_levels(design.weights.input_target, model.inputs)};
}

void set_noise(Testbed& testbed, const Design& design, const sim::Variation& variation) {
  testbed.process_noise = variation.process_noise;
  testbed.process_noise.resize(testbed.states());
  testbed.measurement_noise = variation.measurement_noise;
  testbed.measurement_noise.resize(design.estimator ? testbed.outputs()
                                                    : testbed.state_offset.size());
  if (!design.estimator) return;
  for (std::size_t i = 0; i < testbed.outputs(); ++i) {
    testbed.measurement_noise[i] /= design.model.outputs.scale[i];
  }
}

/// `values` plus a draw from −size to size for each of the sizes.
Vector scattered(Vector values, const Vector& sizes, const RandomGenerator& random, Stream stream) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    values[i] += sizes[i] * (2 * random.uniform(stream, 0, i) - 1);
  }
  return values;
}

/// Change j comes at any step of the j-th of equal parts of the run.
Jumps drawn_jumps(const Testbed& testbed, const RandomGenerator& random, Channel channel,
                  const Vector& sizes, const Vector& scale) {
  Jumps jumps{.levels = Matrix(testbed.changes, scale.size())};
  for (std::size_t j = 0; j < testbed.changes; ++j) {
    const double parts = static_cast<double>(j) + random.uniform(Stream::onset, j, channel);
    jumps.onsets.push_back(static_cast<std::uint32_t>(parts * static_cast<double>(testbed.steps) /
                                                      static_cast<double>(testbed.changes)));
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const double share = 2 * random.uniform(Stream::level, j, channel_count * i + channel) - 1;
      jumps.levels(j, i) = share * sizes[i] / scale[i];
    }
  }
  return jumps;
}

}  // namespace

Draws::Draws(const Subject& subject, std::uint64_t seed, const std::optional<Weights>& yardstick)
    : seed_(seed),
      design_(with_yardstick(subject.design, yardstick)),
      initial_input_(subject.scenario.initial_input),
      initial_estimate_(subject.scenario.initial_estimate) {
  sim::Scenario scenario = subject.scenario;
  if (scenario.steps == 0) {
    scenario.steps = std::max(least_default_steps, default_horizons * design_.horizon.steps);
  }
  sim::check_scenario(design_, scenario);
  if (subject.variation) sim::check_variation(design_, scenario, *subject.variation);

  testbed_ = undrawn_testbed(design_, scenario);
  initial_state_ = set_plant(testbed_, design_, scenario);
  variation_ = subject.variation ? *subject.variation
                                 : automatic_variation(testbed_, design_, scenario, initial_state_);
  for (const auto& [ours, theirs] :
       {std::pair{&variation_.measurement_noise, &scenario.measurement_noise},
        std::pair{&variation_.process_noise, &scenario.process_noise}}) {
    if (ours->empty()) *ours = *theirs;
  }
  testbed_.changes = variation_.changes;
  set_noise(testbed_, design_, variation_);
  sizes_ = run_sizes(testbed_, design_, variation_, initial_state_);
  testbed_.typical = sizes_.typical;
  limits_ = set_watched(testbed_, design_, !scenario.plant || !design_.estimator,
                        subject.design.model.outputs.scale.empty() ? sizes_.demand : Vector());
  sizes_.corrected |= std::ranges::any_of(limits_, &WatchedLimit::by_demand);
}

Draw Draws::draw(std::size_t run) const {
  const RandomGenerator generator = random(run);
  const auto around = [&](double value, std::size_t count, const Vector& sizes, Stream stream) {
    return scattered(Vector(count, value), sizes, generator, stream);
  };
  Draw drawn{
      .amplitude = around(1, 1, {variation_.amplitude}, Stream::amplitude).front(),
      .initial_state =
          scattered(initial_state_, variation_.initial_state, generator, Stream::initial_state),
      .input_gain = around(1, testbed_.inputs(), variation_.input_gain, Stream::input_gain),
      .output_gain = around(1, testbed_.outputs(), variation_.output_gain, Stream::output_gain),
      .lag = Vector(testbed_.inputs())};
  for (std::size_t j = 0; j < variation_.input_lag.size(); ++j) {
    const double time = variation_.input_lag[j] * generator.uniform(Stream::input_lag, 0, j);
    if (time > 0) drawn.lag[j] = std::exp(-design_.model.sample_time / time);
  }
  for (std::size_t index = 0; index < channel_count; ++index) {
    const auto channel = static_cast<Channel>(index);
    drawn.jumps[channel] =
        drawn_jumps(testbed_, generator, channel, jump_sizes(variation_, channel),
                    signals_of(design_.model, channel).scale);
  }
  return drawn;
}

}  // namespace dfgm::design
