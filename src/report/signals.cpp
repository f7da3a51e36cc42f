#include <numeric>

#include "mpc/bounds.hpp"
#include "report/report.hpp"

namespace dfgm::report {
namespace {

/// Up to this many signals get large charts.
constexpr std::size_t few_signals = 8;

Vector changes_of(const Run& run, std::size_t input) {
  Vector values = column_of(run.trace.u, input);
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  values.front() -= run.initial_input.empty() ? run.design().model.inputs.operating_point[input]
                                              : run.initial_input[input];
  return values;
}

bool uses(const Matrix& gains, std::size_t signal) {
  return !gains.empty() && any_nonzero(gains.row(signal));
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

}  // namespace

std::string signal_name(const Design& design, std::size_t group, std::size_t signal) {
  switch (group) {
    case mpc::input_group: return design.model.inputs.names[signal];
    case mpc::rate_group: return "Δ " + design.model.inputs.names[signal];
    case mpc::output_group: return design.model.outputs.names[signal];
    default: return design.limits.combinations[group - mpc::first_combination].names[signal];
  }
}

Content signal_charts(const Run& run, const Addition& add) {
  const Design& design = run.design();
  const Model& model = design.model;
  const sim::Trace& trace = run.trace;
  std::vector<LineChart> charts;
  // Of limits that vary along the horizon, the first is the one that the signal meets.
  const auto limited = [&](std::size_t group, std::size_t i, Line line, std::string unit,
                           bool stairs) -> LineChart& {
    const Limit& limit = mpc::limit_of(design.limits, group);
    return charts.emplace_back(LineChart{.title = signal_name(design, group, i),
                                         .unit = std::move(unit),
                                         .sample_time = model.sample_time,
                                         .stairs = stairs,
                                         .lines = {std::move(line)},
                                         .min = mpc::lower_bound(limit, 0, i),
                                         .max = mpc::upper_bound(limit, 0, i)});
  };
  for (std::size_t i = 0; i < trace.y.cols(); ++i) {
    LineChart& chart =
        limited(mpc::output_group, i, {column_of(trace.y, i)}, model.outputs.units[i], false);
    // An output without weight follows no reference.
    if (design.weights.output(i, i) > 0) chart.reference = column_of(trace.reference, i);
    if (add) add(chart, &sim::Trace::y, i);
  }
  for (std::size_t j = 0; j < trace.u.cols(); ++j) {
    LineChart& chart = limited(mpc::input_group, j, {column_of(trace.u, j), "", "c1"},
                               model.inputs.units[j], true);
    if (add) add(chart, &sim::Trace::u, j);
    if (!mpc::has_bound(design.limits.rate, j)) continue;
    limited(mpc::rate_group, j, {changes_of(run, j), "", "c2"}, model.inputs.units[j], true);
  }
  for (std::size_t group = mpc::first_combination; group < mpc::group_count(design.limits);
       ++group) {
    const Combination& combination = design.limits.combinations[group - mpc::first_combination];
    for (std::size_t i = 0; i < combination.limit.min.cols(); ++i) {
      if (uses(combination.state, i)) continue;  // the plant's states need not be the model's
      limited(group, i, {combined_values(run, combination, i), "", "c4"}, "",
              !uses(combination.output, i));
    }
  }
  for (std::size_t j = 0; j < trace.disturbance.cols(); ++j) {
    charts.push_back({model.disturbances.names[j],
                      model.disturbances.units[j],
                      model.sample_time,
                      true,
                      {{column_of(trace.disturbance, j), "", "c7"}}});
  }
  Content figures;
  for (const LineChart& chart : charts) figures += line_chart(chart);
  return legend_key("reference", "reference") + legend_key("limit", "limit") +
         (charts.size() <= few_signals ? roomy_grid(figures) : grid(figures));
}

}  // namespace dfgm::report
