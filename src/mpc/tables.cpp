#include "mpc/tables.hpp"

#include <algorithm>
#include <cmath>

#include "mpc/bounds.hpp"
#include "mpc/engines.hpp"
#include "qp/entries.hpp"

namespace dfgm::mpc {
namespace {

/// In tolerances of the solver.
constexpr double fixed_row_margin = 100;

int count(std::size_t value) { return static_cast<int>(value); }

void add_units(const Blueprint& blueprint, control::Tables& tables) {
  const Model& model = blueprint.design.model;
  const auto reach = [](double scale) {
    return std::min(infinite_bound * scale, ceiling_of(scale));
  };
  for (const Signals* signals : {&model.inputs, &model.outputs, &model.disturbances}) {
    for (std::size_t i = 0; i < signals->scale.size(); ++i) {
      const double scale = signals->scale[i];
      tables.signal_units.push_back({signals->operating_point[i], scale, reach(scale)});
    }
  }
  const Vector scales = state_scales(model);
  for (std::size_t i = 0; i < scales.size(); ++i) {
    tables.signal_units.push_back({model.state_operating_point[i], 1, reach(scales[i])});
  }
}

void add_limit_rows(const Blueprint& blueprint, control::Tables& tables) {
  const Limits& limits = blueprint.design.limits;
  const auto add = [&](const Row& row, bool is_fixed, bool has_reserve) {
    tables.limit_rows.push_back({row.offset, row.scale, is_fixed ? row.size : 0, count(row.group),
                                 count(row.signal), static_cast<short>(row.step),
                                 static_cast<short>(row.first), static_cast<short>(row.end),
                                 static_cast<short>(has_reserve)});
    tables.design_limits.push_back(interval_of(row, limits));
  };
  for (const Row& row : blueprint.condensed.rows) {
    const bool hard = is_hard(limit_of(limits, row.group), row.signal);
    const auto coefficients = blueprint.condensed.problem.A.row(tables.design_limits.size());
    add(row, hard && tables.shape.margin > 0 && !any_nonzero(coefficients),
        hard && row.group == input_group && row.step > 0);
  }
  for (const std::size_t group : {input_group, rate_group}) {
    const Limit& limit = limit_of(limits, group);
    for (std::size_t j = 0; j < limit.min.cols(); ++j) {
      const bool clamps = limit.steps.front() == 0 && is_hard(limit, j);
      add({.group = group, .signal = j, .end = clamps ? 1U : 0U}, false, false);
    }
  }
}

void add_chains(const Blueprint& blueprint, control::Tables& tables) {
  const Limits& limits = blueprint.design.limits;
  std::vector<int> block_of;
  for (const std::size_t length : blueprint.design.horizon.blocks) {
    block_of.insert(block_of.end(), length, count(tables.block_lengths.size()));
    tables.block_lengths.push_back(count(length));
  }
  std::vector<std::int32_t>& starts = tables.chain_starts = {0};
  for (std::size_t j = 0; j < limits.input.min.cols(); ++j) {
    const bool has_both = has_bound(limits.input, j) && has_bound(limits.rate, j);
    starts.push_back(starts.back() + (has_both ? tables.shape.blocks : 0));
  }
  tables.links.assign(starts.back(), {-1, -1});
  for (int i = 0; i < tables.shape.rows; ++i) {
    const Row& row = blueprint.condensed.rows[i];
    if (row.group > rate_group || starts[row.signal] == starts[row.signal + 1] ||
        !is_hard(limit_of(limits, row.group), row.signal)) {
      continue;
    }
    control::Link& link = tables.links[starts[row.signal] + block_of[row.step]];
    (row.group == input_group ? link.amplitude : link.rate) = i;
  }
}

/// Only an exact controller falls back, and takes care of a plant whose mode grows fast.
void add_safeguards(const Condensed& condensed, Precision precision, control::Tables& tables) {
  const auto end_of_rows_before = [&](std::size_t steps) {
    std::size_t end = 0;
    for (const Row& row : condensed.rows) end = std::max(end, row.step < steps ? row.step + 1 : 0);
    return end;
  };
  for (std::size_t steps = end_of_rows_before(SIZE_MAX); steps > 0;) {
    steps = end_of_rows_before(steps / 2);
    tables.shorter_horizons.push_back(count(steps));
  }
  tables.shape.horizons = count(tables.shorter_horizons.size());
  if (!condensed.explodes) return;
  tables.shape.reserve = precision == Precision::f32 ? 1e-4 : 1e-8;
  tables.shape.most_growth = precision == Precision::f32 ? 100 : 1e5;
  const Matrix& P = condensed.problem.P;
  for (std::size_t j = 0; j < P.rows(); ++j) tables.cost_roots.push_back(std::sqrt(P(j, j)));
}

control::Shape shape_of(const Blueprint& blueprint, const Settings& settings, double tolerance) {
  const auto& [design, condensed, observer, plans] = blueprint;
  const Layout& layout = condensed.layout;
  return {.margin = fixed_row_margin * tolerance,
          .reserve = 0,
          .most_growth = 0,
          .inputs = count(design.model.B.cols()),
          .outputs = count(design.model.C.rows()),
          .disturbances = count(design.model.E.cols()),
          .states = count(design.model.A.rows()),
          .estimates = count(observer.transition.rows()),
          .own_states = count(observer.from_model.rows()),
          .past_inputs = count(observer.past.size()),
          .variables = count(layout.estimate),
          .rows = count(condensed.rows.size()),
          .references_at = count(layout.references),
          .previous_at = count(layout.previous_input),
          .disturbances_at = count(layout.disturbances),
          .shifts_at = count(layout.target_shifts),
          .one_at = count(layout.one),
          .steps = count(design.horizon.steps),
          .blocks = count(design.horizon.blocks.size()),
          .reference_steps = count(layout.reference_steps),
          .disturbance_steps = count(layout.disturbance_steps),
          .target_steps = count(layout.target_steps),
          .target_limits = count(condensed.target.target_units.size()),
          .horizons = 0,
          .step_cap = settings.max_steps.value_or(-1),
          .is_filtered = design.estimator.has_value(),
          .is_reduced = design.reduce_to.has_value(),
          .is_prestabilised = condensed.prestabilised,
          .is_exact = !settings.iterations,
          .has_backup = !is_always_feasible(condensed),
          .always_feasible = is_always_feasible(condensed)};
}

}  // namespace

control::Tables controller_tables(const Blueprint& blueprint, const Settings& settings,
                                  double tolerance, Precision precision) {
  const auto& [design, condensed, observer, plans] = blueprint;
  control::Tables tables{observer, condensed.target, shape_of(blueprint, settings, tolerance)};
  if (!design.reduce_to) tables.from_model = tables.to_model = {};
  tables.first_move =
      matrix_from(entries(condensed.inputs), design.model.B.cols(), condensed.inputs.cols());
  tables.feedback = copy_of(entries(condensed.feedback));
  for (const auto& past : observer.past) tables.delayed_inputs.push_back(count(past.input));
  add_units(blueprint, tables);
  add_limit_rows(blueprint, tables);
  add_chains(blueprint, tables);
  if (!settings.iterations) add_safeguards(condensed, precision, tables);
  return tables;
}

}  // namespace dfgm::mpc
