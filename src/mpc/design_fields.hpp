// The one list of a design's fields, under their keys in a controller file. That file's reader and
// writer, and C's keys, come from it. Each function calls `visit(key, member, per, form)`, where
// the last two may be left out, in an order on which the hashes in checkpoints depend.
#pragma once

#include "dfgm/design.hpp"
#include "qp/setting_fields.hpp"

namespace dfgm {

/// What a field has an entry or a column for. `signal` is one of the group that the table is about.
enum class Per { any, state, input, output, disturbance, signal, plant_state, measurement };

enum class Form {
  plain,
  by_state,   ///< a matrix with a row a state
  by_output,  ///< likewise an output
  weight,     ///< a square matrix, or its diagonal
  rows,       ///< one row, or one for each of a limit's steps
  series,     ///< a row a sample
  size,       ///< not negative
  positive,
  stated,  ///< written even where it is 0 or false
};

constexpr auto names_of(Target /*any*/) {
  return std::to_array<std::string_view>({"fixed", "disturbance", "steady_state"});
}
/// `automatic` has no text.
constexpr auto names_of(Terminal /*any*/) {
  return std::to_array<std::string_view>({"none", "lqr"});
}

void for_each_field(MaybeConst<Signals> auto& signals, const auto& visit) {
  visit("names", signals.names);
  visit("units", signals.units);
  visit("operating_point", signals.operating_point, Per::signal);
  visit("scale", signals.scale, Per::signal, Form::positive);
}

void for_each_field(MaybeConst<Model> auto& model, const auto& visit) {
  visit("A", model.A, Per::state, Form::by_state);
  visit("B", model.B, Per::input, Form::by_state);
  visit("C", model.C, Per::state, Form::by_output);
  visit("D", model.D, Per::input, Form::by_output);
  visit("E", model.E, Per::disturbance, Form::by_state);
  visit("F", model.F, Per::disturbance, Form::by_output);
  visit("sample_time", model.sample_time);
  visit("continuous", model.continuous, Per::any, Form::stated);
  visit("input_delay", model.input_delay, Per::input, Form::size);
  visit("state_operating_point", model.state_operating_point, Per::state);
  visit("offset", model.offset, Per::state);
  visit("inputs", model.inputs, Per::input);
  visit("outputs", model.outputs, Per::output);
  visit("disturbances", model.disturbances, Per::disturbance);
}

void for_each_field(MaybeConst<Horizon> auto& horizon, const auto& visit) {
  visit("steps", horizon.steps);
  visit("blocks", horizon.blocks);
  visit("preview", horizon.preview);
}

void for_each_field(MaybeConst<Weights> auto& weights, const auto& visit) {
  visit("output", weights.output, Per::output, Form::weight);
  visit("input", weights.input, Per::input, Form::weight);
  visit("rate", weights.rate, Per::input, Form::weight);
  visit("input_target", weights.input_target, Per::input);
  visit("target", weights.target);
  visit("terminal", weights.terminal);
}

void for_each_field(MaybeConst<Limit> auto& limit, const auto& visit) {
  visit("min", limit.min, Per::signal, Form::rows);
  visit("max", limit.max, Per::signal, Form::rows);
  visit("soft_linear", limit.soft_linear, Per::signal, Form::size);
  visit("soft_quadratic", limit.soft_quadratic, Per::signal, Form::size);
  visit("steps", limit.steps);
}

void for_each_field(MaybeConst<Combination> auto& combination, const auto& visit) {
  visit("names", combination.names);
  visit("input", combination.input, Per::input);
  visit("rate", combination.rate, Per::input);
  visit("output", combination.output, Per::output);
  visit("state", combination.state, Per::state);
  for_each_field(combination.limit, visit);
}

void for_each_field(MaybeConst<Limits> auto& limits, const auto& visit) {
  visit("input", limits.input, Per::input);
  visit("rate", limits.rate, Per::input);
  visit("output", limits.output, Per::output);
  visit("combinations", limits.combinations);
}

void for_each_field(MaybeConst<Estimator> auto& estimator, const auto& visit) {
  visit("measurement_noise", estimator.measurement_noise, Per::output, Form::positive);
  visit("process_noise", estimator.process_noise, Per::state, Form::size);
  visit("input_noise", estimator.input_noise, Per::input, Form::size);
  visit("input_disturbance", estimator.input_disturbance, Per::input, Form::size);
  visit("output_disturbance", estimator.output_disturbance, Per::output, Form::size);
}

void for_each_field(MaybeConst<AffineMap> auto& map, const auto& visit) {
  visit("gain", map.gain);
  visit("offset", map.offset);
}

/// But for `reduce_to`, whose key is in the model's table, and the learned start.
void for_each_field(MaybeConst<Design> auto& design, const auto& visit) {
  visit("model", design.model);
  visit("horizon", design.horizon);
  visit("weights", design.weights);
  visit("limits", design.limits);
  visit("estimator", design.estimator);
}

template <class Group>
concept HasFields = requires(Group& group) {
  for_each_field(group, [](auto&&...) {});
};

}  // namespace dfgm
