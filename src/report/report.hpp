// The report of a closed-loop run, and its sections for pages that show several runs.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dfgm/settings.hpp"
#include "mpc/blueprint.hpp"
#include "report/page.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"

namespace dfgm::report {

struct Run {
  const mpc::Blueprint& blueprint;
  const Settings& settings;  ///< with the automatic choices filled in
  const sim::Trace& trace;
  std::span<const double> initial_input{};  ///< empty: the operating point
};

/// For `save_page`.
Page run_page(std::string_view title, const Run& run, const sim::Assessment& assessment);

/// The sizes of the controller, and the solver's settings.
std::string describe_run(const Run& run);
/// What became of the plant. A page leads with it.
Html banner(const sim::Assessment& assessment);
/// The banner, and whether every step was solved.
Html verdict(const Run& run, const sim::Assessment& assessment);
Html headline(const Run& run);

/// A figure a signal, with its limits and reference: outputs, inputs, limited rates and
/// combinations, and measured disturbances.
Html signal_charts(const Run& run);
/// Which limits bind, and when.
Html active_limits(const Run& run);
/// The steps that were not solved, fell back or gave up a rate limit; empty if there are none.
Html troubled_steps(const Run& run);
/// The distribution of a step's time, and its course.
Html time_charts(const Run& run);

/// A fixed budget is meant to be spent, so that alone is no trouble.
bool is_troubled(const Step& step, const Settings& settings) noexcept;

/// The name of a signal in a group of limits (mpc/bounds.hpp).
std::string signal_name(const Design& design, std::size_t group, std::size_t signal);

/// Such as "cpu, f64, K = 50, warm". Checkpoints store it.
std::string describe_solver(const Settings& settings);

}  // namespace dfgm::report
