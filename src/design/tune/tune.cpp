#include "design/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "design/tune/evaluator.hpp"
#include "design/tune/factors.hpp"
#include "design/tune/search.hpp"
#include "io/errors.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t most_counted = 10'000'000;

void check_priority(std::string_view name, double value) {
  if (value >= 0 && value <= 1e12) return;
  io::fail("{} is {}, but must be from 0 to 1e12", name, value);
}

TuneOptions checked(TuneOptions options) {
  io::require_between("evaluations", options.evaluations, 1, most_counted);
  io::require_between("runs", options.runs, 1, most_counted);
  io::require_between("unseen", options.unseen, 8, most_counted);
  check_priority("effort", options.priorities.effort);
  check_priority("violation", options.priorities.violation);
  if (!(options.range > 0 && options.range <= 12)) {
    io::fail("range is {}, but must be above 0 and at most 12 decades", options.range);
  }
  if (options.method.empty()) options.method = search::method_names().front();
  return options;
}

/// Divides the caller's progress among the parts of the work, by their closed loops.
class Stages {
 public:
  Stages(const TuneOptions& options, const Progress& progress)
      : progress_(progress),
        total_(static_cast<double>((options.evaluations + 1) * options.runs + 2 * options.unseen)) {
  }

  Progress next(std::size_t runs) {
    const auto start = static_cast<double>(done_);
    done_ += runs;
    return part_of(progress_, start / total_, static_cast<double>(done_) / total_);
  }

 private:
  const Progress& progress_;
  double total_;
  std::size_t done_ = 0;
};

/// Spends the budget, and notes each candidate in the report. Once a stable controller is at hand,
/// an unstable one fails; poles are costly, so only a would-be best is checked.
void run_search(search::Search& search, const Factors& factors, Evaluator& evaluator,
                Stages& stages, TuneReport& report) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const TuneOptions& options = report.options;
  double least = infinity;
  bool has_stable = report.stable;
  while (!search.ask().empty()) {
    const std::vector<Vector>& points = search.ask();
    const auto candidate = [&](std::size_t i) { return factors.design_at(points[i]); };
    const Progress progress = stages.next(points.size() * options.runs);
    Vector objectives;
    for (const Runs& runs : evaluator.seen_by_each(points.size(), candidate, progress)) {
      const Score score = score_of(runs, options.priorities);
      report.history.push_back(runs.empty() || score.diverged > 0 ? infinity : score.score);
      objectives.push_back(
          runs.empty() ? infinity : objective_of(runs, options.priorities, evaluator.steps()));
      if (!(objectives.back() < least)) continue;
      const bool stable = evaluator.is_stable(candidate(objectives.size() - 1));
      if (stable || !has_stable) {
        has_stable = stable;
        least = objectives.back();
        report.seen_after = score;
      } else {
        objectives.back() = report.history.back() = infinity;
      }
    }
    search.tell(objectives);
  }
}

std::vector<WeightChange> changes_at(const Factors& factors, const Vector& point, bool found) {
  std::vector<WeightChange> changes;
  for (std::size_t k = 0; k < point.size(); ++k) {
    const Factor& factor = factors.list()[k];
    changes.push_back({factor.label, factor.given,
                       found ? factors.value(k, point[k]) : factor.given,
                       std::abs(point[k] - 0.5) > 0.48});
  }
  return changes;
}

}  // namespace

TuneReport tune(const Specification& spec, const TuneOptions& options, const Progress& progress) {
  TuneReport report{.options = checked(options), .spec = spec};
  // A network gives the multipliers of one set of weights, so it would favour those.
  Design start = spec.design;
  start.learned_start = {};
  const Factors factors(start, options.search, options.range);
  search::Search search(report.options.method, factors.list().size(), options.evaluations,
                        options.seed);
  Evaluator evaluator(spec, options);
  Stages stages(options, progress);

  const Runs before = evaluator.unseen(start, stages.next(options.unseen));
  report.runs_differ =
      std::ranges::count(before, before.front()) < std::ssize(before) || before.front().diverged;
  report.seen_before = report.seen_after =
      score_of(evaluator.seen(start, stages.next(options.runs)), options.priorities);
  report.stable = evaluator.is_stable(start);
  run_search(search, factors, evaluator, stages, report);

  const bool found = search.best().score < search::failed;
  const Design best = found ? factors.design_at(search.best().x) : start;
  const Runs after = evaluator.unseen(best, stages.next(options.unseen));
  report.weights = changes_at(factors, search.best().x, found);
  report.before = score_of(before, options.priorities);
  report.after = score_of(after, options.priorities);
  report.gain = gain_of(before, after, options.priorities);
  report.trace_before = evaluator.trace(start);
  report.trace_after = evaluator.trace(best);
  if (report.gain.holds) {
    report.dropped_learned_start = !spec.design.learned_start.layers.empty();
    report.spec.design = best;
    report.stable = evaluator.is_stable(best);
  }
  if (progress) progress(1);
  return report;
}

}  // namespace dfgm::design
