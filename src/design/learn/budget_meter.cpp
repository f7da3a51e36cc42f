#include "design/learn/budget_meter.hpp"

#include <algorithm>

#include "design/vectors.hpp"
#include "qp/floating_point.hpp"
#include "qp/gradient/cpu.hpp"

namespace dfgm::design::learning {

BudgetMeter::BudgetMeter(const qp::Plan& plan, qp::Network network)
    : plan_(plan),
      backend_(cpu::make_backend(plan, Precision::f64)),
      instance_(plan),
      lambda_(plan.m),
      network_(std::move(network)) {}

// Each time is the lesser of two, since an interruption would else be the worst case.
BudgetMeter::Needs BudgetMeter::measure(const RecordedStep& step,
                                        std::span<const double> previous) {
  const qp::FloatingPointMode mode;
  instance_.set_offsets(step.l, step.u);
  instance_.load(instance_.expand(step.theta));
  start_from(previous);
  Needs needs{.without = least_budget(step.x), .network_us = qp::infinity};
  for (int repeat = 0; repeat < 2; ++repeat) {
    start_from(previous);
    const sim::Stopwatch stopwatch;
    const auto y = network_(step.theta);
    needs.guess_is_taken = instance_.call(&qp::core::Methods::guess_if_better, y.data()) != 0;
    needs.network_us = std::min(needs.network_us, stopwatch.microseconds());
  }
  needs.with = needs.guess_is_taken ? least_budget(step.x) : needs.without;
  needs.with.time_us += needs.network_us;
  return needs;
}

// As the engine does before a fixed budget.
void BudgetMeter::start_from(std::span<const double> previous) {
  using qp::core::Methods;
  instance_.call(&Methods::forget_samples);
  if (!previous.empty()) instance_.call(&Methods::offer_start, previous.data());
  instance_.work().start_is_offered = 0;
  instance_.call(&Methods::choose_start, 0);
}

// Doubles the budget until it is enough, then bisects to within 3 %.
BudgetMeter::Need BudgetMeter::least_budget(const Vector& optimum) {
  int too_few = -1;
  Need need = spend(0, optimum);
  while (!(need.error <= accuracy)) {
    if (need.iterations == most_iterations) return need;
    too_few = need.iterations;
    need = spend(std::max(1, 2 * too_few), optimum);
  }
  while (need.iterations - too_few > 1 + too_few / 32) {
    const Need middle = spend((too_few + need.iterations) / 2, optimum);
    if (middle.error <= accuracy) {
      need = middle;
    } else {
      too_few = middle.iterations;
    }
  }
  need.time_us = std::min(need.time_us, spend(need.iterations, optimum).time_us);
  return need;
}

// x = x₀ − R'λ
BudgetMeter::Need BudgetMeter::spend(int iterations, const Vector& optimum) {
  std::copy_n(instance_.work().lambda, plan_.m, lambda_.begin());
  const sim::Stopwatch stopwatch;
  backend_->iterate(instance_.sample(), {iterations}, lambda_);
  Need need{iterations, stopwatch.microseconds()};
  Vector x(instance_.work().x0, instance_.work().x0 + plan_.n);
  for (std::size_t i = 0; i < plan_.m; ++i) {
    if (lambda_[i] == 0) continue;
    for (std::size_t j = 0; j < plan_.n; ++j) x[j] -= lambda_[i] * plan_.R(i, j);
  }
  need.error = largest_gap(x, optimum);
  return need;
}

}  // namespace dfgm::design::learning
