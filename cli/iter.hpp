// dfgm iter
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/settings.hpp"
#include "flags.hpp"
#include "report/page.hpp"
#include "sim/verdict.hpp"
#include "text.hpp"
#include "tokamak/study.hpp"

namespace dfgm::cli {

struct IterOptions : CommonFlags {
  std::optional<std::string> scenario{};  ///< unset: all
  tokamak::Options study{};
  Settings settings{};
  bool paper = false;
  std::optional<Path> problems{}, controller{}, plant{};
};

struct ScenarioRun {
  tokamak::Case scenario;
  tokamak::Run run;
  sim::Assessment assessment{};

  /// Steps that were not solved as asked, or fell back.
  [[nodiscard]] std::size_t failed_steps() const;
};

struct IterRun {
  IterOptions options;
  tokamak::Study study;
  std::vector<ScenarioRun> scenarios{};  ///< at least one

  [[nodiscard]] const tokamak::Run& first() const { return scenarios.front().run; }
  /// The first of those with the worst verdict.
  [[nodiscard]] const ScenarioRun& worst() const;
  [[nodiscard]] sim::Assessment assessment() const;
};

ExitCode run_iter(const IterOptions& options);

/// The steps of one scenario after those of another.
sim::Trace stacked_trace(const IterRun& iter);

/// All but the report.
void save_iter_files(const IterRun& iter);

/// The tables serve the terminal and the report, which write a time differently.
using TimeFormat = std::string (*)(double microseconds);

/// Such as "ITER, derated, hard current limits".
std::string describe_machine(const IterRun& iter);
/// A row a scenario.
Table scenario_table(const IterRun& iter, TimeFormat format);
inline constexpr std::array scenario_table_key{
    "Gap errors are the worst over all gaps. 'Voltage' and 'current' count the steps in whose",
    "plan such a limit binds; 'most rows' is the most rows of the QP that bind at once."};
void print_summary(const IterRun& iter);

report::Page iter_page(const IterRun& iter);
/// The coils, the vessel and the plasma, with the boundary where the gap error peaks.
report::Html cross_section(const tokamak::CrossSection& section, const ScenarioRun& shown);

}  // namespace dfgm::cli
