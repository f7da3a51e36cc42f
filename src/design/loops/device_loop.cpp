#include "design/loops/device_loop.hpp"

#include <algorithm>
#include <utility>

#include "design/loops/meter.hpp"
#include "design/loops/outcome.hpp"
#include "mpc/magnitudes.hpp"

namespace dfgm::design::on_device {
namespace {

using gpu::arrays::narrow;
using Writer = gpu::arrays::Writer<Loop>;

// A product reads vectors that lie side by side, so the order matters.
void place_vectors(const Testbed& plant, const control::Tables& tables, std::size_t solvers,
                   std::size_t used, Loop& header) {
  const std::size_t inputs = plant.inputs(), outputs = plant.outputs(), rows = tables.shape.rows;
  const auto next = [&](std::size_t length) { return narrow(std::exchange(used, used + length)); };
  Vectors& at = header.at;
  at.amplitude = next(1);
  at.input_gain = next(inputs);
  at.output_gain = next(outputs);
  at.lag = next(inputs);
  for (std::size_t k = 0; k < plant.series.size(); ++k) {
    header.series[k].jumps = next(plant.changes * (1 + plant.series[k].cols()));
  }
  at.x = next(plant.states());
  at.a = next(inputs);
  at.v = next(plant.disturbances() + 1);
  at.w = next(inputs);
  at.zeta = next(tables.first_move.cols());
  at.known = next(tables.transition.cols());
  for (std::int32_t* vector : {&at.move, &at.previous, &at.widened}) *vector = next(inputs);
  at.l = next(rows);
  at.u = next(rows);
  at.started = next(1);
  at.flags = next(FLAGS);
  at.multipliers = next(solvers * rows);
  at.violating = next(1);
  at.y = next(outputs);
  at.sent = next(inputs);
  at.change = next(inputs);
  at.measured = next(plant.measurement_noise.size());
  at.references = next(tables.shape.reference_steps * outputs);
  at.foreseen = next(tables.shape.disturbance_steps * plant.disturbances());
  at.next = next(tables.transition.rows());
  at.seen = next(tables.seen());
  at.shifted = next(rows);
  at.errors = next(outputs + 2 * inputs);
  at.weighted = next(outputs + 2 * inputs);
  at.watched = next(plant.watched.min.size());
  at.next_x = next(plant.states());
  at.end = next(0);
}

Vector start_of(const Draws& draws, mpc::Core& controller, const Vectors& at) {
  controller.reset(draws.initial_input(), draws.initial_estimate());
  const mpc::Memory memory = controller.memory();
  Vector start(static_cast<std::size_t>(at.violating - at.a));
  const auto put = [&](std::span<const double> values, int vector) {
    std::ranges::copy(values, start.begin() + (vector - at.a));
  };
  for (const int vector : {at.a, at.w}) put(draws.testbed().initial_input, vector);
  put(std::span(memory.observer).first(memory.observer.size() - 1), at.known);
  put(memory.move, at.move);
  put(controller.l(), at.l);
  put(controller.u(), at.u);
  for (const int after_one : {at.w, at.known, at.move}) put(Vector{1}, after_one - 1);
  return start;
}

void add_plant(const Testbed& plant, Loop& header, Writer& writer) {
  header.states = narrow(plant.states());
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

void add_controller(const mpc::Core& controller, Loop& header, Writer& writer) {
  const control::Tables& tables = controller.tables();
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
  header.warm_sources = writer.add(controller.blueprint().condensed.warm_source);
  header.ahead = controller.design().horizon.preview ? 1 : 0;
  header.ceiling = mpc::ceiling_of(std::ranges::max(mpc::state_scales(controller.design().model)));
}

void add_meter(const Testbed& testbed, Loop& header, Writer& writer) {
  const Watched& watched = testbed.watched;
  std::vector<control::Interval> limits(watched.min.size());
  for (std::size_t i = 0; i < limits.size(); ++i) limits[i] = {watched.min[i], watched.max[i]};
  std::vector<SignalFacts> signals{{1, 1}};  // whether a step violates a limit
  for (const double size : testbed.typical)
    signals.push_back({runaway * size, sum_resolution / size});
  header.violation_tolerance = violation_tolerance;
  header.input_target = writer.add(testbed.input_target);
  header.limits = writer.add(limits);
  header.signal_facts = writer.add(signals);
  header.weights = writer.add(error_weights(testbed));
  header.watched = writer.add(watched.gain);
  header.watched_state = writer.add(watched.state_gain);
}

}  // namespace

gpu::Bytes lay_out(const Draws& draws, mpc::Core& controller, std::size_t solvers, std::size_t used,
                   Loop& header) {
  Writer writer;
  place_vectors(draws.testbed(), controller.tables(), solvers, used, header);
  header.start = writer.add(start_of(draws, controller, header.at));
  header.seed_low = static_cast<unsigned>(draws.seed());
  header.seed_high = static_cast<unsigned>(draws.seed() >> 32U);
  add_plant(draws.testbed(), header, writer);
  add_controller(controller, header, writer);
  add_meter(draws.testbed(), header, writer);
  return std::move(writer).finish(header);
}

Vector constants_of(const Draws& draws, std::size_t first, std::size_t count) {
  Vector all;
  const auto append = [&all](const auto& values) {
    all.insert(all.end(), values.begin(), values.end());
  };
  for (std::size_t run = first; run < first + count; ++run) {
    const Draw draw = draws.draw(run);
    all.push_back(draw.amplitude);
    for (const Vector* part : {&draw.input_gain, &draw.output_gain, &draw.lag}) append(*part);
    for (const auto& [onsets, levels] : draw.jumps) {
      append(onsets);
      append(std::span(levels.data(), levels.rows() * levels.cols()));
    }
    append(draw.initial_state);
  }
  return all;
}

}  // namespace dfgm::design::on_device
