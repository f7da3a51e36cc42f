#include <algorithm>

#include "iter.hpp"
#include "mpc/bounds.hpp"

namespace dfgm::cli {
namespace {

Vector rescaled(Vector values, double origin, double factor) {
  for (double& value : values) value = factor * (value - origin);
  return values;
}

Content overview(const IterRun& iter, const ScenarioRun& shown) {
  const Design& design = shown.loop.design();
  const Signals& outputs = design.model.outputs;
  const sim::Trace& trace = shown.loop.trace;
  const Matrix& errors = shown.loop.gap_errors;
  report::LineChart gaps{fmt::format("Errors of the {} gaps", errors.cols()), "mm"};
  for (std::size_t i = 0; i < errors.cols(); ++i)
    gaps.lines.push_back({rescaled(column_of(errors, i), 0, 1e3), "", "c2 thin"});
  // The outputs start with a current for each input; then comes the plasma's.
  const std::size_t circuits = trace.u.cols();
  const report::LineChart plasma{.title = "Plasma current",
                                 .unit = outputs.units[circuits],
                                 .lines = {{column_of(trace.y, circuits), "", "c5"}},
                                 .reference = column_of(trace.reference, circuits)};
  report::LineChart voltages{
      .title = "Coil voltages", .unit = "% of the limit", .stairs = true, .min = -100, .max = 100};
  report::LineChart currents{"Coil currents", outputs.units.front() + " from the equilibrium"};
  for (std::size_t j = 0; j < circuits; ++j) {
    const std::string name = outputs.names[j].substr(0, outputs.names[j].rfind(' '));  // "PF1"
    const std::string colour = fmt::format("c{}", j % 12);
    const double limit = mpc::upper_bound(design.limits.input, 0, j);
    voltages.lines.push_back({rescaled(column_of(trace.u, j), 0, 100 / limit), name, colour});
    currents.lines.push_back(
        {rescaled(column_of(trace.y, j), outputs.operating_point[j], 1), name, colour});
  }
  Content charts;
  for (report::LineChart chart : {gaps, plasma, voltages, currents}) {
    chart.sample_time = design.model.sample_time;
    chart.height = 420;
    charts += report::line_chart(chart);
  }
  return report::side_by_side(cross_section(iter.study.cross_section(shown.scenario), shown),
                              report::grid(charts));
}

Content stabilisation(const tokamak::Run& run) {
  if (run.vs_current.empty()) return {};
  return report::grid(report::line_chart(
      {.title = "Vertical stabilisation",
       .unit = fmt::format("kA; peak between samples {:.1f}", run.peak_vs_current / 1e3),
       .sample_time = run.blueprint->design.model.sample_time,
       .lines = {{rescaled(run.vs_current, 0, 1e-3), "", "c3"}},
       .min = -run.max_vs_current / 1e3,
       .max = run.max_vs_current / 1e3}));
}

Content scenario_table(const IterRun& iter) {
  const auto mm = [](double metres) { return fmt::format("{:.1f} mm", 1e3 * metres); };
  std::vector<report::Column> columns{{"scenario", "/name"},
                                      {"verdict", "/verdict"},
                                      {"narrowest gap", "/narrowest_gap", mm},
                                      {"peak gap error", "/peak_gap_error", mm},
                                      {"final", "/final_gap_error", mm},
                                      {"voltage", "/voltage_steps"},
                                      {"current", "/current_steps"},
                                      {"most rows", "/most_active_rows"},
                                      {"mean time", "/mean_us", format_time},
                                      {"worst", "/worst_us", format_time}};
  Json rows;
  bool any_failed = false;
  for (const ScenarioRun& each : iter.scenarios) {
    rows.emplace_back(figures_of(each))["failed"] = each.loop.troubled();
    any_failed |= each.loop.troubled() > 0;
  }
  if (any_failed) columns.push_back({"failed steps", "/failed"});
  return report::table(rows, columns) +
         report::paragraph(
             "Gap errors are the worst over all gaps. 'Voltage' and 'current' count the steps in "
             "whose "
             "plan such a limit binds; 'most rows' is the most rows of the QP that bind at once.");
}

}  // namespace

Content machine_field(const IterRun& iter) {
  const tokamak::Options& options = iter.options;
  return field(
      "machine",
      fmt::format("{}{}{}, {} current limits", iter.study.machine_name(),
                  options.plant.empty() ? "" : ", plant from " + options.plant.filename().string(),
                  options.derated ? ", derated" : "", options.hard_limits ? "hard" : "soft"));
}

Json figures_of(const ScenarioRun& each) {
  const tokamak::Run& run = each.loop;
  const report::Spread times = report::spread_of(each.loop.trace.time_us);
  return {{"name", each.scenario.name},
          {"verdict", to_string(each.loop.assessment.verdict)},
          {"narrowest_gap", run.narrowest_gap},
          {"peak_gap_error", run.peak_gap_error},
          {"final_gap_error", run.final_gap_error},
          {"peak_vs_current", run.peak_vs_current},
          {"voltage_steps", run.voltage_steps},
          {"current_steps", run.current_steps},
          {"active_steps", run.active_steps},
          {"most_active_rows", run.most_active_rows},
          {"mean_us", times.mean},
          {"worst_us", times.most}};
}

report::Page iter_page(const IterRun& iter, const report::Run& whole, bool with_charts) {
  const std::size_t count = iter.scenarios.size();
  const Content about = machine_field(iter) +
                        field("loop", fmt::format("{} of {}{}", counted(count, "scenario"),
                                                  counted(whole.trace.steps.size() / count, "step"),
                                                  count > 1 ? ", numbered as one sequence" : ""));
  report::Page page{"Plasma current and shape control: " + iter.study.machine_name(),
                    report::run_summary(whole, about)};
  // The worst if one failed, else the busiest.
  const ScenarioRun& shown =
      *std::ranges::max_element(iter.scenarios, {}, [](const ScenarioRun& each) {
        return std::pair(std::max(each.loop.assessment.verdict, sim::Verdict::violated),
                         each.loop.most_active_rows);
      });
  if (with_charts) page.body += report::heading(shown.scenario.title) + overview(iter, shown);
  page.body += report::heading("Scenarios") + scenario_table(iter);
  if (!with_charts) return page;
  for (const ScenarioRun& each : iter.scenarios) {
    page.body += report::folded(
        each.scenario.title,
        fmt::format("{} · {}", each.scenario.name, to_string(each.loop.assessment.verdict)),
        report::run_summary(each.loop, {}) + overview(iter, each) + report::run_charts(each.loop) +
            stabilisation(each.loop));
  }
  if (iter.options.plant.empty()) {
    page.body += report::caption(
        "The plant is derived from the machine's dimensions. It is a benchmark, not a design model "
        "for the machine.");
  }
  return page;
}

}  // namespace dfgm::cli
