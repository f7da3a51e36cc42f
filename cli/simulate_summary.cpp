#include "simulate_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "devices.hpp"
#include "flags.hpp"
#include "mpc/bounds.hpp"
#include "report/report.hpp"
#include "solve.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

constexpr std::size_t most_ranges_named = 5;
constexpr std::size_t most_signals_named = 8;

Indices steps_where(const sim::Trace& trace, const std::function<bool(const Step&)>& holds) {
  Indices steps;
  for (std::size_t k = 0; k < trace.steps.size(); ++k) {
    if (holds(trace.steps[k])) steps.push_back(k);
  }
  return steps;
}

/// "steps 0-3, 9, 12-40, ..."
std::string name_steps(const Indices& steps) {
  std::vector<std::string> ranges;
  auto first = steps.begin();
  while (first != steps.end() && ranges.size() < most_ranges_named) {
    auto last = first;
    while (last + 1 != steps.end() && last[1] == *last + 1) ++last;
    ranges.push_back(last == first ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  if (first != steps.end()) ranges.emplace_back("...");
  return (steps.size() == 1 ? "step " : "steps ") + join(ranges, ", ");
}

std::string step_advice(Status status) {
  switch (status) {
    case Status::solved: break;
    case Status::budget_spent:
      return fmt::format(
          "the optimum is not verified: if an unstable plant saturates, shorten the horizon; else "
          "{}",
          unverified_advice);
    case Status::infeasible:
      return "the hard limits cannot all hold: soften those on outputs with soft_quadratic";
    case Status::unbounded: return "the cost falls without limit: add an input or rate weight";
    case Status::invalid_input: return "the measurement is not usable: the loop has diverged";
    case Status::device_error: return "the device failed: try --backend cpu";
  }
  return {};
}

/// What is promised of the moves of a fixed budget.
void print_move_error(const sim::Trace& trace, const Settings& settings) {
  if (!settings.iterations || trace.steps.empty()) return;
  std::vector<double> bounds(trace.steps.size());
  std::ranges::transform(trace.steps, bounds.begin(), &Step::error_bound);
  print_field("error in u", "over each input's scale, " + describe_bounds(bounds, "step"));
}

void print_flags(const sim::Trace& trace) {
  if (const Indices steps = steps_where(trace, &Step::fallback); !steps.empty()) {
    print_field("fallback",
                name_steps(steps) + ": the move is from softened or fewer limits, or is held");
  }
  if (const Indices steps = steps_where(trace, &Step::rate_relaxed); !steps.empty()) {
    print_field("rate limit", name_steps(steps) + ": it gave way to an amplitude limit");
  }
}

void print_binding_limits(const mpc::Blueprint& blueprint, const sim::Trace& trace) {
  using Signal = std::pair<std::size_t, std::size_t>;  // its group, and its place in that
  std::map<Signal, std::size_t> counts;
  std::size_t steps = 0;
  std::size_t most_rows = 0;
  for (const std::vector<std::uint32_t>& active : trace.active_rows) {
    std::set<Signal> signals;
    for (const std::uint32_t i : active) {
      signals.emplace(blueprint.condensed.rows[i].group, blueprint.condensed.rows[i].signal);
    }
    for (const Signal& signal : signals) ++counts[signal];
    steps += active.empty() ? 0 : 1;
    most_rows = std::max(most_rows, active.size());
  }
  print_field("limits", steps == 0
                            ? "none binds"
                            : fmt::format("bind in the plans of {}, up to {} at once",
                                          counted(steps, "step"), counted(most_rows, "row")));
  std::vector<std::pair<Signal, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  ranked.resize(std::min(ranked.size(), most_signals_named));
  for (const auto& [signal, count] : ranked) {
    const std::string name = report::signal_name(blueprint.design, signal.first, signal.second);
    print_field("", fmt::format("  {}: {}", name, counted(count, "step")));
  }
  if (counts.size() > ranked.size()) {
    print_field("", "  and " + counted(counts.size() - ranked.size(), "more signal"));
  }
}

}  // namespace

bool all_steps_succeeded(const sim::Trace& trace, const Settings& settings) {
  // Otherwise, an exact step that is `budget_spent` has a verified plan with fewer limits.
  const bool all_verified = !settings.max_steps && trace.held_steps == 0;
  return std::ranges::all_of(trace.steps, [&](const Step& step) {
    return succeeded(step.status, settings) ||
           (step.status == Status::budget_spent && all_verified);
  });
}

std::string describe_controller(const mpc::Blueprint& blueprint) {
  const Design& design = blueprint.design;
  const std::string reduced = design.reduce_to ? fmt::format(" cut to {}", *design.reduce_to) : "";
  return fmt::format("{}{}, {}, {}; horizon {}: {}, {}", counted(design.model.A.rows(), "state"),
                     reduced, counted(design.model.B.cols(), "input"),
                     counted(design.model.C.rows(), "output"), design.horizon.steps,
                     counted(blueprint.condensed.problem.P.rows(), "variable"),
                     counted(blueprint.condensed.rows.size(), "row"));
}

void print_closed_loop(const mpc::Blueprint& blueprint, const sim::Trace& trace,
                       const Settings& settings) {
  print_field("back end", describe_backend(settings));
  print_field("method", describe_method(settings));
  std::vector<Status> statuses;
  Vector iterations;
  for (const Step& step : trace.steps) {
    statuses.push_back(step.status);
    iterations.push_back(step.iterations);
  }
  print_statuses(statuses, settings,
                 "the move is from the last iterate, which misses the tolerance", name_steps,
                 step_advice);
  print_move_error(trace, settings);
  print_flags(trace);
  print_binding_limits(blueprint, trace);
  print_iterations(iterations);
  print_field("time", format_times(trace.time_us));
}

void print_verdict(const sim::Assessment& assessment) {
  print_field("verdict", fmt::format("{}. {}", to_string(assessment.verdict), assessment.reason));
}

void print_last_outputs(const Model& model, const sim::Trace& trace) {
  const std::size_t last = trace.y.rows() - 1;
  const std::size_t shown = std::min(trace.y.cols(), most_signals_named);
  for (std::size_t i = 0; i < shown; ++i) {
    const std::string& unit = model.outputs.units[i];
    print_field(
        i == 0 ? "at the end" : "",
        fmt::format("{} = {:.5g}{}{}, reference {:.5g}", model.outputs.names[i], trace.y(last, i),
                    unit.empty() ? "" : " ", unit, trace.reference(last, i)));
  }
  if (shown < trace.y.cols())
    print_field("", "and " + counted(trace.y.cols() - shown, "more output"));
}

void add_trace_outputs(CLI::App& command, CommonFlags& flags, std::optional<Path>& problems) {
  add_output(command, flags, {"-o", &flags.output, io::check_arrays_path}, "OUT",
             "Write the signals to a .csv, .npz or .mat file");
  add_output(command, flags, {"--export-qp", &problems, io::check_problems_path}, "FILE",
             "Write each step's QP to a .npz or .mat file for 'dfgm solve'");
}

}  // namespace dfgm::cli
