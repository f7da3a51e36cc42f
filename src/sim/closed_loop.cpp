#include "sim/closed_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mpc/core.hpp"

namespace dfgm::sim {
namespace {

/// The rows of a series from `first` on, one after another.
void gather(const Matrix& series, const Signals& signals, std::size_t first, std::size_t count,
            Vector& values) {
  values.clear();
  for (std::size_t step = first; step < first + count; ++step) {
    const auto row = at_step(series, step, signals.operating_point);
    values.insert(values.end(), row.begin(), row.end());
  }
}

double row_times(const Matrix& matrix, std::size_t i, std::span<const double> vector) {
  return std::inner_product(vector.begin(), vector.end(), matrix.row(i).begin(), 0.0);
}

void record_problem(const mpc::Core& controller, std::size_t k, Trace& trace) {
  const ParameterMaps& maps = *controller.blueprint().condensed.problem.parameters;
  const auto theta = controller.theta();
  std::ranges::copy(theta, trace.theta.row(k).begin());
  for (std::size_t j = 0; j < trace.q.cols(); ++j) {
    trace.q(k, j) = maps.q.offset[j] + row_times(maps.q.gain, j, theta);
  }
  for (std::size_t i = 0; i < trace.l.cols(); ++i) {
    const double shift = row_times(maps.l.gain, i, theta);
    trace.l(k, i) = controller.l()[i] + shift;
    trace.u_bound(k, i) = controller.u()[i] + shift;
  }
}

/// Where the multipliers stayed on a device, a row binds if it is at or past its bound to within
/// the accuracy of a fixed budget.
std::vector<std::uint32_t> binding_rows(const mpc::Core& controller) {
  const Problem& problem = controller.blueprint().condensed.problem;
  const auto y = controller.multipliers();
  std::vector<std::uint32_t> rows;
  for (std::uint32_t i = 0; i < y.size(); ++i) {
    bool binds = y[i] != 0;
    if (std::isnan(y[i])) {
      const double value = row_times(problem.A, i, controller.variables()) -
                           row_times(problem.parameters->l.gain, i, controller.theta());
      const double near = 1e-4 * std::max(1.0, std::abs(value));
      binds = controller.last().iterations > 0 &&
              (value <= controller.l()[i] + near || value >= controller.u()[i] - near);
    }
    if (binds) rows.push_back(i);
  }
  return rows;
}

Trace empty_trace(const mpc::Core& controller, std::size_t steps, bool problems) {
  const Model& model = controller.design().model;
  Trace trace{.u = Matrix(steps, model.B.cols()),
              .y = Matrix(steps, model.C.rows()),
              .reference = Matrix(steps, model.C.rows()),
              .disturbance = Matrix(steps, model.E.cols())};
  if (problems) {
    trace.theta = Matrix(steps, controller.theta().size());
    trace.q = Matrix(steps, controller.variables().size());
    trace.l = trace.u_bound = Matrix(steps, controller.multipliers().size());
  }
  return trace;
}

}  // namespace

ClosedLoop::ClosedLoop(mpc::Core& controller, Plant& plant, const Scenario& scenario)
    : controller_(controller), plant_(plant), scenario_(scenario) {
  controller.reset(scenario.initial_input, scenario.initial_estimate);
  look_ahead();
}

void ClosedLoop::look_ahead() {
  const Design& design = controller_.design();
  const mpc::Layout& layout = controller_.blueprint().condensed.layout;
  gather(scenario_.reference, design.model.outputs, step_ + (design.horizon.preview ? 1 : 0),
         layout.reference_steps, references_);
  gather(scenario_.disturbance, design.model.disturbances, step_, layout.disturbance_steps,
         disturbances_);
}

std::span<const double> ClosedLoop::move() {
  return controller_.step(plant_.measurement(), references_, {.disturbance = disturbances_});
}

void ClosedLoop::advance(std::span<const double> input) {
  plant_.advance(input);
  ++step_;
  look_ahead();
}

Trace simulate(mpc::Core& controller, Plant& plant, const Scenario& scenario,
               const Recording& recording) {
  const Model& model = controller.design().model;
  Trace trace = empty_trace(controller, scenario.steps, recording.problems);
  if (std::ranges::any_of(controller.design().limits.combinations,
                          [](const Combination& each) { return !each.state.empty(); })) {
    trace.x = Matrix(scenario.steps, plant.state().size());
  }
  ClosedLoop loop(controller, plant, scenario);
  for (std::size_t k = 0; k < scenario.steps; ++k) {
    std::ranges::copy(plant.outputs(), trace.y.row(k).begin());
    if (!trace.x.empty()) std::ranges::copy(plant.state(), trace.x.row(k).begin());

    const Stopwatch stopwatch;
    const auto move = loop.move();
    trace.time_us.push_back(stopwatch.microseconds());

    std::ranges::copy(move, trace.u.row(k).begin());
    std::ranges::copy(at_step(scenario.reference, k, model.outputs.operating_point),
                      trace.reference.row(k).begin());
    std::ranges::copy(at_step(scenario.disturbance, k, model.disturbances.operating_point),
                      trace.disturbance.row(k).begin());
    trace.steps.push_back(controller.last());
    trace.held_steps += std::isnan(controller.variables().front()) ? 1 : 0;
    trace.active_rows.push_back(binding_rows(controller));
    if (recording.problems) record_problem(controller, k, trace);
    loop.advance(move);
    if (recording.after_step) recording.after_step();
  }
  return trace;
}

}  // namespace dfgm::sim
