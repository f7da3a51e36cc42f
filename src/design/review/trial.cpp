#include "design/review/trial.hpp"

#include <algorithm>
#include <cmath>

#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "mpc/engines.hpp"
#include "qp/eigen.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t most_samples = 64;
/// The fastest of this many repeats is a step's time, which leaves the system's interrupts out.
constexpr int time_repeats = 5;

/// Keeps every `stride`-th sample, and doubles the stride when the list is full.
void keep_sample(const mpc::Core& core, ExactLoops& loops) {
  if (loops.binding++ % loops.stride != 0) return;
  loops.samples.push_back(record(core));
  if (loops.samples.size() < most_samples) return;
  for (std::size_t k = 1; k < most_samples / 2; ++k) loops.samples[k] = loops.samples[2 * k];
  loops.samples.resize(most_samples / 2);
  loops.stride *= 2;
}

}  // namespace

MoveError move_error(const mpc::Blueprint& blueprint) {
  const Design& design = blueprint.design;
  const std::size_t inputs = design.model.B.cols();
  RowMajorMatrix moves(design.horizon.blocks.size() * inputs, blueprint.condensed.problem.P.rows());
  for (std::size_t step = 0, row = 0; const std::size_t length : design.horizon.blocks) {
    for (std::size_t j = 0; j < inputs; ++j) {
      const double range =
          mpc::upper_bound(design.limits.input, 0, j) - mpc::lower_bound(design.limits.input, 0, j);
      const double share = std::isnormal(range) ? design.model.inputs.scale[j] / range : 1;
      moves.row(eigen_index(row++)) =
          share * view(blueprint.condensed.inputs.row(step * inputs + j)).head(moves.cols());
    }
    step += length;
  }
  return [moves](std::span<const double> x, std::span<const double> optimum) {
    return std::sqrt(moves.lazyProduct(view(x) - view(optimum)).array().square().mean());
  };
}

Trial::Trial(const Draws& draws, std::shared_ptr<const mpc::Blueprint> blueprint,
             const Settings& settings, std::size_t runs, Progress progress)
    : draws_(draws), blueprint_(std::move(blueprint)), runs_(runs), progress_(std::move(progress)) {
  const solver::Engine engine(mpc::plan_of(blueprint_->condensed), settings);
  plan_ = engine.shared_plan();
  settings_ = settings;
  settings_.backend = engine.settings().backend;

  LoopOptions options = on_cpu({});
  ExactLoops so_far;  // with the run that is under way, which counts only if it does not diverge
  options.after_step = [&](std::size_t, std::size_t k, const mpc::Core& core) {
    if (k == 0 && so_far.steps != exact_.steps) so_far = exact_;
    const Step& step = core.last();
    ++so_far.steps;
    so_far.infeasible += step.status == Status::infeasible ? 1 : 0;
    so_far.rate_relaxed += step.rate_relaxed ? 1 : 0;
    if (step.status == Status::solved && any_nonzero(core.multipliers())) keep_sample(core, so_far);
    if (k + 1 == draws_.steps()) exact_ = so_far;
  };
  exact_.runs = run_loops(draws_, blueprint_, options);
}

LoopOptions Trial::on_cpu(std::optional<int> iterations) const {
  Settings settings = iterations ? on_the_host(with_budget(iterations)) : Settings{};
  settings.backend = Backend::cpu;
  return {.settings = settings, .count = runs_, .threads = 1, .progress = progress_};
}

Settings Trial::with_budget(std::optional<int> iterations) const {
  Settings settings = settings_;
  settings.iterations = iterations;
  if (iterations) settings.max_steps.reset();
  return settings;
}

BudgetRow Trial::exact_row() const {
  BudgetRow row{.worst_time_us = worst_time({})};
  LoopOptions capped = on_cpu({});
  capped.settings.max_steps = settings_.max_steps;
  score(settings_.max_steps ? run_loops(draws_, blueprint_, capped) : exact_.runs, row);
  return row;
}

// Each plan is held against the optimum for the θ that this loop itself came to.
BudgetRow Trial::row(int iterations) const {
  const MoveError error_of = move_error(*blueprint_);
  solver::Engine optimum(plan_, {.backend = Backend::cpu});
  BudgetRow row{.iterations = iterations};
  Vector errors;
  LoopOptions options = on_cpu(iterations);
  options.after_step = [&](std::size_t run, std::size_t, const mpc::Core& core) {
    if (exact_.runs[run].diverged) return;
    optimum.set_offsets(core.l(), core.u());
    const Result& best = optimum.solve(core.theta());
    if (best.status != Status::solved || !any_nonzero(best.y)) return;
    errors.push_back(std::fmin(error_of(core.variables(), best.x), qp::infinity));  // also for NaN
  };
  score(run_loops(draws_, blueprint_, options), row);
  row.mean_error = errors.empty() ? qp::not_a_number : view(errors).mean();
  row.worst_error = errors.empty() ? qp::not_a_number : view(errors).maxCoeff();
  row.worst_time_us = worst_time(iterations);
  return row;
}

void Trial::score(const std::vector<RunSummary>& runs, BudgetRow& row) const {
  double cost = 0;
  double exact_cost = 0;
  for (std::size_t run = 0; run < runs_; ++run) {
    if (exact_.runs[run].diverged) continue;
    cost += runs[run].diverged ? qp::infinity : runs[run].cost();
    exact_cost += exact_.runs[run].cost();
    row.violation = std::max(row.violation, runs[run].violation);
  }
  row.cost_loss = cost == exact_cost ? 0 : (cost - exact_cost) / exact_cost;
}

// Only a run that holds the worst step so far is worth timing again.
double Trial::worst_time(std::optional<int> iterations) const {
  struct Timed {
    Eigen::VectorXd times_us{};
    double worst = qp::infinity;
    int repeats = 0;
  };
  mpc::Core controller(blueprint_, with_budget(iterations));
  std::vector<Timed> runs(runs_);
  // Where no run holds, those that diverge are all there is to time.
  for (std::size_t run = 0; run < runs_; ++run) {
    if (exact_.runs[run].diverged && exact_.steps > 0)
      runs[run] = {.worst = 0, .repeats = time_repeats};
  }
  for (;;) {
    const auto slowest = std::ranges::max_element(runs, {}, &Timed::worst);
    if (slowest->repeats == time_repeats) return slowest->worst;
    if (progress_) progress_(1);
    const Vector times =
        replay(draws_, static_cast<std::size_t>(slowest - runs.begin()), controller).time_us;
    if (slowest->repeats++ == 0) slowest->times_us = view(times);
    slowest->times_us = slowest->times_us.cwiseMin(view(times));
    slowest->worst = slowest->times_us.maxCoeff();
  }
}

}  // namespace dfgm::design
