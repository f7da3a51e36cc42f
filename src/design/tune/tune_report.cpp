#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/tune/tune.hpp"
#include "report/json.hpp"

namespace dfgm::design {
namespace {

using report::Content, report::format_number, report::Json, report::percent, report::Tone;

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

Json score_json(const Score& score) {
  return {{"score", score.score},       {"tracking", score.tracking},
          {"effort", score.effort},     {"violation", score.violation},
          {"troubled", score.troubled}, {"diverged", score.diverged}};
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

/// Candidates far worse than the given weights would flatten the rest, so they are only counted.
Content search_chart(const TuneReport& report) {
  const double given = report.seen_before.score;
  report::Series dots{"a candidate", "c10 dots"};
  report::Series best{"best so far"};
  const std::size_t stride = 1 + report.history.size() / 2000;
  double least = HUGE_VAL;
  std::size_t hidden = 0;
  for (std::size_t i = 0; i < report.history.size(); ++i) {
    const double score = report.history[i];
    const bool shown = std::isfinite(score) && !(score > 3 * given);
    hidden += shown ? 0 : 1;
    if (shown) least = std::min(least, score);
    if (i % stride != 0) continue;
    if (shown) dots.add(static_cast<double>(i + 1), score);
    if (std::isfinite(least)) best.add(static_cast<double>(i + 1), least);
  }
  return report::draw({.title = "Score on the seen runs; dashed: the given weights",
                       .x_label = "evaluation",
                       .log_y = true,
                       .series = {dots, best},
                       .y_rules = {given},
                       .remark = hidden > 0 ? fmt::format("{} failed or lie above", hidden) : ""});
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

report::Page page_of(std::string_view title, const TuneReport& report) {
  const char* after = report.gain.holds ? "tuned" : "candidate";
  report::Table weights{{"weight", "given", after}};
  for (const WeightChange& weight : report.weights) {
    weights.push_back({weight.label, format_number(weight.before), format_number(weight.after)});
  }
  report::Table scores{{"unseen runs", "given", after}};
  const Json given = score_json(report.before);
  for (const auto& [key, value] : given.items()) {
    scores.push_back({key, format_number(value), format_number(score_json(report.after)[key])});
  }
  scores.push_back({"score on the seen runs", format_number(report.seen_before.score),
                    format_number(report.seen_after.score)});
  const auto add_given = [&](report::LineChart& chart, Matrix sim::Trace::*signals, std::size_t i) {
    chart.lines.front().name = after;
    chart.lines.push_back({column_of(report.run_before.trace.*signals, i), "given", "c7 thin"});
  };

  Content body = report::field("search", describe_search(report)) +
                 report::field("score", describe_score(report.options.priorities));
  body += report::notice(report.gain.holds ? Tone::good : Tone::neutral, verdict(report));
  for (const std::string& note : notes(report)) body += report::notice(Tone::neutral, note);
  body += report::table(weights) + report::table(scores);
  body +=
      report::caption("Lower is better. The figures are means over the runs that did not diverge.");
  body += report::roomy_grid(search_chart(report)) + report::heading("The first unseen run");
  return {fmt::format("Tuning of {}", title),
          body + report::signal_charts(report.run_after, add_given)};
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
