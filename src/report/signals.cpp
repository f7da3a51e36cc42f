#include <algorithm>
#include <numeric>

#include "mpc/bounds.hpp"
#include "report/line_chart.hpp"
#include "report/report.hpp"

namespace dfgm::report {
namespace {

using Figures = std::vector<Html>;

/// Up to this many signals get large charts, and no headings between them.
constexpr std::size_t few_signals = 8;

/// Of limits that vary along the horizon, the first is the one that the signal meets.
LineChart limited_chart(const Run& run, std::size_t group, std::size_t signal, Vector values) {
  const Design& design = run.blueprint.design;
  const Limit& limit = mpc::limit_of(design.limits, group);
  LineChart chart{.title = signal_name(design, group, signal),
                  .sample_time = design.model.sample_time,
                  .min = mpc::lower_bound(limit, 0, signal),
                  .max = mpc::upper_bound(limit, 0, signal)};
  chart.lines.push_back(
      {.values = std::move(values), .colour = std::min(group + 1, mpc::first_combination + 1)});
  return chart;
}

Figures output_charts(const Run& run) {
  const Design& design = run.blueprint.design;
  Figures figures;
  for (std::size_t i = 0; i < run.trace.y.cols(); ++i) {
    LineChart chart = limited_chart(run, mpc::output_group, i, column_of(run.trace.y, i));
    chart.unit = design.model.outputs.units[i];
    chart.lines.front().colour = 0;
    // An output without weight follows no reference.
    if (design.weights.output(i, i) > 0) chart.reference = column_of(run.trace.reference, i);
    figures.push_back(line_chart(chart));
  }
  return figures;
}

Vector changes_of(const Run& run, std::size_t input) {
  Vector values = column_of(run.trace.u, input);
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  if (values.empty()) return values;
  values.front() -= run.initial_input.empty()
                        ? run.blueprint.design.model.inputs.operating_point[input]
                        : run.initial_input[input];
  return values;
}

Figures input_charts(const Run& run, std::size_t group) {
  const Design& design = run.blueprint.design;
  const bool rates = group == mpc::rate_group;
  Figures figures;
  for (std::size_t j = 0; j < run.trace.u.cols(); ++j) {
    if (rates && !mpc::has_bound(design.limits.rate, j)) continue;
    LineChart chart =
        limited_chart(run, group, j, rates ? changes_of(run, j) : column_of(run.trace.u, j));
    chart.unit = design.model.inputs.units[j];
    chart.stairs = true;
    figures.push_back(line_chart(chart));
  }
  return figures;
}

Vector combined_values(const Run& run, const Combination& combination, std::size_t signal) {
  Vector sum(run.trace.u.rows());
  const auto add = [&](const Matrix& gains, const auto& values_of) {
    for (std::size_t j = 0; j < gains.cols() && !gains.empty(); ++j) {
      if (gains(signal, j) == 0) continue;
      const Vector values = values_of(j);
      for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += gains(signal, j) * values[k];
    }
  };
  add(combination.input, [&](std::size_t j) { return column_of(run.trace.u, j); });
  add(combination.rate, [&](std::size_t j) { return changes_of(run, j); });
  add(combination.output, [&](std::size_t j) { return column_of(run.trace.y, j); });
  return sum;
}

bool uses(const Matrix& gains, std::size_t signal) {
  return !gains.empty() && any_nonzero(gains.row(signal));
}

/// A trace holds no states, so combinations of them are left out.
Figures combination_charts(const Run& run) {
  const Limits& limits = run.blueprint.design.limits;
  Figures figures;
  for (std::size_t group = mpc::first_combination; group < mpc::group_count(limits); ++group) {
    const Combination& combination = limits.combinations[group - mpc::first_combination];
    for (std::size_t i = 0; i < combination.limit.min.cols(); ++i) {
      if (uses(combination.state, i)) continue;
      LineChart chart = limited_chart(run, group, i, combined_values(run, combination, i));
      chart.stairs = !uses(combination.output, i);
      figures.push_back(line_chart(chart));
    }
  }
  return figures;
}

Figures disturbance_charts(const Run& run) {
  const Model& model = run.blueprint.design.model;
  Figures figures;
  for (std::size_t j = 0; j < run.trace.disturbance.cols(); ++j) {
    figures.push_back(
        line_chart({.title = model.disturbances.names[j],
                    .unit = model.disturbances.units[j],
                    .sample_time = model.sample_time,
                    .stairs = true,
                    .lines = {{.values = column_of(run.trace.disturbance, j), .colour = 7}}}));
  }
  return figures;
}

}  // namespace

std::string signal_name(const Design& design, std::size_t group, std::size_t signal) {
  switch (group) {
    case mpc::input_group: return design.model.inputs.names[signal];
    case mpc::rate_group: return "Δ " + design.model.inputs.names[signal];
    case mpc::output_group: return design.model.outputs.names[signal];
    default: return design.limits.combinations[group - mpc::first_combination].names[signal];
  }
}

Html signal_charts(const Run& run) {
  const std::vector<std::pair<const char*, Figures>> groups{
      {"Outputs", output_charts(run)},
      {"Inputs", input_charts(run, mpc::input_group)},
      {"Input changes, a step", input_charts(run, mpc::rate_group)},
      {"Limited combinations", combination_charts(run)},
      {"Measured disturbances", disturbance_charts(run)}};
  Html together;
  Html grouped;
  std::size_t count = 0;
  for (const auto& [title, figures] : groups) {
    if (figures.empty()) continue;
    const Html group = std::accumulate(figures.begin(), figures.end(), Html{});
    together += group;
    grouped += subheading(title) + grid(group);
    count += figures.size();
  }
  return legend({{"reference", "reference"}, {"limit", "limit"}}) +
         (count <= few_signals ? roomy_grid(together) : grouped);
}

}  // namespace dfgm::report
