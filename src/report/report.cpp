#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/bar_charts.hpp"
#include "report/line_chart.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {
namespace {

/// A NaN is passed on, so that no figure looks better for it.
std::vector<std::string> tracking_row(const Run& run, std::size_t output) {
  const Signals& outputs = run.blueprint.design.model.outputs;
  double error = 0;
  double peak = 0;
  double norm = 0;
  for (std::size_t k = 0; k < run.trace.y.rows(); ++k) {
    error = run.trace.y(k, output) - run.trace.reference(k, output);
    if (std::isnan(error) || std::abs(error) > peak) peak = std::abs(error);
    norm = std::hypot(norm, error);
  }
  const double rms = norm / std::sqrt(static_cast<double>(run.trace.y.rows()));
  return {outputs.names[output], outputs.units[output], format_number(rms), format_number(peak),
          format_number(error)};
}

Html tracking_of(const Run& run) {
  Table rows{{"Output", "Unit", "RMS error", "Peak error", "Final error"}};
  for (std::size_t i = 0; i < run.trace.y.cols(); ++i) {
    if (run.blueprint.design.weights.output(i, i) > 0) rows.push_back(tracking_row(run, i));
  }
  return rows.size() > 1 ? heading("Tracking") + table(rows) : Html{};
}

}  // namespace

std::string describe_run(const Run& run) {
  const Design& design = run.blueprint.design;
  const Matrix& A = run.blueprint.condensed.problem.A;
  return fmt::format(
      "Inputs: {}, outputs: {}, sample time: {}, horizon: {} · QP: n = {}, m = {} · Solver: {}",
      design.model.B.cols(), design.model.C.rows(), format_duration(1e6 * design.model.sample_time),
      design.horizon.steps, run.blueprint.condensed.problem.P.rows(), A.rows(),
      describe_solver(run.settings));
}

Html banner(const sim::Assessment& assessment) {
  const bool clean = assessment.verdict == sim::Verdict::ok && !assessment.held;
  const Tone tone = clean ? Tone::good : Tone::neutral;
  return labelled_notice(assessment.failed() ? Tone::bad : tone, to_string(assessment.verdict),
                         assessment.reason, {});
}

// Nothing is green on the page of a run that went wrong.
Html verdict(const Run& run, const sim::Assessment& assessment) {
  const std::vector<Step>& steps = run.trace.steps;
  const bool ok = assessment.verdict == sim::Verdict::ok;
  const auto troubled = std::ranges::count_if(
      steps, [&](const Step& step) { return is_troubled(step, run.settings); });
  if (troubled > 0) {
    const Html trouble = notice(
        Tone::bad, fmt::format("{} of {} steps were not solved, fell back or gave up a rate limit.",
                               troubled, steps.size()));
    return ok ? trouble + paragraph(assessment.reason) : banner(assessment) + trouble;
  }
  const auto spent = std::ranges::count(steps, Status::budget_spent, &Step::status);
  if (spent == 0) return banner(assessment) + paragraph("Every step was solved to the tolerance.");
  return banner(assessment) +
         notice(Tone::neutral, fmt::format("{} of {} steps spent the fixed budget before they met "
                                           "the tolerance; the rest were solved.",
                                           spent, steps.size()));
}

Html headline(const Run& run) {
  const sim::Trace& trace = run.trace;
  std::size_t limited = 0;
  std::size_t most = 0;
  for (const auto& rows : trace.active_rows) {
    limited += !rows.empty();
    most = std::max(most, rows.size());
  }
  const Spread times = spread_of(trace.time_us);
  const double duration =
      static_cast<double>(trace.steps.size()) * run.blueprint.design.model.sample_time;
  return tiles(
      {{std::to_string(trace.steps.size()), fmt::format("steps, {} s", format_number(duration))},
       {format_share(limited, trace.steps.size()), "of steps are at a limit"},
       {std::to_string(most), "most rows active at once"},
       {format_duration(times.mean), "mean time of a step"},
       {format_duration(times.most), "worst time of a step"}});
}

Html time_charts(const Run& run) {
  const double sample_time = run.blueprint.design.model.sample_time;
  const Vector& times_us = run.trace.time_us;
  const Spread times = spread_of(times_us);
  const auto late =
      std::ranges::count_if(times_us, [&](double time) { return time > 1e6 * sample_time; });
  Vector iterations;
  for (const Step& step : run.trace.steps) iterations.push_back(step.iterations);
  return paragraph(fmt::format("From measurement to move: median {}, mean {}, p99 {}, worst {}. "
                               "Steps longer than the sample time: {}.",
                               format_duration(times.median), format_duration(times.mean),
                               format_duration(times.p99), format_duration(times.most), late)) +
         grid(time_histogram("Distribution", times_us) +
              line_chart({.title = "Time of a step",
                          .unit = "µs",
                          .sample_time = sample_time,
                          .stairs = true,
                          .lines = {{times_us}},
                          .max = 1e6 * sample_time}) +
              line_chart({.title = "Iterations",
                          .sample_time = sample_time,
                          .stairs = true,
                          .lines = {{iterations}}}));
}

Page run_page(std::string_view title, const Run& run, const sim::Assessment& assessment) {
  return {std::string(title), describe_run(run),
          verdict(run, assessment) + troubled_steps(run) + headline(run) + heading("Signals") +
              signal_charts(run) + heading("Active limits") + active_limits(run) +
              tracking_of(run) + heading("Solve times") + time_charts(run)};
}

std::string describe_solver(const Settings& settings) {
  return fmt::format("{}, {}, {}, {}", to_string(settings.backend), to_string(settings.precision),
                     settings.iterations ? fmt::format("K = {}", *settings.iterations) : "exact",
                     settings.warm_start ? "warm" : "cold");
}

}  // namespace dfgm::report
