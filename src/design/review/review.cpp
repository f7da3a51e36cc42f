#include "design/review/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/review/checks.hpp"
#include "design/review/enlarge.hpp"
#include "dfgm/error.hpp"
#include "report/numbers.hpp"

namespace dfgm::design {
namespace {

/// Each run's times are kept.
constexpr std::size_t max_review_runs = 100'000;
constexpr std::size_t few_binding_steps = 20;

void check_review_options(const ReviewOptions& options) {
  if (options.runs < 1 || options.runs > max_review_runs) {
    throw Error(fmt::format("runs is {}, but must be from 1 to {}", options.runs, max_review_runs));
  }
  const auto require_positive = [](const char* name, std::optional<double> value) {
    if (value && (!std::isfinite(*value) || *value <= 0)) {
      throw Error(fmt::format("{} is {}, but must be positive and finite", name, *value));
    }
  };
  require_positive("deadline", options.goal.deadline_us);
  require_positive("accuracy", options.goal.accuracy);
}

Findings run_checks(const Evidence& evidence, Precision precision, double accuracy) {
  Findings all;
  for (const Findings& part :
       {check_conditioning(evidence), check_poles(evidence), check_offset(evidence),
        check_conflicts(evidence), check_rounding(evidence, precision, accuracy)}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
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
                              report::format_duration(time_us))};
    }
    return {.meets_goal = true, .text = "Without limits there are no iterations, so no budget."};
  }
  if (trial.exact().steps == 0) return {.text = "Every run diverges, so no budget can be judged."};
  return {.text =
              "No limit binds in a solved step of these runs, so no budget can be judged. "
              "Draw larger disturbances in the [campaign] table."};
}

std::string caveats(const Review& review, int enlargement) {
  std::string text;
  if (enlargement > 1) {
    text += fmt::format(" To make limits bind, the draws are {} times those of a campaign.",
                        enlargement);
  }
  if (review.binding_steps < few_binding_steps) {
    text += " Few steps have a limit that binds, so confirm this with more runs or larger draws.";
  }
  return text;
}

}  // namespace

bool Review::passed() const noexcept {
  return recommendation.meets_goal &&
         std::ranges::count(findings, Level::warning, &Finding::level) == 0;
}

Review review(const Subject& subject, const ReviewOptions& options) {
  check_review_options(options);
  Review result{.goal = options.goal, .seed = options.seed, .runs = options.runs};
  if (!result.goal.deadline_us && !result.goal.accuracy) result.goal.accuracy = default_accuracy;

  std::size_t stage = 0;
  const Progress progress = [&](double) {
    if (options.progress) options.progress(static_cast<double>(stage) / (budget_ladder.size() + 2));
  };
  const auto blueprint =
      std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(subject.design));
  const Enlarged drawn = enlarged(
      subject, options.seed, blueprint,
      {.settings = {.backend = Backend::cpu}, .count = options.runs, .progress = progress});
  const Draws draws(drawn.subject, options.seed);
  const Trial trial(draws, blueprint, options.settings, options.runs, progress);
  result.settings = trial.settings();
  result.steps = draws.steps();
  result.sample_time = blueprint->design.model.sample_time;
  result.binding_steps = trial.exact().binding;
  result.exact = trial.exact_row();
  ++stage;

  const LinearLoop loop = linear_loop(*blueprint, *trial.plan(), draws.testbed());
  result.poles = loop.poles;
  result.findings =
      run_checks({subject, *blueprint, trial.plan(), loop, trial.exact()},
                 result.settings.precision, result.goal.accuracy.value_or(default_accuracy));
  ++stage;

  if (result.binding_steps == 0) {
    result.recommendation = without_binding_steps(trial, result);
  } else {
    result.budgets = climb_ladder(trial, result.goal, stage);
    result.recommendation = recommend(result.budgets, result.exact, result.goal);
    result.recommendation.text += caveats(result, drawn.factor);
  }
  return result;
}

}  // namespace dfgm::design
