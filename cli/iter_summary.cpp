#include <fmt/core.h>

#include <algorithm>

#include "iter.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {

std::string describe_machine(const IterRun& iter) {
  const tokamak::Options& options = iter.options.study;
  std::vector<std::string> parts{iter.study.machine_name()};
  if (!options.plant.empty()) parts.push_back("plant from " + options.plant.filename().string());
  if (options.derated) parts.emplace_back("derated");
  parts.emplace_back(options.hard_limits ? "hard current limits" : "soft current limits");
  return join(parts, ", ");
}

Table scenario_table(const IterRun& iter, TimeFormat format) {
  Table table{{"scenario", "verdict", "narrowest gap", "peak gap error", "final", "voltage",
               "current", "most rows", "mean time", "worst"}};
  for (const auto& [scenario, run, assessment] : iter.scenarios) {
    const report::Spread times = report::spread_of(run.trace.time_us);
    table.push_back({scenario.name, std::string(to_string(assessment.verdict)),
                     fmt::format("{:.0f} mm", 1e3 * run.narrowest_gap),
                     fmt::format("{:.1f} mm", 1e3 * run.peak_gap_error),
                     fmt::format("{:.1f} mm", 1e3 * run.final_gap_error),
                     std::to_string(run.voltage_steps), std::to_string(run.current_steps),
                     std::to_string(run.most_active_rows), format(times.mean), format(times.most)});
  }
  if (std::ranges::any_of(iter.scenarios, &ScenarioRun::failed_steps)) {
    auto row = table.begin();
    row->emplace_back("failed steps");
    for (const ScenarioRun& each : iter.scenarios)
      (++row)->push_back(std::to_string(each.failed_steps()));
  }
  return table;
}

void print_summary(const IterRun& iter) {
  print_field("machine", describe_machine(iter));
  print_field("controller", describe_controller(*iter.first().blueprint));
  print_field("loop", fmt::format("{} of {}{}", counted(iter.scenarios.size(), "scenario"),
                                  counted(iter.first().trace.steps.size(), "step"),
                                  iter.scenarios.size() > 1 ? ", numbered as one sequence" : ""));
  print_closed_loop(*iter.first().blueprint, stacked_trace(iter), iter.first().settings);
  print_verdict(iter.assessment());
  print_table(scenario_table(iter, format_time));
  print_line();
  for (const char* line : scenario_table_key) print_line(line);
  iter.options.print_written();
}

}  // namespace dfgm::cli
