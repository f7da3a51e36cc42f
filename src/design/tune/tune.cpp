#include "design/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/tune/evaluator.hpp"
#include "design/tune/factors.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t most_counted = 10'000'000;

void check_priority(std::string_view name, double value) {
  if (value >= 0 && value <= 1e12) return;
  io::fail("{} is {}, but must be from 0 to 1e12", name, value);
}

void check_options(const TuneOptions& options) {
  io::require_between("evaluations", options.evaluations, 1, most_counted);
  io::require_between("runs", options.runs, 1, most_counted);
  io::require_between("unseen", options.unseen, 8, most_counted);
  check_priority("effort", options.priorities.effort);
  check_priority("violation", options.priorities.violation);
  if (!(options.range > 0 && options.range <= 12)) {
    io::fail("range is {}, but must be above 0 and at most 12 decades", options.range);
  }
  require_choice("method", options.method, search::methods());
}

/// Spends the budget, and notes each candidate in the report. Once a stable controller is at hand,
/// an unstable one fails; poles are costly, so only a would-be best is checked.
search::Trial run_search(const Factors& factors, Evaluator& evaluator,
                         const std::function<Progress(std::size_t runs)>& stage,
                         TuneReport& report) {
  const TuneOptions& options = report.options;
  double least = HUGE_VAL;
  bool has_stable = report.stable;
  const auto objective = [&](const std::vector<Vector>& points) {
    const auto candidate = [&](std::size_t i) { return factors.design_at(points[i]); };
    const Progress progress = stage(points.size() * options.runs);
    Vector objectives;
    for (const Runs& runs : evaluator.seen_by_each(points.size(), candidate, progress)) {
      const Score score = score_of(runs, options.priorities);
      report.history.push_back(runs.empty() || score.diverged > 0 ? HUGE_VAL : score.score);
      objectives.push_back(
          runs.empty() ? HUGE_VAL : objective_of(runs, options.priorities, evaluator.steps()));
      if (!(objectives.back() < least)) continue;
      const bool stable = evaluator.is_stable(candidate(objectives.size() - 1));
      if (stable || !has_stable) {
        has_stable = stable;
        least = objectives.back();
        report.seen_after = score;
      } else {
        objectives.back() = report.history.back() = HUGE_VAL;
      }
    }
    return objectives;
  };
  return search::minimise(options.method, factors.list().size(), options.evaluations, options.seed,
                          objective);
}

}  // namespace

TuneReport tune(const Specification& spec, const TuneOptions& options) {
  check_options(options);
  TuneReport report{.options = options, .spec = spec};
  // A network gives the multipliers of one set of weights, so it would favour those.
  Design start = spec.design;
  start.learned_start = {};
  const Factors factors(start, options.search, options.range);
  Evaluator evaluator(spec, options);
  // The parts of the work share the caller's progress by their closed loops.
  const auto total =
      static_cast<double>((options.evaluations + 1) * options.runs + 2 * options.unseen);
  double done = 0;
  const auto stage = [&](std::size_t runs) {
    const double from = std::exchange(done, done + static_cast<double>(runs));
    return part_of(options.progress, from / total, done / total);
  };

  const Runs before = evaluator.run(start, RunSet::unseen, stage(options.unseen));
  report.runs_differ =
      std::ranges::count(before, before.front()) < std::ssize(before) || before.front().diverged;
  report.seen_before = report.seen_after =
      score_of(evaluator.run(start, RunSet::seen, stage(options.runs)), options.priorities);
  report.stable = evaluator.is_stable(start);
  const auto [point, score] = run_search(factors, evaluator, stage, report);

  const bool found = score < search::failed;
  const Design best = found ? factors.design_at(point) : start;
  const Runs after = evaluator.run(best, RunSet::unseen, stage(options.unseen));
  for (std::size_t k = 0; k < point.size(); ++k) {
    const Factor& factor = factors.list()[k];
    report.weights.push_back({factor.label, factor.given,
                              found ? factors.value(k, point[k]) : factor.given,
                              std::abs(point[k] - 0.5) > 0.48});
  }
  report.before = score_of(before, options.priorities);
  report.after = score_of(after, options.priorities);
  report.gain = gain_of(before, after, options.priorities);
  report.run_before = evaluator.first_run(start);
  report.run_after = evaluator.first_run(best);
  if (report.gain.holds) {
    report.dropped_learned_start = !spec.design.learned_start.layers.empty();
    report.spec.design = best;
    report.stable = evaluator.is_stable(best);
  }
  if (options.progress) options.progress(1);
  report.options.progress = {};
  return report;
}

}  // namespace dfgm::design
