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

constexpr std::size_t flag_count = 5;

struct InputFacts {
  Interval amplitude, rate;
  double target;
  std::int32_t first_block, blocks;
};

struct Series {
  std::int32_t rows, width;
  Place values;
  std::int32_t jumps;
};

struct Vectors {
  std::int32_t amplitude, input_gain, output_gain, lag, x, a, v, w, s, held, known_v;
  std::int32_t z, theta, references, previous, foreseen, flags, multipliers;
  std::int32_t violating, y, u, change, lower, upper, shifted;
  std::int32_t errors, weighted, watched, next_x, next_s, spare, end;
};

struct Header {
  double violation_tolerance, ceiling;
  std::uint32_t seed_low, seed_high;
  std::int32_t states, inputs, outputs, disturbances, estimates, measured_states, changes, ahead;
  Vectors at;
  std::array<Series, 4> series;
  Place start, state_offset, measurement_noise, process_noise;
  Place input_facts, blocks, bounds, warm_sources, limits, signal_facts;
  Panels plant_advance, plant_output, model_advance, model_output, correction, first_move;
  Panels weights, watched, watched_state;
};

/// Lays a run's vectors one after another.
class Cursor {
 public:
  explicit Cursor(std::size_t first) : next_(first) {}
  std::int32_t operator()(std::size_t length) {
    return narrow(std::exchange(next_, next_ + length));
  }

 private:
  std::size_t next_;
};

// A product reads vectors that lie side by side, so the order matters.
void place_vectors(const ClosedLoop& loop, Header& header) {
  const auto& [plant, controller, meter] = loop;
  const qp::Plan& plan = *controller.plans.front();
  const std::size_t inputs = controller.inputs.size();
  const std::size_t outputs = plant.output.rows();
  const std::size_t disturbances = plant.series[1].cols();
  Cursor next(arrays::scratch_numbers(plan));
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
  at.s = next(controller.advance.rows());
  at.held = next(inputs);
  at.known_v = next(disturbances + 1);
  at.z = next(plan.n);
  at.theta = next(controller.advance.rows());
  at.references = next(controller.reference_steps * outputs);
  at.previous = next(inputs);
  at.foreseen = next(controller.disturbance_steps * disturbances + 1);
  at.flags = next(flag_count);
  at.multipliers = next(controller.plans.size() * plan.m);
  at.violating = next(1);
  at.y = next(outputs);
  at.u = next(inputs);
  at.change = next(inputs);
  at.lower = next(plan.m);
  at.upper = next(plan.m);
  at.shifted = next(plan.m);
  at.errors = next(meter.weights.rows());
  at.weighted = next(meter.weights.rows());
  at.watched = next(meter.limits.size());
  at.next_x = next(plant.advance.rows());
  at.next_s = next(controller.advance.rows());
  at.spare = next(std::max({inputs, outputs, plant.state_offset.size()}));
  at.end = next(0);
}

Vector start_of(const ClosedLoop& loop, const Vectors& at) {
  Vector start(static_cast<std::size_t>(at.violating - at.a));
  const auto put = [&](const Vector& values, std::int32_t vector) {
    std::ranges::copy(values, start.begin() + (vector - at.a));
  };
  for (const std::int32_t vector : {at.a, at.w, at.held, at.previous}) {
    put(loop.plant.initial_input, vector);
  }
  put(loop.controller.initial_estimate, at.s);
  put({1}, at.w - 1);
  put({1}, at.z - 1);
  put({1}, at.flags - 1);
  return start;
}

void add_plant(const LoopPlant& plant, Header& header, arrays::Writer<Header>& writer) {
  header.seed_low = static_cast<std::uint32_t>(plant.seed);
  header.seed_high = static_cast<std::uint32_t>(plant.seed >> 32U);
  header.states = narrow(plant.advance.rows());
  header.outputs = narrow(plant.output.rows());
  header.disturbances = narrow(plant.series[1].cols());
  header.measured_states = narrow(plant.state_offset.size());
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

void add_controller(const ClosedLoop& loop, Header& header, arrays::Writer<Header>& writer) {
  const LoopController& controller = loop.controller;
  std::vector<InputFacts> facts;
  std::vector<LoopBlock> blocks;
  for (const LoopInput& input : controller.inputs) {
    const double target = loop.meter.input_target[facts.size()];
    facts.push_back(
        {input.amplitude, input.rate, target, narrow(blocks.size()), narrow(input.blocks.size())});
    blocks.insert(blocks.end(), input.blocks.begin(), input.blocks.end());
  }
  header.inputs = narrow(facts.size());
  header.estimates = narrow(controller.advance.rows());
  header.ahead = narrow(controller.ahead);
  header.input_facts = writer.add(facts);
  header.blocks = writer.add(blocks);
  header.bounds = writer.add(controller.bounds);
  header.warm_sources = writer.add(controller.warm_sources);
  header.model_advance = writer.add(controller.advance);
  header.model_output = writer.add(controller.output);
  header.correction = writer.add(controller.correction);
  header.first_move = writer.add(controller.first_move);
  header.ceiling = controller.ceiling;
}

void add_meter(const LoopMeter& meter, Header& header, arrays::Writer<Header>& writer) {
  std::vector<LoopSignal> signals{{1, 1}};  // whether a step violates a limit
  signals.insert(signals.end(), meter.signals.begin(), meter.signals.end());
  header.violation_tolerance = meter.violation_tolerance;

  header.limits = writer.add(meter.limits);
  header.signal_facts = writer.add(signals);
  header.weights = writer.add(meter.weights);
  header.watched = writer.add(meter.gain);
  header.watched_state = writer.add(meter.state_gain);
}

}  // namespace
}  // namespace loops

LoopLayout lay_out(const ClosedLoop& loop) {
  loops::Header header{};
  arrays::Writer<loops::Header> writer;
  loops::place_vectors(loop, header);
  header.start = writer.add(loops::start_of(loop, header.at));
  loops::add_plant(loop.plant, header, writer);
  loops::add_controller(loop, header, writer);
  loops::add_meter(loop.meter, header, writer);
  return {std::move(writer).finish(header),
          {.scratch = static_cast<std::size_t>(header.at.end),
           .drawn = static_cast<std::size_t>(header.at.a - header.at.amplitude),
           .watched = loop.meter.limits.size(),
           .signals = loop.meter.signals.size()}};
}

}  // namespace dfgm::gpu
