#include "device/loops/layout.hpp"

#include <algorithm>
#include <utility>

#include "device/arrays/layout.hpp"
#include "device/arrays/writer.hpp"

namespace dfgm::gpu {
namespace loops {
namespace {

using arrays::narrow;
using arrays::Panels;
using arrays::Place;
using control::Shape;

#include "device/kernels/loops/layout.cl"

// A product reads vectors that lie side by side, so the order matters.
void place_vectors(const ClosedLoop& loop, Loop& header) {
  const auto& [plant, controller, meter] = loop;
  const qp::Plan& plan = *controller.plans.front();
  const control::Tables& tables = controller.tables;
  const std::size_t inputs = tables.shape.inputs;
  const std::size_t outputs = plant.output.rows();
  const std::size_t disturbances = plant.series[1].cols();
  std::size_t used = arrays::scratch_numbers(plan);
  const auto next = [&](std::size_t length) { return narrow(std::exchange(used, used + length)); };
  Vectors& at = header.at;
  at.amplitude = next(1);
  at.input_gain = next(inputs);
  at.output_gain = next(outputs);
  at.lag = next(inputs);
  for (std::size_t k = 0; k < plant.series.size(); ++k) {
    header.series[k].jumps = next(plant.changes * (1 + plant.series[k].cols()));
  }
  at.x = next(plant.advance.rows());
  at.a = next(inputs);
  at.v = next(disturbances + 1);
  at.w = next(inputs);
  at.zeta = next(tables.first_move.cols());
  at.known = next(tables.transition.cols());
  for (std::int32_t* vector : {&at.move, &at.previous, &at.widened}) *vector = next(inputs);
  at.l = next(plan.m);
  at.u = next(plan.m);
  at.started = next(1);
  at.flags = next(FLAGS);
  at.multipliers = next(controller.plans.size() * plan.m);
  at.violating = next(1);
  at.y = next(outputs);
  at.sent = next(inputs);
  at.change = next(inputs);
  at.measured = next(plant.measurement_noise.size());
  at.references = next(tables.shape.reference_steps * outputs);
  at.foreseen = next(tables.shape.disturbance_steps * disturbances);
  at.next = next(tables.transition.rows());
  at.seen = next(tables.seen());
  at.shifted = next(plan.m);
  at.errors = next(meter.weights.rows());
  at.weighted = next(meter.weights.rows());
  at.watched = next(meter.limits.size());
  at.next_x = next(plant.advance.rows());
  at.end = next(0);
}

Vector start_of(const ClosedLoop& loop, const Vectors& at) {
  Vector start(static_cast<std::size_t>(at.violating - at.a));
  const auto put = [&](const Vector& values, std::int32_t vector) {
    std::ranges::copy(values, start.begin() + (vector - at.a));
  };
  put(loop.plant.initial_input, at.a);
  put(loop.plant.initial_input, at.w);
  put(loop.controller.known, at.known);
  put(loop.controller.move, at.move);
  put(loop.controller.l, at.l);
  put(loop.controller.u, at.u);
  for (const std::int32_t after_one : {at.w, at.known, at.move}) put({1}, after_one - 1);
  return start;
}

void add_plant(const LoopPlant& plant, Loop& header, arrays::Writer<Loop>& writer) {
  header.seed_low = static_cast<std::uint32_t>(plant.seed);
  header.seed_high = static_cast<std::uint32_t>(plant.seed >> 32U);
  header.states = narrow(plant.advance.rows());
  header.changes = narrow(plant.changes);
  for (std::size_t k = 0; k < plant.series.size(); ++k) {
    const Matrix& values = plant.series[k];
    Series& series = header.series[k];
    series.rows = narrow(values.rows());
    series.width = narrow(values.cols());
    series.values =
        writer.add(Vector(values.data(), values.data() + values.rows() * values.cols()));
  }
  header.state_offset = writer.add(plant.state_offset);
  header.measurement_noise = writer.add(plant.measurement_noise);
  header.process_noise = writer.add(plant.process_noise);
  header.plant_advance = writer.add(plant.advance);
  header.plant_output = writer.add(plant.output);
}

void add_controller(const LoopController& controller, Loop& header, arrays::Writer<Loop>& writer) {
  const control::Tables& tables = controller.tables;
  header.shape = tables.shape;
  header.signal_units = writer.add(tables.signal_units);
  header.limit_rows = writer.add(tables.limit_rows);
  header.design_limits = writer.add(tables.design_limits);
  header.links = writer.add(tables.links);
  header.chain_starts = writer.add(tables.chain_starts);
  header.transition = writer.add(tables.transition);
  header.output_map = writer.add(tables.output_map);
  header.filter_gain = writer.add(tables.filter_gain);
  header.from_model = writer.add(tables.from_model);
  header.to_model = writer.add(tables.to_model);
  header.first_move = writer.add(tables.first_move);
  header.warm_sources = writer.add(controller.warm_sources);
  header.ahead = narrow(controller.ahead);
  header.ceiling = controller.ceiling;
}

void add_meter(const LoopMeter& meter, Loop& header, arrays::Writer<Loop>& writer) {
  std::vector<LoopSignal> signals{{1, 1}};  // whether a step violates a limit
  signals.insert(signals.end(), meter.signals.begin(), meter.signals.end());
  header.violation_tolerance = meter.violation_tolerance;
  header.input_target = writer.add(meter.input_target);
  header.limits = writer.add(meter.limits);
  header.signal_facts = writer.add(signals);
  header.weights = writer.add(meter.weights);
  header.watched = writer.add(meter.gain);
  header.watched_state = writer.add(meter.state_gain);
}

}  // namespace
}  // namespace loops

LoopLayout lay_out(const ClosedLoop& loop) {
  loops::Loop header{};
  arrays::Writer<loops::Loop> writer;
  loops::place_vectors(loop, header);
  header.start = writer.add(loops::start_of(loop, header.at));
  loops::add_plant(loop.plant, header, writer);
  loops::add_controller(loop.controller, header, writer);
  loops::add_meter(loop.meter, header, writer);
  return {std::move(writer).finish(header),
          {.scratch = static_cast<std::size_t>(header.at.end),
           .drawn = static_cast<std::size_t>(header.at.a - header.at.amplitude),
           .watched = loop.meter.limits.size(),
           .signals = loop.meter.signals.size()}};
}

}  // namespace dfgm::gpu
