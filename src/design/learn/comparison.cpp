#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/budget_meter.hpp"
#include "design/learn/samples.hpp"
#include "design/vectors.hpp"
#include "mpc/core.hpp"
#include "mpc/engines.hpp"
#include "qp/network.hpp"

namespace dfgm::design::learning {
namespace {

/// x and y are empty unless a row binds.
using RecordedRun = std::vector<RecordedStep>;

void append(Costs& costs, const BudgetMeter::Need& need) {
  costs.iterations.push_back(need.iterations);
  costs.time_us.push_back(need.time_us);
  costs.error.push_back(need.error);
}

/// Solves a run twice, and keeps the lesser time of each step.
void solve_again(const RecordedRun& run, solver::Engine& engine, Costs& costs) {
  std::vector<BudgetMeter::Need> needs(run.size(), {.time_us = HUGE_VAL});
  for (int repeat = 0; repeat < 2; ++repeat) {
    engine.reset();
    for (std::size_t k = 0; k < run.size(); ++k) {
      const RecordedStep& step = run[k];
      if (k == 0 || step.l != run[k - 1].l || step.u != run[k - 1].u) {
        engine.set_offsets(step.l, step.u);
      }
      const sim::Stopwatch stopwatch;
      engine.respond(step.theta);
      const double time_us = stopwatch.microseconds();
      needs[k] = {engine.result().iterations, std::min(needs[k].time_us, time_us),
                  largest_gap(step.x, engine.result().x)};
    }
  }
  for (std::size_t k = 0; k < run.size(); ++k) {
    if (!run[k].y.empty()) append(costs, needs[k]);
  }
}

void measure_budgets(const RecordedRun& run, BudgetMeter& meter, Comparison& comparison) {
  std::span<const double> previous;
  for (const RecordedStep& step : run) {
    if (!step.y.empty()) {
      const BudgetMeter::Needs needs = meter.measure(step, previous);
      append(comparison.to_accuracy.without, needs.without);
      append(comparison.to_accuracy.with, needs.with);
      comparison.taken += needs.guess_is_taken ? 1 : 0;
      comparison.network_us.push_back(needs.network_us);
    }
    previous = step.y;
  }
}

}  // namespace

Comparison compare(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
                   LoopOptions loops, const LearnedStart& start, const Settings& settings) {
  solver::Engine without(mpc::plan_of(blueprint->condensed), settings);
  solver::Engine with(without.shared_plan(), settings);
  qp::Network network = mpc::network_of(blueprint->condensed, start);
  with.supply_starts(network);
  BudgetMeter meter(with.plan(), network);
  Vector mean(with.plan().m);
  double count = 0, unexplained = 0, total = 0;  // the sums behind R²
  Comparison comparison;
  RecordedRun run;
  const auto end_run = [&] {
    comparison.steps += run.size();
    measure_budgets(run, meter, comparison);
    solve_again(run, without, comparison.as_set.without);
    solve_again(run, with, comparison.as_set.with);
    run.clear();
  };
  loops.threads = 1;
  loops.after_step = [&](std::size_t /*run*/, std::size_t step, const mpc::Core& controller) {
    if (step == 0) end_run();
    run.push_back(record(controller));
    if (!binds(controller)) run.back().x = run.back().y = {};
    if (run.back().y.empty()) return;
    const Vector lambda = scaled_multipliers(with.plan(), run.back().y);
    const Vector miss =
        plus(scaled_multipliers(with.plan(), network(run.back().theta)), -1, lambda);
    unexplained += dot(miss, miss);
    // Welford's update of the mean and of the squares about it.
    const Vector deviation = plus(lambda, -1, mean);
    mean = plus(std::move(mean), 1 / ++count, deviation);
    total += dot(deviation, plus(lambda, -1, mean));
  };
  run_loops(draws, blueprint, loops);
  end_run();
  comparison.goodness_of_fit = total > 0 ? 1 - unexplained / total : NAN;
  return comparison;
}

}  // namespace dfgm::design::learning
