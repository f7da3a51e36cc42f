#include "design/campaign/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qp/entries.hpp"
#include "report/json.hpp"

namespace dfgm::design {
namespace {

using report::Json;

constexpr std::size_t most_sizes_listed = 6;

/// For a value that is not negative.
std::string brief(double value) { return std::isnan(value) ? "-" : report::format_number(value); }

std::vector<std::string> rate_row(std::string name, const Rate& rate) {
  return {std::move(name), std::to_string(rate.count), percent(rate.rate),
          percent(rate.low) + " to " + percent(rate.high)};
}

std::string sizes_in_words(const Vector& sizes) {
  const auto [least, most] = std::ranges::minmax(sizes);
  if (least == most) return brief(most);
  if (sizes.size() > most_sizes_listed) return brief(least) + " to " + brief(most);
  std::string list;
  for (const double size : sizes) list += (list.empty() ? "[" : ", ") + brief(size);
  return list + "]";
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

}  // namespace

// Only all is 100 %, so a share near it gets more digits.
std::string percent(double share) {
  if (share >= 1 && share < 1e4) return fmt::format("{:.0f} %", 100 * share);
  const int digits = share > 0.999 && share < 1 ? 2 - static_cast<int>(std::log10(1 - share)) : 3;
  return fmt::format("{:.{}g} %", 100 * share, digits);
}

report::Table rates_table(const Statistics& statistics) {
  return {{"runs that", "count", "rate", "95 % interval"},
          rate_row("violate a limit", statistics.violated),
          rate_row("are unstable", statistics.unstable),
          rate_row("diverge", statistics.diverged),
          rate_row("have a troubled step", statistics.troubled)};
}

report::Table limits_table(const Statistics& statistics) {
  report::Table rows{{"violated limit", "runs", "rate", "95 % interval", "worst excess"}};
  for (const LimitStatistics& limit : statistics.limits) {
    if (limit.violated.count == 0) continue;
    rows.push_back(rate_row(limit.name, limit.violated));
    rows.back().push_back(brief(limit.worst) + (limit.unit.empty() ? "" : " " + limit.unit));
  }
  return rows;
}

report::Table measures_table(const Statistics& statistics) {
  const auto row = [](const char* name, const report::Spread& spread, auto format) {
    return std::vector<std::string>{name, format(spread.mean), format(spread.median),
                                    format(spread.p99), format(spread.most)};
  };
  const auto share = [](double value) { return std::isnan(value) ? "-" : percent(value); };
  return {{statistics.diverged.count > 0 ? "of the runs that held" : "of a run", "mean", "median",
           "p99", "worst"},
          row("tracking", statistics.tracking, brief),
          row("effort", statistics.effort, brief),
          row("violation", statistics.violation, share)};
}

report::Table runs_table(const Shard& all, const std::vector<std::size_t>& numbers) {
  report::Table rows{
      {"run", "tracking", "effort", "violation", "violating steps", "troubled steps", "diverged"}};
  for (const std::size_t number : numbers) {
    const RunSummary& run = all.runs[number - all.first];
    rows.push_back({std::to_string(number), brief(run.tracking), brief(run.effort),
                    percent(run.violation), std::to_string(run.violating_steps),
                    std::to_string(run.troubled_steps),
                    run.diverged ? fmt::format("at step {}", run.steps) : "no"});
  }
  return rows;
}

report::Table variation_table(const sim::Variation& variation) {
  report::Table rows{{"drawn", "size"}};
  if (variation.amplitude > 0) rows.push_back({"amplitude", brief(variation.amplitude)});
  sim::for_each_field(variation, [&]<class Value>(const char* key, const Value& sizes, auto...) {
    if constexpr (std::is_same_v<Value, Vector>) {
      if (any_nonzero(sizes)) rows.push_back({key, sizes_in_words(sizes)});
    }
  });
  if (rows.size() == 1) rows.push_back({"nothing: every run is the same", ""});
  return rows;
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
