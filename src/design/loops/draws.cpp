#include "design/loops/draws.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/watched.hpp"
#include "mpc/complete.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t least_default_steps = 100;
constexpr std::size_t default_horizons = 5;

Design with_yardstick(Design design, const std::optional<Weights>& yardstick) {
  if (yardstick) design.weights = *yardstick;
  return mpc::completed(std::move(design));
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

Draws::Draws(const Specification& spec, std::uint64_t seed, const std::optional<Weights>& yardstick)
    : seed_(seed),
      design_(with_yardstick(spec.design, yardstick)),
      initial_input_(spec.scenario.initial_input),
      initial_estimate_(spec.scenario.initial_estimate) {
  sim::Scenario scenario = spec.scenario;
  if (scenario.steps == 0) {
    scenario.steps = std::max(least_default_steps, default_horizons * design_.horizon.steps);
  }
  sim::check_scenario(design_, scenario);
  if (spec.variation) sim::check_variation(design_, scenario, *spec.variation);

  const Weights& weights = design_.weights;
  testbed_ = {sim::scale_scenario(design_, scenario),
              0,
              weights.output,
              weights.input,
              weights.rate,
              sim::scaled_levels(weights.input_target, design_.model.inputs)};
  variation_ = spec.variation ? *spec.variation : automatic_variation(testbed_, design_, scenario);
  for (const auto& [ours, theirs] :
       {std::pair{&variation_.measurement_noise, &scenario.measurement_noise},
        std::pair{&variation_.process_noise, &scenario.process_noise}}) {
    if (ours->empty()) *ours = *theirs;
  }
  testbed_.changes = variation_.changes;
  set_noise(testbed_, design_, variation_.measurement_noise, variation_.process_noise);
  sizes_ = run_sizes(testbed_, design_, variation_);
  testbed_.typical = sizes_.typical;
  limits_ = set_watched(testbed_, design_, !scenario.plant || !design_.estimator,
                        spec.design.model.outputs.scale.empty() ? sizes_.demand : Vector());
  sizes_.corrected |= std::ranges::any_of(limits_, &WatchedLimit::by_demand);
}

Draw Draws::draw(std::size_t run) const {
  const RandomGenerator generator = random(run);
  const auto around = [&](double value, std::size_t count, const Vector& sizes, Stream stream) {
    return scattered(Vector(count, value), sizes, generator, stream);
  };
  Draw drawn{
      .amplitude = around(1, 1, {variation_.amplitude}, Stream::amplitude).front(),
      .initial_state = scattered(testbed_.initial_state, variation_.initial_state, generator,
                                 Stream::initial_state),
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

sim::Scenario Draws::start(sim::LinearPlant& plant, std::size_t run, const Horizon& horizon) const {
  plant.start(draw(run), random(run));
  const std::size_t seen = steps() + horizon.steps;
  return {.steps = steps(),
          .initial_input = initial_input_,
          .initial_estimate = initial_estimate_,
          .reference = plant.series(reference_channel, seen),
          .disturbance = plant.series(disturbance_channel, seen)};
}

}  // namespace dfgm::design
