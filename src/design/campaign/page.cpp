
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "design/campaign/tables.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "report/line_chart.hpp"
#include "report/report.hpp"
#include "report/xy_chart.hpp"

namespace dfgm::design {
namespace {

using report::Html;

constexpr std::size_t few_envelopes = 6;
constexpr std::size_t worst_run_colour = 1;

Html titled_table(report::Table rows) {
  for (std::string& cell : rows.front()) {
    if (cell != "p99") cell[0] = static_cast<char>(std::toupper(cell[0]));
  }
  return report::table(rows);
}

Html campaign_verdict(const Statistics& statistics, std::size_t runs) {
  const sim::Assessment& assessment = statistics.verdict.assessment;
  Html notices = report::banner(assessment);
  if (statistics.troubled.count > 0) {
    const Html trouble = report::notice(
        report::Tone::bad,
        fmt::format(
            "{} of {} runs had a step that was not solved, fell back or gave up a rate limit.",
            statistics.troubled.count, runs));
    notices = assessment.verdict == sim::Verdict::ok
                  ? trouble + report::paragraph(assessment.reason)
                  : notices + trouble;
  } else if (assessment.verdict == sim::Verdict::ok) {
    notices += report::paragraph(
        fmt::format("No run violated a limit, diverged or had a troubled step. With 95 % "
                    "confidence, fewer than {} of runs drawn like these do.",
                    percent(statistics.violated.high)));
  }
  for (const std::string& name : statistics.unwatched) {
    notices += report::notice(report::Tone::neutral, "The limit on " + name + " is not watched.");
  }
  return notices;
}

Html campaign_tiles(const Statistics& statistics, const Shard& all) {
  const bool all_diverged = statistics.diverged.count == all.runs.size();
  return report::tiles({{std::to_string(all.runs.size()),
                         fmt::format("runs of {} steps", all.envelopes.alive.size())},
                        {percent(statistics.violated.rate), "of runs violate a limit"},
                        {all_diverged ? "–" : percent(statistics.violation.most),
                         "worst violation, of a limit's size"},
                        {percent(statistics.unstable.rate), "of runs are unstable"},
                        {percent(statistics.diverged.rate), "of runs diverge"},
                        {percent(statistics.binding_share), "of steps are at a limit"}});
}

Html envelope_charts(const Design& design, std::size_t group, const Band& band,
                     const Matrix& worst) {
  const Model& model = design.model;
  const Signals& signals = group == mpc::output_group ? model.outputs : model.inputs;
  const Limit& limit = mpc::limit_of(design.limits, group);
  Html figures;
  for (std::size_t i = 0; i < signals.names.size(); ++i) {
    figures += report::line_chart(
        {.title = signals.names[i],
         .unit = signals.units[i],
         .sample_time = model.sample_time,
         .stairs = group == mpc::input_group,
         .lines = {{.values = column_of(worst, i), .colour = worst_run_colour, .thin = true},
                   {.values = column_of(band.mean, i)}},
         .least = column_of(band.min, i),
         .most = column_of(band.max, i),
         .min = mpc::lower_bound(limit, 0, i),
         .max = mpc::upper_bound(limit, 0, i)});
  }
  return figures;
}

Html envelopes_section(const Design& design, const Statistics& statistics, const sim::Trace& worst,
                       std::size_t number) {
  const Html outputs = envelope_charts(design, mpc::output_group, statistics.y, worst.y);
  const Html inputs = envelope_charts(design, mpc::input_group, statistics.u, worst.u);
  Html section = report::heading("Envelopes");
  if (statistics.diverged.count > 0)
    section += report::paragraph("A run counts until it diverges.");
  section +=
      report::legend({{"all runs", "faint"},
                      {"mean", report::colour_class(0)},
                      {fmt::format("run {}", number), report::colour_class(worst_run_colour)},
                      {"limit", "limit"}});
  if (worst.y.cols() + worst.u.cols() <= few_envelopes) {
    return section + report::roomy_grid(outputs + inputs);
  }
  return section + report::subheading("Outputs") + report::grid(outputs) +
         report::subheading("Inputs") + report::grid(inputs);
}

/// A run that diverged is above every value.
report::Series exceedance(const Shard& all, const std::function<double(const RunSummary&)>& measure,
                          std::string name, std::size_t colour) {
  Vector values;
  for (const RunSummary& run : all.runs) {
    if (!run.diverged) values.push_back(measure(run));
  }
  return report::exceedance(std::move(values), all.runs.size(), std::move(name), colour);
}

Html violations_in_time(const Envelopes& envelopes, double sample_time) {
  Vector shares;
  for (std::size_t k = 0; k < envelopes.alive.size(); ++k) {
    shares.push_back(100 * static_cast<double>(envelopes.violating[k]) /
                     static_cast<double>(std::max<std::int64_t>(1, envelopes.alive[k])));
  }
  return report::line_chart({.title = "Runs past a limit, by time",
                             .unit = "%",
                             .sample_time = sample_time,
                             .stairs = true,
                             .lines = {{.values = shares, .colour = 3}},
                             .height = 340});
}

Html risk_charts(const Design& design, const Shard& all, const Statistics& statistics) {
  Html figures = report::xy_chart({.title = "Runs above a cost",
                                   .unit = "%",
                                   .x_label = "mean cost of a step",
                                   .log_x = true,
                                   .log_y = true,
                                   .series = {exceedance(all, &RunSummary::tracking, "tracking", 0),
                                              exceedance(all, &RunSummary::effort, "effort", 2)}});
  if (statistics.violated.count == 0) return report::roomy_grid(figures);
  const auto violation = [](const RunSummary& run) {
    return run.violating_steps > 0 ? 100 * run.violation : 0;
  };
  figures += report::xy_chart({.title = "Runs above a violation",
                               .unit = "%",
                               .x_label = "% of the limit's size",
                               .log_y = true,
                               .series = {exceedance(all, violation, "", 3)}});
  return report::grid(figures + violations_in_time(all.envelopes, design.model.sample_time));
}

std::string title_for(std::string_view kind, std::string_view name) {
  return name.empty() ? std::string(kind) : fmt::format("{}: {}", kind, name);
}

}  // namespace

report::Page campaign_page(std::string_view name, const Campaign& campaign, const Shard& all,
                           const Statistics& statistics) {
  const Draws& draws = campaign.draws();
  const std::size_t number = statistics.worst_runs.empty() ? 0 : statistics.worst_runs.front();
  mpc::Core controller(campaign.blueprint(), on_the_host(campaign.settings()));
  const sim::Trace trace = replay(draws, number, controller);
  const report::Run worst{*campaign.blueprint(), campaign.settings(), trace, draws.initial_input()};

  Html body = campaign_verdict(statistics, all.runs.size()) + campaign_tiles(statistics, all);
  body += report::heading("Risk") + titled_table(rates_table(statistics));
  if (statistics.violated.count > 0) body += titled_table(limits_table(statistics));
  body += titled_table(measures_table(statistics));
  body += report::paragraph(
      "Tracking and effort are the outputs' and the inputs' parts of the cost, as means over a "
      "run. Its violation is the furthest that it goes past a limit, as a share of the limit's "
      "size.");
  body += risk_charts(draws.design(), all, statistics);
  body += envelopes_section(draws.design(), statistics, trace, number);
  if (names_a_device(campaign.settings())) {
    body += report::paragraph(fmt::format(
        "Run {} is drawn as the CPU replays it, which rounds differently from the device.",
        number));
  }
  body += report::heading("Worst runs");
  body += report::paragraph(fmt::format(
      "To see one alone, repeat the command with --replay {}, or call replay({}) in Python.",
      number, number));
  body += titled_table(runs_table(all, statistics.worst_runs));
  body += report::folded(fmt::format("Run {}", number), "with its references and active limits",
                         report::troubled_steps(worst) + report::signal_charts(worst) +
                             report::subheading("Active limits") + report::active_limits(worst));
  body += report::heading("What was drawn");
  body += report::paragraph("The keys of the [campaign] table. The rates hold for these draws.");
  body += titled_table(variation_table(draws.variation()));
  return {title_for("Campaign", name),
          fmt::format("{} · Seed: {}", report::describe_run(worst), draws.seed()), body};
}

report::Page replay_page(std::string_view name, const Campaign& campaign, std::size_t run,
                         const sim::Trace& trace, const sim::Assessment& assessment) {
  const Draws& draws = campaign.draws();
  return report::run_page(
      title_for(fmt::format("Run {} of seed {}", run, draws.seed()), name),
      {*campaign.blueprint(), campaign.settings(), trace, draws.initial_input()}, assessment);
}

}  // namespace dfgm::design
