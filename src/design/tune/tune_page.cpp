#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "design/tune/tune.hpp"
#include "mpc/complete.hpp"
#include "report/line_chart.hpp"
#include "report/xy_chart.hpp"

namespace dfgm::design {
namespace {

using report::Html;

void add_point(report::Series& series, std::size_t evaluation, double score) {
  series.x.push_back(static_cast<double>(evaluation));
  series.y.push_back(score);
}

/// Candidates far worse than the given weights would flatten the rest, so they are only counted.
Html search_chart(const TuneReport& report) {
  const double given = report.seen_before.score;
  report::Series dots{.name = "a candidate", .colour = 10, .stroke = report::Stroke::dots};
  report::Series best{.name = "best so far"};
  const std::size_t stride = 1 + report.history.size() / 2000;
  double least = std::numeric_limits<double>::infinity();
  std::size_t hidden = 0;
  for (std::size_t i = 0; i < report.history.size(); ++i) {
    const double score = report.history[i];
    const bool shown = std::isfinite(score) && !(score > 3 * given);
    hidden += shown ? 0 : 1;
    if (shown) least = std::min(least, score);
    if (i % stride != 0) continue;
    if (shown) add_point(dots, i + 1, score);
    if (std::isfinite(least)) add_point(best, i + 1, least);
  }
  return report::xy_chart(
      {.title = "Score on the seen runs; dashed: the given weights",
       .x_label = "evaluation",
       .log_y = true,
       .series = {dots, best},
       .y_rule = given,
       .remark = hidden > 0 ? fmt::format("{} failed or lie above", hidden) : ""});
}

Html comparison_charts(const TuneReport& report, const Design& design, bool outputs) {
  const Signals& signals = outputs ? design.model.outputs : design.model.inputs;
  const Limit& limit = outputs ? design.limits.output : design.limits.input;
  const auto series = outputs ? &sim::Trace::y : &sim::Trace::u;
  Html charts;
  for (std::size_t j = 0; j < signals.names.size(); ++j) {
    const report::Line given{column_of(report.trace_before.*series, j), "given", 1, true};
    const report::Line tuned{column_of(report.trace_after.*series, j),
                             report.gain.holds ? "tuned" : "candidate", 0};
    charts += report::line_chart(
        {.title = signals.names[j],
         .unit = signals.units[j],
         .sample_time = design.model.sample_time,
         .stairs = !outputs,
         .lines = {given, tuned},
         .reference = outputs ? column_of(report.trace_after.reference, j) : Vector{},
         .min = limit.min(0, j),
         .max = limit.max(0, j)});
  }
  return report::grid(charts);
}

}  // namespace

report::Page tune_page(std::string_view title, const TuneReport& report) {
  using report::Tone;
  Html body = report::notice(report.gain.holds ? Tone::good : Tone::neutral, verdict(report));
  for (const std::string& note : notes(report)) body += report::notice(Tone::neutral, note);
  body += report::heading("Weights and scores");
  body += report::paragraph("A run's score is " + describe_score(report.options.priorities) +
                            ". Lower is better. The figures are means over the runs that did not "
                            "diverge.");
  body += report::roomy_grid(report::table(weight_table(report)) +
                             report::table(score_table(report)) + search_chart(report));
  const Design design = mpc::completed(report.spec.design);
  body += report::heading("The first unseen run");
  body += report::subheading("Outputs") + comparison_charts(report, design, true);
  body += report::subheading("Inputs") + comparison_charts(report, design, false);
  return {fmt::format("Tuning of {}", title), describe_search(report), body};
}

}  // namespace dfgm::design
