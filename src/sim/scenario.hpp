#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mpc/design_fields.hpp"

namespace dfgm::sim {

/// The members are the keys of a controller file's [simulation] table. A series has a column a
/// signal and a row a step; its last row is held, so one row is a constant.
struct Scenario {
  std::size_t steps = 0;         ///< 0: there is no scenario
  std::optional<Model> plant{};  ///< unset: the design's model, not reduced
  Vector initial_state{};        ///< of the plant; empty: its operating point
  Vector initial_input{};        ///< before step 0; empty: the operating point
  Vector initial_estimate{};     ///< of the design's model; empty: its operating point
  Matrix reference{};            ///< empty: the operating point
  Matrix disturbance{};          ///< measured; empty: the operating point
  Matrix input_disturbance{};    ///< added to the plant's input, unknown to the controller
  Matrix output_disturbance{};   ///< added to the plant's output
  Vector measurement_noise{};    ///< standard deviations, for what the controller measures
  Vector process_noise{};        ///< standard deviations a sample, an entry a state of the plant
  std::uint64_t seed = 0;
};

/// How the runs of a campaign differ from their scenario. The members are the keys of a controller
/// file's [campaign] table, in the signals' own units. A list has an entry a signal, or is empty
/// for none. Unless said, a value s means a uniform draw from −s to s.
struct Variation {
  double amplitude = 0;     ///< the scenario's series, as deviations, are multiplied by 1 + this
  std::size_t changes = 2;  ///< how often in a run each of the next four jumps to a new level
  Vector reference{};
  Vector disturbance{};
  Vector input_disturbance{};
  Vector output_disturbance{};
  Vector initial_state{};      ///< of the plant; added to the scenario's
  Vector measurement_noise{};  ///< standard deviations; empty: the scenario's
  Vector process_noise{};      ///< likewise
  Vector input_gain{};         ///< relative
  Vector output_gain{};
  Vector input_lag{};  ///< a time constant from 0 to this, in seconds

  bool operator==(const Variation&) const = default;
};

/// See mpc/design_fields.hpp. The plant has a table of its own.
void for_each_field(MaybeConst<Scenario> auto& scenario, const auto& visit) {
  visit("steps", scenario.steps);
  visit("initial_state", scenario.initial_state, Per::plant_state);
  visit("initial_input", scenario.initial_input, Per::input);
  visit("initial_estimate", scenario.initial_estimate, Per::state);
  visit("reference", scenario.reference, Per::output, Form::series);
  visit("disturbance", scenario.disturbance, Per::disturbance, Form::series);
  visit("input_disturbance", scenario.input_disturbance, Per::input, Form::series);
  visit("output_disturbance", scenario.output_disturbance, Per::output, Form::series);
  visit("measurement_noise", scenario.measurement_noise, Per::measurement, Form::size);
  visit("process_noise", scenario.process_noise, Per::plant_state, Form::size);
  visit("seed", scenario.seed);
}

void for_each_field(MaybeConst<Variation> auto& variation, const auto& visit) {
  visit("amplitude", variation.amplitude);
  visit("changes", variation.changes);
  visit("reference", variation.reference, Per::output, Form::size);
  visit("disturbance", variation.disturbance, Per::disturbance, Form::size);
  visit("input_disturbance", variation.input_disturbance, Per::input, Form::size);
  visit("output_disturbance", variation.output_disturbance, Per::output, Form::size);
  visit("initial_state", variation.initial_state, Per::plant_state, Form::size);
  visit("measurement_noise", variation.measurement_noise, Per::measurement, Form::size);
  visit("process_noise", variation.process_noise, Per::plant_state, Form::size);
  visit("input_gain", variation.input_gain, Per::input, Form::size);
  visit("output_gain", variation.output_gain, Per::output, Form::size);
  visit("input_lag", variation.input_lag, Per::input, Form::size);
}

/// Throws `FieldError` with keys under "simulation" and "plant". For a completed design.
void check_scenario(const Design& design, const Scenario& scenario);
/// Likewise under "campaign", for a checked scenario.
void check_variation(const Design& design, const Scenario& scenario, const Variation& variation);

/// The scenario's plant, completed.
Model plant_model(const Design& design, const Scenario& scenario);

/// A series at a step: its last row is held, and `absent` stands for an empty series.
inline std::span<const double> at_step(const Matrix& series, std::size_t step,
                                       std::span<const double> absent = {}) {
  return series.empty() ? absent : series.row(std::min(step, series.rows() - 1));
}

}  // namespace dfgm::sim
