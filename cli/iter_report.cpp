#include <fmt/core.h>

#include <algorithm>

#include "iter.hpp"
#include "mpc/bounds.hpp"
#include "report/line_chart.hpp"
#include "report/numbers.hpp"
#include "report/report.hpp"

namespace dfgm::cli {
namespace {

using report::Html;

report::Run general(const tokamak::Run& run) { return {*run.blueprint, run.settings, run.trace}; }

Vector rescaled(Vector values, double origin, double factor) {
  for (double& value : values) value = factor * (value - origin);
  return values;
}

/// "PF1" for "PF1 voltage".
std::string circuit_of(const std::string& signal) { return signal.substr(0, signal.rfind(' ')); }

report::LineChart gap_chart(const tokamak::Run& run) {
  report::LineChart chart{.title = fmt::format("Errors of the {} gaps", run.gap_errors.cols()),
                          .unit = "mm"};
  for (std::size_t i = 0; i < run.gap_errors.cols(); ++i) {
    chart.lines.push_back(
        {.values = rescaled(column_of(run.gap_errors, i), 0, 1e3), .colour = 2, .thin = true});
  }
  return chart;
}

/// The outputs start with a current for each input; then comes the plasma's.
report::LineChart plasma_current_chart(const tokamak::Run& run) {
  const std::size_t output = run.trace.u.cols();
  return {.title = "Plasma current",
          .unit = run.blueprint->design.model.outputs.units[output],
          .lines = {{.values = column_of(run.trace.y, output), .colour = 5}},
          .reference = column_of(run.trace.reference, output)};
}

report::LineChart voltage_chart(const tokamak::Run& run) {
  const Design& design = run.blueprint->design;
  report::LineChart chart{
      .title = "Coil voltages", .unit = "% of the limit", .stairs = true, .min = -100, .max = 100};
  for (std::size_t j = 0; j < run.trace.u.cols(); ++j) {
    const double limit = mpc::upper_bound(design.limits.input, 0, j);
    chart.lines.push_back({rescaled(column_of(run.trace.u, j), 0, 100 / limit),
                           circuit_of(design.model.inputs.names[j]), j});
  }
  return chart;
}

report::LineChart coil_current_chart(const tokamak::Run& run) {
  const Signals& outputs = run.blueprint->design.model.outputs;
  report::LineChart chart{.title = "Coil currents",
                          .unit = outputs.units.front() + " from the equilibrium"};
  for (std::size_t j = 0; j < run.trace.u.cols(); ++j) {
    chart.lines.push_back({rescaled(column_of(run.trace.y, j), outputs.operating_point[j], 1),
                           circuit_of(outputs.names[j]), j});
  }
  return chart;
}

Html timed_chart(const tokamak::Run& run, report::LineChart chart, int height) {
  chart.sample_time = run.blueprint->design.model.sample_time;
  chart.height = height;
  return report::line_chart(chart);
}

Html overview(const IterRun& iter, const ScenarioRun& shown) {
  constexpr int height = 420;
  const tokamak::Run& run = shown.run;
  const Html charts = timed_chart(run, gap_chart(run), height) +
                      timed_chart(run, plasma_current_chart(run), height) +
                      timed_chart(run, voltage_chart(run), height) +
                      timed_chart(run, coil_current_chart(run), height);
  return report::side_by_side(cross_section(iter.study.cross_section(shown.scenario), shown),
                              report::grid(charts));
}

Html stabilisation(const tokamak::Run& run) {
  if (run.vs_current.empty()) return {};
  const report::LineChart chart{
      .title = "Coil current",
      .unit = fmt::format("kA; peak between samples {:.1f}", run.peak_vs_current / 1e3),
      .lines = {{.values = rescaled(run.vs_current, 0, 1e-3), .colour = 3}},
      .min = -run.max_vs_current / 1e3,
      .max = run.max_vs_current / 1e3};
  return report::subheading("Vertical stabilisation") +
         report::grid(timed_chart(run, chart, chart.height));
}

Html scenario_details(const IterRun& iter, const ScenarioRun& shown) {
  const report::Run run = general(shown.run);
  std::string remark = fmt::format("{} · {} · limits bind in {} of {} steps", shown.scenario.name,
                                   to_string(shown.assessment.verdict), shown.run.active_steps,
                                   run.trace.steps.size());
  if (shown.failed_steps() > 0) remark += " · " + counted(shown.failed_steps(), "failed step");
  return report::folded(shown.scenario.title, remark,
                        report::verdict(run, shown.assessment) + overview(iter, shown) +
                            report::troubled_steps(run) + report::signal_charts(run) +
                            stabilisation(shown.run) + report::subheading("Active limits") +
                            report::active_limits(run) + report::subheading("Solve times") +
                            report::time_charts(run));
}

}  // namespace

report::Page iter_page(const IterRun& iter) {
  const sim::Trace all = stacked_trace(iter);
  const report::Run whole{*iter.first().blueprint, iter.first().settings, all};
  const ScenarioRun& busiest = *std::ranges::max_element(
      iter.scenarios, {}, [](const ScenarioRun& each) { return each.run.most_active_rows; });
  const ScenarioRun& shown = iter.worst().assessment.failed() ? iter.worst() : busiest;
  Html body =
      report::verdict(whole, iter.assessment()) + report::headline(whole) +
      report::heading(shown.scenario.title) + overview(iter, shown) + report::heading("Scenarios") +
      report::paragraph(join({scenario_table_key.begin(), scenario_table_key.end()}, " ")) +
      report::table(scenario_table(iter, report::format_duration)) + report::heading("Each signal");
  for (const ScenarioRun& each : iter.scenarios) body += scenario_details(iter, each);
  if (iter.options.study.plant.empty()) {
    body += report::paragraph(
        "The plant is derived from the machine's dimensions. It is a benchmark, not a design model "
        "for the machine.");
  }
  return {"Plasma current and shape control: " + iter.study.machine_name(),
          describe_machine(iter) + " · " + report::describe_run(whole), body};
}

}  // namespace dfgm::cli
