#include "design/campaign/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/json.hpp"

namespace dfgm::design {
namespace {

using report::Content, report::format_number, report::Json, report::percent;

constexpr std::size_t most_sizes_listed = 6;

std::vector<std::string> rate_row(std::string name, const Rate& rate) {
  return {std::move(name), std::to_string(rate.count), percent(rate.rate),
          percent(rate.low) + " to " + percent(rate.high)};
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

Json rate_json(const Rate& rate) {
  return {{"count", rate.count}, {"rate", rate.rate}, {"low", rate.low}, {"high", rate.high}};
}

Json measure_json(const report::Spread& spread) {
  return {{"mean", spread.mean},
          {"median", spread.median},
          {"p99", spread.p99},
          {"worst", spread.most}};
}

Json array_json(const io::OutputArray& array) {
  if (const auto* counts = std::get_if<io::Integers>(&array.values)) return *counts;
  return report::rows_json(matrix_from(std::get<Vector>(array.values), array.rows(), array.cols()));
}

Content limits_table(const Statistics& statistics) {
  report::Table rows{{"violated limit", "runs", "rate", "95 % interval", "worst excess"}};
  for (const LimitStatistics& limit : statistics.limits) {
    if (limit.violated.count == 0) continue;
    rows.push_back(rate_row(limit.name, limit.violated));
    rows.back().push_back(format_number(limit.worst) +
                          (limit.unit.empty() ? "" : " " + limit.unit));
  }
  return report::table(rows);
}

Content measures_table(const Statistics& statistics) {
  const auto row = [](const char* name, const report::Spread& spread,
                      std::string (*format)(double)) {
    return std::vector<std::string>{name, format(spread.mean), format(spread.median),
                                    format(spread.p99), format(spread.most)};
  };
  return report::table(
      report::Table{{statistics.diverged.count > 0 ? "of the runs that held" : "of a run", "mean",
                     "median", "p99", "worst"},
                    row("tracking", statistics.tracking, format_number),
                    row("effort", statistics.effort, format_number),
                    row("violation", statistics.violation, percent)});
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
  Content summary =
      report::banner(statistics.verdict.assessment, statistics.troubled.count > 0) +
      report::controller_field(*campaign.blueprint()) +
      campaign_field(campaign, report::counted(all.runs.size(), "run")) +
      field("solver", all.identity.solver) +
      field("limits", fmt::format("bind in {} of steps", percent(statistics.binding_share)));
  if (!statistics.unwatched.empty()) {
    summary += field("not watched", fmt::to_string(fmt::join(statistics.unwatched, ", ")));
  }
  summary += variation_table(campaign.draws().variation());
  summary += report::table(report::Table{{"runs that", "count", "rate", "95 % interval"},
                                         rate_row("violate a limit", statistics.violated),
                                         rate_row("are unstable", statistics.unstable),
                                         rate_row("diverge", statistics.diverged),
                                         rate_row("have a troubled step", statistics.troubled)});
  summary += limits_table(statistics) + measures_table(statistics) +
             runs_table(all, statistics.worst_runs);
  if (statistics.worst_runs.empty()) return summary;
  return summary +
         report::paragraph(fmt::format("These are the worst runs. To see the first alone, add "
                                       "--replay {0}, or call replay({0}) in Python.",
                                       statistics.worst_runs.front()));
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

std::string to_json(const Campaign& campaign, const Shard& all, const Statistics& statistics,
                    bool with_envelopes) {
  const Draws& draws = campaign.draws();
  Json drawn;
  sim::for_each_field(draws.variation(), [&](const char* key, const auto& value, auto...) {
    if (Json entry = value; !entry.empty()) drawn[key] = entry;
  });
  Json limits = Json::array();
  for (const LimitStatistics& limit : statistics.limits) {
    limits.push_back(
        {{"name", limit.name}, {"violated", rate_json(limit.violated)}, {"worst", limit.worst}});
  }
  Json object{{"backend", to_string(campaign.settings().backend)},
              {"precision", to_string(campaign.settings().precision)},
              {"seed", draws.seed()},
              {"runs", all.runs.size()},
              {"steps", draws.steps()},
              {"drawn", drawn},
              {"verdict", to_string(statistics.verdict.assessment.verdict)},
              {"reason", statistics.verdict.assessment.reason},
              {"violated", rate_json(statistics.violated)},
              {"unstable", rate_json(statistics.unstable)},
              {"diverged", rate_json(statistics.diverged)},
              {"troubled", rate_json(statistics.troubled)},
              {"stable", statistics.verdict.stable},
              {"binding_share", statistics.binding_share},
              {"tracking", measure_json(statistics.tracking)},
              {"effort", measure_json(statistics.effort)},
              {"violation", measure_json(statistics.violation)},
              {"limits", limits},
              {"unwatched", statistics.unwatched},
              {"worst_runs", statistics.worst_runs}};
  if (with_envelopes) {
    for (const io::OutputArray& array : envelope_arrays(all, statistics))
      object["envelopes"][array.name] = array_json(array);
  }
  return report::one_line(object);
}

}  // namespace dfgm::design
