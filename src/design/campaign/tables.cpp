#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "design/campaign/statistics.hpp"
#include "design/loops/watched.hpp"

namespace dfgm::design {
namespace {

using report::Content, report::format_number, report::Json, report::percent;

constexpr std::size_t most_sizes_listed = 6;

std::vector<std::string> rate_row(std::string name, const Json& rate) {
  return {std::move(name), rate["count"].dump(), percent(rate["rate"]),
          percent(rate["low"]) + " to " + percent(rate["high"])};
}

std::string sizes_in_words(const Vector& sizes) {
  const auto [least, most] = std::ranges::minmax(sizes);
  if (least == most) return format_number(most);
  if (sizes.size() > most_sizes_listed) return format_number(least) + " to " + format_number(most);
  return fmt::format("[{:.4g}]", fmt::join(sizes, ", "));
}

template <class List, class Member>
io::OutputArray column_array(std::string name, const Shard& all, Member RunSummary::*member) {
  List values(all.runs.size());
  std::ranges::transform(all.runs, values.begin(), member);
  return {std::move(name), {all.runs.size()}, std::move(values)};
}

Content limits_table(const Draws& draws, const Json& limits) {
  report::Table rows{{"violated limit", "runs", "rate", "95 % interval", "worst excess"}};
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (limits[i]["violated"]["count"] == 0) continue;
    const std::string unit = unit_of(draws.design().model, draws.limits()[i]);
    rows.push_back(rate_row(limits[i]["name"], limits[i]["violated"]));
    rows.back().push_back(format_number(limits[i]["worst"]) + (unit.empty() ? "" : " " + unit));
  }
  return report::table(rows);
}

Content measures_table(const Json& figures) {
  const char* title = figures["diverged"]["count"] > 0 ? "of the runs that held" : "of a run";
  report::Table rows{{title, "mean", "median", "p99", "worst"}};
  for (const std::string key : {"tracking", "effort", "violation"}) {
    rows.push_back({key});
    for (const double value : figures[key])
      rows.back().push_back(key == "violation" ? percent(value) : format_number(value));
  }
  return report::table(rows);
}

Content variation_table(const sim::Variation& variation) {
  report::Table rows{{"drawn", "size"}};
  if (variation.amplitude > 0) rows.push_back({"amplitude", format_number(variation.amplitude)});
  sim::for_each_field(variation, [&]<class Value>(const char* key, const Value& sizes, auto...) {
    if constexpr (std::is_same_v<Value, Vector>) {
      if (any_nonzero(sizes)) rows.push_back({key, sizes_in_words(sizes)});
    }
  });
  if (rows.size() == 1) rows.push_back({"nothing: every run is the same", ""});
  return report::table(rows);
}

}  // namespace

Content runs_table(const Shard& all, const std::vector<std::size_t>& numbers) {
  report::Table rows{
      {"run", "tracking", "effort", "violation", "violating steps", "troubled steps", "diverged"}};
  for (const std::size_t number : numbers) {
    const RunSummary& run = all.runs[number - all.first];
    rows.push_back({std::to_string(number), format_number(run.tracking), format_number(run.effort),
                    percent(run.violation), std::to_string(run.violating_steps),
                    std::to_string(run.troubled_steps),
                    run.diverged ? fmt::format("at step {}", run.steps) : "no"});
  }
  return report::table(rows);
}

Content campaign_field(const Campaign& campaign, std::string_view runs) {
  const Draws& draws = campaign.draws();
  return report::field("campaign", fmt::format("{} of {} of {:g} s, seed {}", runs,
                                               report::counted(draws.steps(), "step"),
                                               draws.design().model.sample_time, draws.seed()));
}

Content campaign_summary(const Campaign& campaign, const Shard& all, const Statistics& statistics) {
  using report::field;
  const Json& figures = statistics.figures;
  const std::vector<std::string> unwatched = figures["unwatched"];
  const std::vector<std::size_t> worst_runs = figures["worst_runs"];
  Content summary =
      report::banner(statistics.verdict.assessment, figures["troubled"]["count"] > 0) +
      report::controller_field(*campaign.blueprint()) +
      campaign_field(campaign, report::counted(all.runs.size(), "run")) +
      field("solver", all.identity.solver) +
      field("limits", fmt::format("bind in {} of steps", percent(figures["binding_share"])));
  if (!unwatched.empty())
    summary += field("not watched", fmt::to_string(fmt::join(unwatched, ", ")));
  summary += variation_table(campaign.draws().variation());
  summary += report::table(report::Table{{"runs that", "count", "rate", "95 % interval"},
                                         rate_row("violate a limit", figures["violated"]),
                                         rate_row("are unstable", figures["unstable"]),
                                         rate_row("diverge", figures["diverged"]),
                                         rate_row("have a troubled step", figures["troubled"])});
  summary += limits_table(campaign.draws(), figures["limits"]) + measures_table(figures) +
             runs_table(all, worst_runs);
  if (worst_runs.empty()) return summary;
  return summary +
         report::paragraph(fmt::format("These are the worst runs. To see the first alone, add "
                                       "--replay {0}, or call replay({0}) in Python.",
                                       worst_runs.front()));
}

std::vector<io::OutputArray> run_arrays(const Shard& all, const Statistics& statistics) {
  using io::Integers;
  const std::vector<std::uint8_t>& unstable = statistics.verdict.unstable;
  Integers numbers(all.runs.size());
  std::iota(numbers.begin(), numbers.end(), static_cast<std::int64_t>(all.first));
  return {{"run", {all.runs.size()}, std::move(numbers)},
          column_array<Vector>("tracking", all, &RunSummary::tracking),
          column_array<Vector>("effort", all, &RunSummary::effort),
          column_array<Vector>("violation", all, &RunSummary::violation),
          column_array<Vector>("mean_violation", all, &RunSummary::mean_violation),
          column_array<Integers>("steps", all, &RunSummary::steps),
          column_array<Integers>("violating_steps", all, &RunSummary::violating_steps),
          column_array<Integers>("troubled_steps", all, &RunSummary::troubled_steps),
          column_array<Integers>("binding_steps", all, &RunSummary::binding_steps),
          column_array<Integers>("diverged", all, &RunSummary::diverged),
          {"unstable", {all.runs.size()}, Integers(unstable.begin(), unstable.end())}};
}

std::vector<io::OutputArray> envelope_arrays(const Shard& all, const Statistics& statistics) {
  using io::OutputArray;
  const std::size_t steps = all.envelopes.alive.size();
  return {OutputArray::of("y_min", statistics.y.min),
          OutputArray::of("y_mean", statistics.y.mean),
          OutputArray::of("y_max", statistics.y.max),
          OutputArray::of("u_min", statistics.u.min),
          OutputArray::of("u_mean", statistics.u.mean),
          OutputArray::of("u_max", statistics.u.max),
          {"running", {steps}, all.envelopes.alive},
          {"violating", {steps}, all.envelopes.violating}};
}

}  // namespace dfgm::design
