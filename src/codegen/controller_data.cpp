#include "codegen/controller_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpc/bounds.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::codegen {
namespace {

/// q, or x₀ = −P⁻¹q, as a map of (θ, 1).
Matrix cost_gain(const Problem& problem, bool gives_x0) {
  const AffineMap& q = problem.parameters->q;
  const mpc::MatrixXd gain = mpc::beside(view(q.gain), view(q.offset));
  return to_matrix(gives_x0 ? mpc::solve_definite(view(problem.P), -gain) : gain);
}

std::string pair_literal(const auto& pair) {
  const auto [first, second] = pair;
  return fmt::format("{{{}, {}}}", double_literal(first), double_literal(second));
}

std::string unit_literal(const control::Unit& unit) {
  return fmt::format("{{{}, {}, {}}}", double_literal(unit.offset), double_literal(unit.scale),
                     double_literal(unit.reach));
}

void add_shape(const control::Shape& shape, Tables& data) {
#define DFGM_FIELD(name) fmt::format("." #name " = {}", shape.name)
  data.array(
      "Shape controller_shape",
      {DFGM_FIELD(margin),           DFGM_FIELD(reserve),         DFGM_FIELD(most_growth),
       DFGM_FIELD(inputs),           DFGM_FIELD(outputs),         DFGM_FIELD(disturbances),
       DFGM_FIELD(states),           DFGM_FIELD(estimates),       DFGM_FIELD(own_states),
       DFGM_FIELD(past_inputs),      DFGM_FIELD(variables),       DFGM_FIELD(rows),
       DFGM_FIELD(references_at),    DFGM_FIELD(previous_at),     DFGM_FIELD(disturbances_at),
       DFGM_FIELD(shifts_at),        DFGM_FIELD(one_at),          DFGM_FIELD(steps),
       DFGM_FIELD(blocks),           DFGM_FIELD(reference_steps), DFGM_FIELD(disturbance_steps),
       DFGM_FIELD(target_steps),     DFGM_FIELD(target_limits),   DFGM_FIELD(horizons),
       DFGM_FIELD(step_cap),         DFGM_FIELD(is_filtered),     DFGM_FIELD(is_reduced),
       DFGM_FIELD(is_prestabilised), DFGM_FIELD(is_exact),        DFGM_FIELD(has_backup),
       DFGM_FIELD(always_feasible)},
      4);
#undef DFGM_FIELD
}

void add_limits(const Design& design, const control::Tables& tables, Tables& header, Tables& data) {
  data.list("LimitRow limit_rows[]", tables.limit_rows, sizeof(control::LimitRow),
            [](const control::LimitRow& row) {
              return fmt::format(
                  "{{.offset = {}, .scale = {}, .fixed_size = {}, .group = {}, .signal = {},\n"
                  "   .step = {}, .first = {}, .end = {}, .has_reserve = {}}}",
                  double_literal(row.offset), double_literal(row.scale),
                  double_literal(row.fixed_size), row.group, row.signal, row.step, row.first,
                  row.end, row.has_reserve);
            });
  data.list("Interval design_limits[]", tables.design_limits, sizeof(control::Interval),
            pair_literal<control::Interval>);
  data.list("Link links[]", tables.links, sizeof(control::Link), [](control::Link link) {
    return fmt::format("{{{}, {}}}", link.amplitude, link.rate);
  });
  data.integers("chain_starts", tables.chain_starts);
  std::vector<mpc::BoundSizes> sizes;
  std::vector<std::int32_t> is_bounded;
  for (std::size_t group = 0; group < mpc::group_count(design.limits); ++group) {
    const Limit& limit = mpc::limit_of(design.limits, group);
    std::ranges::copy(mpc::bound_sizes(design, group), std::back_inserter(sizes));
    for (std::size_t i = 0; i < limit.min.cols(); ++i)
      is_bounded.push_back(mpc::has_bound(limit, i));
    const std::string name = group < mpc::first_combination
                                 ? std::array{"INPUT", "RATE", "OUTPUT"}[group]
                                 : fmt::format("COMBINATION_{}", group - mpc::first_combination);
    header.define(fmt::format("PREFIX_{}_LIMIT_STEPS", name), limit.steps.size());
  }
  add_groups(design.limits, data);
  data.list("BoundSizes bound_sizes[]", sizes, sizeof(mpc::BoundSizes),
            pair_literal<mpc::BoundSizes>);
  data.integers("is_bounded", is_bounded);
}

ControllerEntries add_maps(const Problem& problem, const control::Tables& tables, bool gives_x0,
                           Tables& data) {
  ControllerEntries entries;
  const auto add = [&](std::string_view name, const Matrix& matrix, std::string_view comment) {
    entries.once += data.matrix(name, matrix, comment) + matrix.rows();
  };
  data.define("GIVES_X0", gives_x0);
  add("cost_gain", cost_gain(problem, gives_x0), "x0, or else q, from theta");
  entries.each_solve =
      data.matrix("bound_gain", problem.parameters->l.gain, "What theta adds to l and u");
  add("first_move", tables.first_move, "From zeta");
  add("transition", tables.transition, "The next s from (s, u, v, 1)");
  add("output_map", tables.output_map, "y from (s, u, v)");
  add("filter_gain", tables.filter_gain, "");
  add("from_model", tables.from_model, "The first entries of s from the model's state");
  add("to_model", tables.to_model, "");
  if (tables.shape.target_limits == 0) return entries;
  add("target_values", tables.target_values, "Of the limited signals, from theta");
  data.integers("target_limit_rows", tables.target_limit_rows);
  data.list("Unit target_units[]", tables.target_units, sizeof(control::Unit), unit_literal);
  data.integers("target_ends", tables.target_ends);
  data.doubles("target_normals", tables.target_normals);
  data.doubles("target_shift", tables.target_shift);
  return entries;
}

}  // namespace

void add_groups(const Limits& limits, Tables& data) {
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> steps;
  for (std::size_t group = 0; group < mpc::group_count(limits); ++group) {
    const Matrix& bounds = mpc::limit_of(limits, group).min;
    starts.push_back(starts.back() + static_cast<std::int32_t>(bounds.cols()));
    steps.push_back(static_cast<std::int32_t>(bounds.rows()));
  }
  data.define("GROUPS", steps.size(), "of limits");
  data.integers("group_starts", starts);
  data.integers("group_steps", steps);
}

ControllerEntries add_controller_data(const mpc::Blueprint& blueprint,
                                      const control::Tables& tables, bool gives_x0, Tables& header,
                                      Tables& data) {
  const control::Shape& shape = tables.shape;
  header.define("PREFIX_SAMPLE_TIME", double_literal(blueprint.design.model.sample_time),
                "seconds");
  header.define("PREFIX_INPUTS", shape.inputs);
  header.define("PREFIX_OUTPUTS", shape.outputs);
  header.define("PREFIX_STATES", shape.states, "of the model");
  header.define("PREFIX_DISTURBANCES", shape.disturbances, "measured");
  header.define("PREFIX_MEASUREMENTS", shape.is_filtered ? "PREFIX_OUTPUTS" : "PREFIX_STATES");
  header.define("PREFIX_STEPS", shape.steps, "N, of the horizon");
  header.define("PREFIX_REFERENCE_STEPS", shape.reference_steps, "with preview, steps 1..N");
  header.define("PREFIX_DISTURBANCE_STEPS", shape.disturbance_steps, "with preview, steps 0..N");
  add_limits(blueprint.design, tables, header, data);
  header.define("PREFIX_ZETA", tables.first_move.cols(), "private");
  header.define("PREFIX_KNOWN", tables.transition.cols(), "private");
  header.define("PREFIX_SEEN", tables.seen(), "private");
  header.define("PREFIX_TARGET_WORK", tables.target_work(), "private");
  header.define("PREFIX_BACKUP", shape.has_backup, "private");
  header.define("PREFIX_KEPT_ROWS", shape.step_cap < 0 ? 0 : shape.rows, "private");

  add_shape(shape, data);
  data.list("Unit signal_units[]", tables.signal_units, sizeof(control::Unit), unit_literal);
  data.integers("delayed_inputs", tables.delayed_inputs);
  data.integers("block_lengths", tables.block_lengths);
  data.integers("shorter_horizons", tables.shorter_horizons);
  data.reals("feedback", tables.feedback);
  data.reals("cost_roots", tables.cost_roots);
  return add_maps(blueprint.condensed.problem, tables, gives_x0, data);
}

}  // namespace dfgm::codegen
