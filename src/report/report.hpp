// The report of a closed-loop run, and its sections for pages that show several runs.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "mpc/blueprint.hpp"
#include "report/chart.hpp"
#include "report/solver_fields.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"

namespace dfgm::report {

struct Run {
  std::shared_ptr<const mpc::Blueprint> blueprint{};
  Settings settings{};  ///< with the automatic choices filled in
  sim::Trace trace{};
  Vector initial_input{};  ///< empty: the operating point
  sim::Assessment assessment{};

  [[nodiscard]] const Design& design() const { return blueprint->design; }
  /// The count of steps that are `is_troubled`.
  [[nodiscard]] std::size_t troubled() const;
  /// The verdict is no failure, and every move came from a verified plan within the hard limits,
  /// or from a fixed budget.
  [[nodiscard]] bool passed() const;
};

/// A fixed budget is meant to be spent, so that alone is no trouble.
inline bool is_troubled(const Step& step, const Settings& settings) noexcept {
  return step.fallback || step.rate_relaxed || !succeeded(step.status, settings);
}

/// What became of the plant. A report leads with it. It is not green if there is other `trouble`.
Content banner(const sim::Assessment& assessment, bool trouble);
/// Its sizes and those of its QP.
Content controller_field(const mpc::Blueprint& blueprint);
/// The banner, the controller, the fields `about` the loop, and how its steps were solved.
Content run_summary(const Run& run, const Content& about);
/// The charts of its signals, of its troubled steps and of its times.
Content run_charts(const Run& run);
/// The summary, a row for each output, and the charts if they are wanted.
Page run_page(std::string title, const Run& run, const Content& about, bool with_charts = true);
/// The verdict, and lists with an entry a step.
nlohmann::ordered_json to_json(const Run& run);

/// May add to the chart of an output or input, which is this column of this member of the trace.
using Addition = std::function<void(LineChart&, Matrix sim::Trace::*, std::size_t column)>;
/// A figure a signal, with its limits and reference: outputs, inputs, limited rates and
/// combinations, and measured disturbances.
Content signal_charts(const Run& run, const Addition& add = {});
/// Which limits bind, and when.
Content active_limits(const Run& run);
/// The steps that were not solved, fell back or gave up a rate limit; empty if there are none.
Content troubled_steps(const Run& run);

/// The name of a signal in a group of limits (mpc/bounds.hpp).
std::string signal_name(const Design& design, std::size_t group, std::size_t signal);

}  // namespace dfgm::report
