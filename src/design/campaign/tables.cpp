#include "design/campaign/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dfgm::design {
namespace {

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
  for (const auto& [key, member] : sim::variation_lists) {
    const Vector& sizes = variation.*member;
    if (sizes.empty() || std::ranges::max(sizes) == 0) continue;
    rows.push_back({std::string(key), sizes_in_words(sizes)});
  }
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

}  // namespace dfgm::design
