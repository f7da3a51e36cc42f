#include "design/loops/device_loop.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/meter.hpp"
#include "mpc/magnitudes.hpp"

namespace dfgm::design {
namespace {

std::vector<control::Interval> intervals_of(std::span<const double> min,
                                            std::span<const double> max) {
  std::vector<control::Interval> intervals;
  intervals.reserve(min.size());
  for (std::size_t i = 0; i < min.size(); ++i) intervals.push_back({min[i], max[i]});
  return intervals;
}

// With a fixed budget, a QP is infeasible only through a hard row that no move can change. Without
// one the backup is never asked, unless the numbers overflow.
std::vector<std::shared_ptr<const qp::Plan>> plans_of(const mpc::Core& core) {
  const qp::Plan& plan = core.engine().plan();
  const bool can_fail = std::ranges::any_of(
      plan.fixed_rows, [&](std::uint32_t i) { return std::isinf(plan.rows.soft_linear[i]); });
  if (!can_fail || core.backup() == nullptr) return {core.engine().shared_plan()};
  return {core.engine().shared_plan(), core.backup()->shared_plan()};
}

gpu::LoopController loop_controller(const Draws& draws, mpc::Core& core) {
  core.reset(draws.initial_input(), draws.initial_estimate());
  const mpc::Memory memory = core.memory();
  return {.plans = plans_of(core),
          .warm_sources = core.blueprint().condensed.warm_source,
          .tables = core.tables(),
          .known = {memory.observer.begin(), memory.observer.end() - 1},
          .move = memory.move,
          .l = {core.l().begin(), core.l().end()},
          .u = {core.u().begin(), core.u().end()},
          .ceiling = mpc::ceiling_of(std::ranges::max(mpc::state_scales(core.design().model))),
          .ahead = core.design().horizon.preview ? 1U : 0U};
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

gpu::ClosedLoop closed_loop_of(const Draws& draws, mpc::Core& controller) {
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
          .controller = loop_controller(draws, controller),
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
