#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "design/campaign/statistics.hpp"

namespace dfgm::design {
namespace {

using report::Content;

/// A run that diverged is above every value.
report::Series exceedance(const Shard& all, const std::function<double(const RunSummary&)>& measure,
                          const char* name, const char* style) {
  Vector values;
  for (const RunSummary& run : all.runs) {
    if (!run.diverged) values.push_back(measure(run));
  }
  return report::exceedance(std::move(values), all.runs.size(), name, style);
}

Content violations_in_time(const Envelopes& envelopes, double sample_time) {
  Vector shares;
  for (std::size_t k = 0; k < envelopes.alive.size(); ++k) {
    shares.push_back(100 * static_cast<double>(envelopes.violating[k]) /
                     static_cast<double>(std::max<std::int64_t>(1, envelopes.alive[k])));
  }
  return report::line_chart({.title = "Runs past a limit, by time",
                             .unit = "%",
                             .sample_time = sample_time,
                             .stairs = true,
                             .lines = {{shares, "", "c3"}},
                             .height = 340});
}

Content risk_charts(const Design& design, const Shard& all) {
  Content figures =
      report::draw({.title = "Runs above a cost",
                    .unit = "%",
                    .x_label = "mean cost of a step",
                    .log_x = true,
                    .log_y = true,
                    .series = {exceedance(all, &RunSummary::tracking, "tracking", "c0"),
                               exceedance(all, &RunSummary::effort, "effort", "c2")}});
  if (std::ranges::none_of(all.runs, &RunSummary::violating_steps))
    return report::roomy_grid(figures);
  const auto violation = [](const RunSummary& run) {
    return run.violating_steps > 0 ? 100 * run.violation : 0;
  };
  figures += report::draw({.title = "Runs above a violation",
                           .unit = "%",
                           .x_label = "% of the limit's size",
                           .log_y = true,
                           .series = {exceedance(all, violation, "", "c3")}});
  return report::grid(figures + violations_in_time(all.envelopes, design.model.sample_time));
}

}  // namespace

report::Page campaign_page(std::string_view name, const Campaign& campaign, const Shard& all,
                           const Statistics& statistics) {
  const std::size_t number =
      statistics.figures.value(report::Json::json_pointer("/worst_runs/0"), std::size_t{0});
  const report::Run worst = campaign.replay(number, on_the_host(campaign.settings()));
  const auto add_envelope = [&](report::LineChart& chart, Matrix sim::Trace::*signals,
                                std::size_t i) {
    const Band& band = signals == &sim::Trace::y ? statistics.y : statistics.u;
    chart.lines.front().name = fmt::format("run {}", number);
    chart.lines.push_back({column_of(band.mean, i), "mean", "c2 thin"});
    chart.least = column_of(band.min, i);
    chart.most = column_of(band.max, i);
  };
  Content body = campaign_summary(campaign, all, statistics) + report::heading("Risk");
  body += report::caption(
      "Tracking and effort are the outputs' and the inputs' parts of the cost, as means over a "
      "run. Its violation is the furthest that it goes past a limit, as a share of the limit's "
      "size. The rates hold for the sizes that were drawn, which are the keys of [campaign].");
  body += risk_charts(worst.design(), all) + report::heading("Envelopes");
  body +=
      report::caption(fmt::format("The bands hold all runs, each until it diverges. The lines show "
                                  "run {} as the CPU replays it.",
                                  number));
  body +=
      report::signal_charts(worst, add_envelope) + report::heading(fmt::format("Run {}", number));
  return {fmt::format("Campaign of {}", name),
          body + report::active_limits(worst) + report::troubled_steps(worst)};
}

report::Page replay_page(const Campaign& campaign, std::size_t number, const report::Run& run) {
  return report::run_page(fmt::format("Run {} of seed {}", number, campaign.draws().seed()), run,
                          campaign_field(campaign, fmt::format("run {},", number)));
}

}  // namespace dfgm::design
