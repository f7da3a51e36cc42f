#include "design/review/review.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "design/loops/loops.hpp"
#include "design/review/checks.hpp"
#include "io/errors.hpp"
#include "report/numbers.hpp"

namespace dfgm::design {
namespace {

constexpr std::array budget_ladder{5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10'000, 20'000};
constexpr double ample_binding_share = 0.03;
constexpr int largest_factor = 64;

/// A budget is judged where limits bind. So where a specification leaves the sizes of its draws
/// open and limits hardly bind, its jumps and initial states are doubled until they do: up to 64
/// times, and never so far that a further run diverges or has a troubled step.
/// Returns the factor.
int enlarge(Specification& spec, std::uint64_t seed,
            const std::shared_ptr<const mpc::Blueprint>& blueprint, const LoopOptions& options) {
  if (spec.variation || blueprint->condensed.rows.empty()) return 1;
  Specification larger = spec;
  int best = 1;
  double best_share = 0;
  std::size_t allowed_bad_runs = 0;
  for (int factor = 1; factor <= largest_factor && best_share < ample_binding_share; factor *= 2) {
    const Draws draws(larger, seed);
    double share = 0;
    std::size_t bad_runs = 0;
    for (const RunSummary& run : run_loops(draws, blueprint, options)) {
      share += run.binding_steps / static_cast<double>(options.count * draws.steps());
      bad_runs += run.diverged || run.troubled_steps > 0 ? 1 : 0;
    }
    if (factor > 1 && bad_runs > allowed_bad_runs) break;
    if (factor == 1 || share > best_share) {
      std::tie(spec, best, best_share, allowed_bad_runs) =
          std::tie(larger, factor, share, bad_runs);
    }
    sim::Variation& variation = larger.variation.emplace(draws.variation());
    for (Vector* sizes :
         {&variation.reference, &variation.disturbance, &variation.input_disturbance,
          &variation.output_disturbance, &variation.initial_state}) {
      for (double& size : *sizes) size *= 2;
    }
  }
  return best;
}

/// Each run's times are kept.
constexpr std::size_t max_review_runs = 100'000;
constexpr std::size_t few_binding_steps = 20;

void check_review_options(const ReviewOptions& options) {
  io::require_between("runs", options.runs, 1, max_review_runs);
  const auto require_positive = [](const char* name, std::optional<double> value) {
    if (value && (!std::isfinite(*value) || *value <= 0)) {
      io::fail("{} is {}, but must be positive and finite", name, *value);
    }
  };
  require_positive("deadline", options.goal.deadline_us);
  require_positive("accuracy", options.goal.accuracy);
}

/// Counts the finished `stage`s, which are the rungs of the ladder.
std::vector<BudgetRow> climb_ladder(const Trial& trial, const Goal& goal, std::size_t& stage) {
  std::vector<BudgetRow> rows;
  for (const int iterations : budget_ladder) {
    if (!worth_going_on(rows, goal)) break;
    rows.push_back(trial.row(iterations));
    ++stage;
  }
  const std::optional<int> own = trial.settings().iterations;
  const auto place = std::ranges::lower_bound(rows, own, {}, &BudgetRow::iterations);
  if (own && (place == rows.end() || place->iterations != own)) rows.insert(place, trial.row(*own));
  return rows;
}

Recommendation without_binding_steps(const Trial& trial, const Review& review) {
  if (trial.plan()->m == 0) {
    const double time_us = review.exact.worst_time_us;
    if (review.goal.deadline_us && time_us > *review.goal.deadline_us) {
      return {.text =
                  fmt::format("A step takes {} without any iteration, which misses the deadline.",
                              report::format_time(time_us))};
    }
    return {.meets_goal = true, .text = "Without limits there are no iterations, so no budget."};
  }
  if (trial.exact().steps == 0) return {.text = "Every run diverges, so no budget can be judged."};
  return {.text =
              "No limit binds in a solved step of these runs, so no budget can be judged. "
              "Draw larger disturbances in the [campaign] table."};
}

}  // namespace

bool Review::passed() const noexcept {
  return recommendation.meets_goal &&
         std::ranges::count(findings, Level::warning, &Finding::level) == 0;
}

Review review(const Specification& spec, const ReviewOptions& options) {
  check_review_options(options);
  Review result{.goal = options.goal, .seed = options.seed, .runs = options.runs};
  if (!result.goal.deadline_us && !result.goal.accuracy) result.goal.accuracy = default_accuracy;

  std::size_t stage = 0;
  const Progress progress = [&](double) {
    if (options.progress) options.progress(static_cast<double>(stage) / (budget_ladder.size() + 2));
  };
  const auto blueprint = shared_blueprint(spec.design);
  Specification drawn = spec;
  const int factor =
      enlarge(drawn, options.seed, blueprint,
              {.settings = {.backend = Backend::cpu}, .count = options.runs, .progress = progress});
  const Draws draws(drawn, options.seed);
  const Trial trial(draws, blueprint, options.settings, options.runs, progress);
  result.settings = trial.settings();
  result.steps = draws.steps();
  result.sample_time = blueprint->design.model.sample_time;
  result.binding_steps = trial.exact().binding;
  result.exact = trial.exact_row();
  ++stage;

  const LinearLoop loop = linear_loop(*blueprint, draws.testbed());
  result.poles = loop.poles;
  const Evidence evidence{spec, *blueprint, trial.plan(), loop, trial.exact()};
  for (const Findings& part : {check_conditioning(evidence), check_poles(evidence),
                               check_offset(evidence), check_conflicts(evidence),
                               check_rounding(evidence, result.settings.precision,
                                              result.goal.accuracy.value_or(default_accuracy))}) {
    result.findings.insert(result.findings.end(), part.begin(), part.end());
  }
  ++stage;

  if (result.binding_steps == 0) {
    result.recommendation = without_binding_steps(trial, result);
    return result;
  }
  result.budgets = climb_ladder(trial, result.goal, stage);
  result.recommendation = recommend(result.budgets, result.exact, result.goal);
  std::string& text = result.recommendation.text;
  if (factor > 1)
    text +=
        fmt::format(" To make limits bind, the draws are {} times those of a campaign.", factor);
  if (result.binding_steps < few_binding_steps)
    text += " Few steps have a limit that binds, so confirm this with more runs or larger draws.";
  return result;
}

}  // namespace dfgm::design
