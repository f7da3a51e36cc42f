#include "solver/engine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/backends.hpp"

namespace dfgm::solver {
namespace {

/// Gradient iterations for a sample with more soft rows violated than the working set can hold.
constexpr int iteration_cap = 200'000;

}  // namespace

Engine::Engine(std::shared_ptr<const qp::Plan> plan, const Settings& settings, bool profile)
    : Engine(std::move(plan), settings, nullptr) {
  // An exact solve on the CPU seldom iterates, and then the back end's copies are not worth making.
  const bool is_idle =
      !settings.iterations && work_.data.lacks_slots == 0 &&
      choose_lead_in(*plan_, {.backend = Backend::cpu}, false, false).iterations == 0;
  backend_ = make_backend(*plan_, settings_, profile, is_idle);
  if (backend_) instance_.offload_products(backend_->products());
}

Engine::Engine(std::shared_ptr<const qp::Plan> plan, const Settings& settings,
               std::unique_ptr<qp::BackendInterface> backend)
    : plan_(std::move(plan)),
      settings_(settings),
      instance_(*plan_, settings),
      backend_(std::move(backend)),
      error_bound_(instance_, plan_->H_diagonal, plan_->H_norm),
      result_{.x = Vector(plan_->n), .y = Vector(plan_->m)},
      estimate_(result_) {
  if (backend_) instance_.offload_products(backend_->products());
  if (plan_->second && !settings.iterations && !settings.max_steps) {
    second_ = std::make_unique<Engine>(
        plan_->second,
        Settings{.backend = Backend::cpu, .tolerance = tolerance(), .warm_start = false});
  }
}

const Result& Engine::solve(std::span<const double> q, std::span<const double> l,
                            std::span<const double> u) noexcept {
  const qp::FloatingPointMode mode;
  theta_ = {};
  return solve_sample({q, l, u});
}

const Result& Engine::solve(std::span<const double> theta) noexcept {
  const qp::FloatingPointMode mode;
  theta_ = theta;
  return solve_sample(instance_.expand(theta));
}

void Engine::set_offsets(std::span<const double> l, std::span<const double> u) noexcept {
  instance_.set_offsets(l, u);
  device_has_origin_ = false;
}

void Engine::reset() noexcept {
  instance_.call(&Methods::forget_samples);
  device_has_start_ = false;
}

Vector Engine::next_start() const {
  Vector y(plan_->m);
  instance_.next_start(y);
  return y;
}

void Engine::resume(std::span<const double> y) {
  warm_start(y);
  work_.start_is_offered = 0;
}

const Result& Engine::solve_sample(const qp::Instance::Data& data) noexcept {
  const std::optional<qp::Budget> budget = begin(data);
  return budget ? end(*budget, iterate(*budget)) : result_;
}

std::optional<qp::Budget> Engine::begin(const qp::Instance::Data& data) noexcept {
  if (settles_at_once(data)) {
    report();
    return {};
  }
  choose_start();
  if (settings_.iterations) return budget_after(0, *settings_.iterations);
  const LeadIn lead_in =
      lead_in_ ? *lead_in_
               : choose_lead_in(*plan_, settings_, work_.support_count > 0, work_.has_factor != 0);
  const bool is_settled = lead_in.trial_steps > 0 && settles_in_trial(lead_in);
  if (is_settled || lead_in.iterations == 0 || !plan_->has_iteration()) {
    conclude(is_settled || solve_exactly());
    return {};
  }
  instance_.call(&Methods::keep_if_useful);
  // P's condition magnifies what the rows are off by.
  return qp::Budget{lead_in.iterations, lead_in.may_suffice,
                    tolerance() / 4 / work_.data.root_condition};
}

const Result& Engine::end(const qp::Budget& budget, qp::Progress progress) noexcept {
  if (settings_.iterations) return conclude(iterate_on(progress, budget.iterations));
  // A narrow pass would need a factor, so the iterations first get one more turn, with a closer
  // aim.
  for (qp::Budget rest = budget; take(progress); progress = iterate(rest)) {
    rest.iterations -= progress.iterations;
    if (rest.iterations <= 0) return conclude(solve_exactly());
    instance_.call(&Methods::verify, nullptr, work_.data.exact);
    if (instance_.is_final()) return conclude(true);
    if (rest.tolerance != budget.tolerance) return conclude(solve_exactly());
    rest.tolerance /= 25;
  }
  return fail(Status::device_error);
}

const Result& Engine::conclude(bool device_ok) noexcept {
  if (!device_ok) return fail(Status::device_error);
  if (work_.status > qp::core::BUDGET_SPENT) return fail(instance_.status());
  report();
  if (second_ && !instance_.is_final()) try_second_plan();
  return result_;
}

// By bad input, a plain conflict, or an x₀ that is the answer.
bool Engine::settles_at_once(const qp::Instance::Data& data) noexcept {
  const bool is_alone = settings_.backend == Backend::cpu && !lead_in_;
  const int method = settings_.iterations ? qp::core::BY_BUDGET
                     : is_alone           ? qp::core::EXACT_ALONE
                                          : qp::core::EXACT;
  if (!instance_.fits(data.q, data.l, data.u)) {
    instance_.call(&Methods::fail, qp::core::INVALID_INPUT);
  } else if (instance_.call(&Methods::begin_solve, data.q.data(), data.l.data(), data.u.data(),
                            method) == 0) {
    return false;
  }
  device_has_start_ = false;
  return true;
}

void Engine::choose_start() noexcept {
  instance_.call(&Methods::choose_start, settings_.iterations ? 0 : 1);
  if (supplier_ && !theta_.empty())
    instance_.call(&Methods::guess_if_better, supplier_(theta_).data());
}

// An exact solve that is left to the iterations stops at its tolerance too.
qp::Budget Engine::budget_after(int stops, int iterations) const noexcept {
  if (settings_.iterations && !settings_.tolerance) return {.iterations = iterations};
  const double aim = qp::gradient::stopping_aim(stops);
  return {iterations, aim > 0, aim * tolerance(), aim * instance_.rounding_floor()};
}

qp::Progress Engine::iterate(const qp::Budget& budget) noexcept {
  return backend_->iterate(instance_.sample(), budget, multipliers());
}

bool Engine::take(qp::Progress progress) noexcept {
  instance_.call(&Methods::take_iterate, progress.device_ok ? 1 : 0);
  work_.iterations += progress.iterations;
  return progress.device_ok;
}

// Checks the first run of a budget, and goes on as long as the check refuses a stop.
bool Engine::iterate_on(qp::Progress progress, int left) noexcept {
  for (int stops = 1; take(progress); ++stops) {
    instance_.verify_iterate();
    left -= progress.iterations;
    if (instance_.status() == Status::solved || left <= 0 || stops > qp::gradient::EARLY_STOPS)
      return true;
    progress = iterate(budget_after(stops, left));
  }
  return false;
}

bool Engine::solve_exactly() noexcept {
  instance_.call(&Methods::solve_exactly);
  if (instance_.status() != Status::budget_spent || work_.ran_out_of_slots == 0) return true;
  instance_.call(&Methods::forget_samples);
  instance_.call(&Methods::restore_x0);
  return iterate_on(iterate(budget_after(0, iteration_cap)), iteration_cap);
}

// A few active-set steps before any gradient iteration. True if nothing more is to be done.
bool Engine::settles_in_trial(const LeadIn& lead_in) noexcept {
  const int trial = std::min(lead_in.trial_steps, work_.steps_left);
  const int left = work_.steps_left - trial;
  if (lead_in.trial_is_made) {
    work_.iterations += trial;
  } else if (trial > 0) {
    work_.steps_left = trial;
    instance_.call(&Methods::solve_exactly);
    if (instance_.status() != Status::budget_spent || left == 0) return true;
    instance_.call(&Methods::restore_x0);
  }
  work_.steps_left = left;
  return false;
}

void Engine::try_second_plan() noexcept {
  const Result& found =
      second_->solve({work_.q, plan_->n}, {work_.l, plan_->m}, {work_.u, plan_->m});
  const int iterations = result_.iterations + found.iterations;
  // Its units are the less likely ones, so a solution must have room to spare.
  const bool is_refuted = found.status == Status::infeasible || found.status == Status::unbounded;
  if (is_refuted || second_->instance_.is_final()) {
    reset();
    result_ = found;
  }
  result_.iterations = is_refuted ? 0 : iterations;
}

const Result& Engine::report() noexcept {
  instance_.report(result_, std::exchange(y_is_zero_, work_.y_is_zero != 0));
  if (work_.status > qp::core::BUDGET_SPENT) {
    result_.error_bound = qp::not_a_number;
  } else if (!settings_.iterations && result_.status == Status::solved) {
    result_.error_bound = qp::infinity;
  } else if (work_.y_is_zero != 0) {  // x = x₀, by set-up's bound on its gradient
    result_.error_bound = plan_->H_norm * plan_->x0_error * work_.q_size;
  } else {
    result_.error_bound = error_bound_.of(result_.x);
  }
  return result_;
}

const Result& Engine::fail(Status status) noexcept {
  instance_.call(&Methods::fail, static_cast<int>(status));
  device_has_start_ = false;
  return report();
}

}  // namespace dfgm::solver
