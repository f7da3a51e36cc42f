#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/tune/tune.hpp"
#include "report/json.hpp"

namespace dfgm::design {
namespace {

/// With as many digits as it takes not to round a gain up to 100 %.
std::string percent(double share) {
  if (share > 0.9995 && share < 1) return fmt::format("{:.5g} %", std::min(100 * share, 99.999));
  return fmt::format("{:.1f} %", 100 * share);
}

std::string figure_text(double value) {
  return std::isnan(value) ? "none" : fmt::format("{:.4g}", value);
}

std::string describe_gain(const TuneReport& report) {
  const Gain& gain = report.gain;
  std::string text;
  if (report.before.diverged + report.after.diverged > 0) {
    text = fmt::format("{} diverged before and {} after", report.before.diverged,
                       report.after.diverged);
    if (std::isnan(gain.value)) return text;
    text += "; in the others ";
  }
  const bool fell = gain.value >= 0;
  return text + fmt::format("the score {} by {} (95 % confidence: {} to {})",
                            fell ? "fell" : "rose", percent(std::abs(gain.value)),
                            percent(fell ? gain.low : -gain.high),
                            percent(fell ? gain.high : -gain.low));
}

void note_trade_offs(const TuneReport& report, std::vector<std::string>& list) {
  const Score& before = report.before;
  const Score& after = report.after;
  if (before.diverged > 0) return;  // the means are then of different runs
  if (after.tracking > 1.1 * before.tracking) {
    list.push_back(fmt::format(
        "Tracking is {:.3g} times worse. If it matters more, lower --effort or --violation.",
        after.tracking / before.tracking));
  }
  if (before.effort > 0 && after.effort > 2 * before.effort) {
    list.push_back(fmt::format("Effort is {:.3g} times higher. If it matters more, raise --effort.",
                               after.effort / before.effort));
  }
  if (after.violation > 2 * before.violation + violation_tolerance) {
    list.emplace_back("Limits are violated more. If they matter more, raise --violation.");
  }
}

using report::Json;

Json score_json(const Score& score) {
  return {{"score", score.score},       {"tracking", score.tracking},
          {"effort", score.effort},     {"violation", score.violation},
          {"troubled", score.troubled}, {"diverged", score.diverged}};
}

}  // namespace

std::string verdict(const TuneReport& report) {
  const std::string evidence =
      fmt::format("on {} {} runs, {}.", report.options.unseen,
                  report.runs_differ ? "unseen" : "identical", describe_gain(report));
  return report.gain.holds
             ? "Better: " + evidence
             : "No gain, so the given weights stay. With the best candidate, " + evidence;
}

std::vector<std::string> notes(const TuneReport& report) {
  std::vector<std::string> list;
  if (!report.runs_differ) {
    list.emplace_back(
        "Every run is the same, so none is unseen. Let the [campaign] table vary something.");
  }
  if (report.after.diverged > 0) {
    list.emplace_back("Some runs diverge even with the best candidate; dfgm campaign shows them.");
  }
  if (!report.stable) {
    list.emplace_back("The loop is unstable while no limit binds; dfgm review shows the pole.");
  }
  if (!report.gain.holds) {
    if (report.seen_after.score < 0.95 * report.seen_before.score) {
      list.emplace_back("The candidate was better on the runs it was tuned on. Raise --runs.");
    }
    return list;
  }
  note_trade_offs(report, list);
  for (const WeightChange& weight : report.weights) {
    if (!weight.at_edge) continue;
    list.push_back(
        fmt::format("'{}' ended at the edge of its range. Tuning the result again may gain more.",
                    weight.label));
  }
  if (report.dropped_learned_start) {
    list.emplace_back(
        "The learned start was for the old weights, and is left out. Learn it again.");
  }
  return list;
}

std::string describe_search(const TuneReport& report) {
  const TuneOptions& options = report.options;
  const std::optional<int> budget = options.settings.iterations;
  return fmt::format("{}, {} × {} runs, seed {}, {} in {}", options.method, options.evaluations,
                     options.runs, options.seed,
                     budget ? fmt::format("K = {}", *budget) : "solved exactly",
                     to_string(options.settings.precision));
}

std::string describe_score(const Priorities& priorities) {
  const std::string cost = priorities.yardstick
                               ? fmt::format("(tracking + {:g} × effort)", priorities.effort)
                               : fmt::format("tracking × (1 + {:g} × effort)", priorities.effort);
  return fmt::format("{} × (1 + {:g} × (violation + troubled)){}", cost, priorities.violation,
                     priorities.yardstick ? ", by the yardstick's weights" : "");
}

report::Table weight_table(const TuneReport& report) {
  report::Table table{{"weight", "given", report.gain.holds ? "tuned" : "candidate"}};
  for (const WeightChange& weight : report.weights) {
    table.push_back({weight.label, figure_text(weight.before), figure_text(weight.after)});
  }
  return table;
}

report::Table score_table(const TuneReport& report) {
  report::Table table{{"unseen runs", "given", report.gain.holds ? "tuned" : "candidate"}};
  const auto add = [&](const char* name, double before, double after) {
    table.push_back({name, figure_text(before), figure_text(after)});
  };
  const Score& before = report.before;
  const Score& after = report.after;
  add("score", before.score, after.score);
  add("tracking", before.tracking, after.tracking);
  add("effort", before.effort, after.effort);
  add("violation", before.violation, after.violation);
  add("troubled", before.troubled, after.troubled);
  table.push_back({"diverged", std::to_string(before.diverged), std::to_string(after.diverged)});
  add("score on the seen runs", report.seen_before.score, report.seen_after.score);
  return table;
}

std::string to_json(const TuneReport& report) {
  Json object;
  object["method"] = report.options.method;
  object["improved"] = report.gain.holds;
  object["gain"] = report.gain.value;
  object["gain_interval"] = Vector{report.gain.low, report.gain.high};
  object["before"] = score_json(report.before);
  object["after"] = score_json(report.after);
  for (const WeightChange& weight : report.weights) {
    object["weights"].push_back(
        {{"name", weight.label}, {"before", weight.before}, {"after", weight.after}});
  }
  object["history"] = report.history;
  object["notes"] = notes(report);
  return report::one_line(object);
}

}  // namespace dfgm::design
