#include "design/loops/device_loop.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/meter.hpp"
#include "mpc/bounds.hpp"
#include "mpc/engines.hpp"
#include "mpc/limiter.hpp"
#include "mpc/magnitudes.hpp"
#include "mpc/units.hpp"

namespace dfgm::design {
namespace {

std::vector<gpu::Interval> intervals_of(std::span<const double> min, std::span<const double> max) {
  std::vector<gpu::Interval> intervals;
  intervals.reserve(min.size());
  for (std::size_t i = 0; i < min.size(); ++i) intervals.push_back({min[i], max[i]});
  return intervals;
}

gpu::LoopInput loop_input(const mpc::Limiter& limiter, const Signals& inputs, std::size_t j) {
  const auto amplitude = [&](mpc::Limiter::Interval own) {
    return gpu::Interval{mpc::scaled(inputs, j, own.min), mpc::scaled(inputs, j, own.max)};
  };
  const auto rate = [&](mpc::Limiter::Interval own) {
    return gpu::Interval{own.min / inputs.scale[j], own.max / inputs.scale[j]};
  };
  const auto number = [](std::size_t row) {
    return row == SIZE_MAX ? -1 : static_cast<std::int32_t>(row);
  };
  gpu::LoopInput input{amplitude(limiter.first_step(mpc::input_group, j)),
                       rate(limiter.first_step(mpc::rate_group, j))};
  for (const mpc::Limiter::BlockRows& rows : limiter.chain_of(j)) {
    input.blocks.push_back({amplitude(limiter.interval_at(rows.amplitude)),
                            rate(limiter.interval_at(rows.rate)), number(rows.amplitude),
                            number(rows.rate)});
  }
  return input;
}

// With a fixed budget, a QP is infeasible only through a hard row that no move can change. Without
// one the backup is never asked, unless the numbers overflow.
std::vector<std::shared_ptr<const qp::Plan>> plans_of(const mpc::Condensed& condensed,
                                                      const solver::Engine& engine) {
  const qp::Plan& plan = engine.plan();
  const bool can_fail = std::ranges::any_of(
      plan.fixed_rows, [&](std::uint32_t i) { return std::isinf(plan.rows.soft_linear[i]); });
  const auto backup = can_fail ? mpc::make_backup(condensed, engine, false) : nullptr;
  if (!backup) return {engine.shared_plan()};
  return {engine.shared_plan(), backup->shared_plan()};
}

gpu::LoopController loop_controller(const Draws& draws, const mpc::Blueprint& blueprint,
                                    Precision precision) {
  const auto& [design, condensed, matrices] = blueprint;
  const std::size_t inputs = design.model.B.cols();
  const solver::Engine engine = mpc::make_engine(
      condensed, {.backend = Backend::cpu, .precision = precision, .iterations = 0}, nullptr);
  const mpc::Limiter limiter(design, condensed, mpc::limit_margin * engine.tolerance());
  mpc::Observer observer(design.model, matrices);
  const Vector& input = draws.initial_input();
  observer.reset(input.empty() ? design.model.inputs.operating_point : input,
                 draws.initial_estimate());

  gpu::LoopController controller{
      .plans = plans_of(condensed, engine),
      .bounds = intervals_of(limiter.l(), limiter.u()),
      .warm_sources = condensed.warm_source,
      .first_move = Matrix(inputs, condensed.inputs.cols()),
      .advance = matrices.advance,
      .output = design.estimator ? matrices.output : Matrix(),
      .correction = design.estimator ? matrices.gain : matrices.from_model,
      .initial_estimate = Vector(observer.estimate().begin(), observer.estimate().end()),
      .ceiling = mpc::ceiling_of(std::ranges::max(mpc::state_scales(design.model))),
      .ahead = design.horizon.preview ? 1U : 0U,
      .reference_steps = condensed.layout.reference_steps,
      .disturbance_steps = condensed.layout.disturbance_steps};
  std::copy_n(condensed.inputs.data(), inputs * condensed.inputs.cols(),
              controller.first_move.data());
  for (std::size_t j = 0; j < inputs; ++j) {
    controller.inputs.push_back(loop_input(limiter, design.model.inputs, j));
  }
  return controller;
}

gpu::LoopMeter loop_meter(const Testbed& testbed) {
  gpu::LoopMeter meter{.weights = error_weights(testbed),
                       .input_target = testbed.input_target,
                       .gain = testbed.watched.gain,
                       .state_gain = testbed.watched.state_gain,
                       .limits = intervals_of(testbed.watched.min, testbed.watched.max),
                       .violation_tolerance = violation_tolerance};
  for (const double typical : testbed.typical) {
    meter.signals.push_back({runaway * typical, sum_resolution / typical});
  }
  return meter;
}

void flatten(const Draw& draw, Vector& row) {
  const auto append = [&row](const auto& values) {
    row.insert(row.end(), values.begin(), values.end());
  };
  row.assign(1, draw.amplitude);
  append(draw.input_gain);
  append(draw.output_gain);
  append(draw.lag);
  for (const auto& [onsets, levels] : draw.jumps) {
    append(onsets);
    append(std::span(levels.data(), levels.rows() * levels.cols()));
  }
  append(draw.initial_state);
}

}  // namespace

gpu::ClosedLoop closed_loop_of(const Draws& draws, const mpc::Blueprint& blueprint,
                               Precision precision) {
  const Testbed& testbed = draws.testbed();
  return {.plant = {.advance = testbed.advance,
                    .output = testbed.output,
                    .state_offset = testbed.state_offset,
                    .initial_input = testbed.initial_input,
                    .measurement_noise = testbed.measurement_noise,
                    .process_noise = testbed.process_noise,
                    .seed = draws.seed(),
                    .series = testbed.series,
                    .changes = testbed.changes},
          .controller = loop_controller(draws, blueprint, precision),
          .meter = loop_meter(testbed)};
}

Matrix constants_of(const Draws& draws, std::size_t first, std::size_t count) {
  Matrix rows;
  Vector row;
  for (std::size_t i = 0; i < count; ++i) {
    flatten(draws.draw(first + i), row);
    if (i == 0) rows = Matrix(count, row.size());
    std::ranges::copy(row, rows.row(i).begin());
  }
  return rows;
}

}  // namespace dfgm::design
