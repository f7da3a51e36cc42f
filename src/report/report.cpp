#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/json.hpp"

namespace dfgm::report {
namespace {

constexpr Advice step_advice{
    "the move is from the last iterate, which misses the tolerance",
    "the optimum is not verified: if an unstable plant saturates, shorten the horizon; else raise "
    "--max-steps, or loosen --tolerance",
    "the hard limits cannot all hold: soften those on outputs with soft_quadratic",
    "the cost falls without limit: add an input or rate weight",
    "the measurement is not usable: the loop has diverged",
    "the device failed: try --backend cpu"};

template <class Entry, class Member>
std::vector<Entry> of_each_step(const Run& run, Member Step::*member) {
  std::vector<Entry> values;
  values.reserve(run.trace.steps.size());
  for (const Step& step : run.trace.steps) values.push_back(step.*member);
  return values;
}

Content flag_field(const Run& run, bool Step::*flag, std::string_view label, const char* meaning) {
  std::vector<std::size_t> steps;
  for (std::size_t k = 0; k < run.trace.steps.size(); ++k) {
    if (run.trace.steps[k].*flag) steps.push_back(k);
  }
  return steps.empty() ? Content{} : field(label, name_places(steps, "step") + ": " + meaning);
}

// A NaN is passed on, so that no figure looks better for it.
Content tracking_table(const Run& run) {
  const sim::Trace& trace = run.trace;
  const Signals& outputs = run.design().model.outputs;
  const std::size_t last = trace.y.rows() - 1;
  Table rows{{"output", "unit", "at the end", "reference", "RMS error", "peak error"}};
  for (std::size_t i = 0; i < trace.y.cols(); ++i) {
    double peak = 0;
    double rms = 0;
    for (std::size_t k = 0; k <= last; ++k) {
      const double error = std::abs(trace.y(k, i) - trace.reference(k, i));
      if (std::isnan(error) || error > peak) peak = error;
      rms = std::hypot(rms, error / std::sqrt(static_cast<double>(last + 1)));
    }
    rows.push_back({outputs.names[i], outputs.units[i], fmt::format("{:.5g}", trace.y(last, i)),
                    fmt::format("{:.5g}", trace.reference(last, i)), format_number(rms),
                    format_number(peak)});
  }
  return table(rows);
}

Content time_charts(const Run& run) {
  const double sample_time = run.design().model.sample_time;
  const Vector& times_us = run.trace.time_us;
  const auto late =
      std::ranges::count_if(times_us, [&](double time) { return time > 1e6 * sample_time; });
  return caption(fmt::format("From measurement to move. Steps longer than the sample time: {}.",
                             late)) +
         grid(draw({.title = "Distribution",
                    .unit = "% of the steps",
                    .x_label = "take at least so many µs",
                    .log_x = true,
                    .log_y = true,
                    .series = {exceedance(times_us, times_us.size(), "", "c0")},
                    .height = 280}) +
              line_chart({.title = "Time of a step",
                          .unit = "µs",
                          .sample_time = sample_time,
                          .stairs = true,
                          .lines = {{times_us}},
                          .max = 1e6 * sample_time}) +
              line_chart({.title = "Iterations",
                          .sample_time = sample_time,
                          .stairs = true,
                          .lines = {{of_each_step<double>(run, &Step::iterations)}}}));
}

}  // namespace

std::size_t Run::troubled() const {
  return std::ranges::count_if(trace.steps,
                               [this](const Step& step) { return is_troubled(step, settings); });
}

bool Run::passed() const {
  // Otherwise, an exact step that is `budget_spent` has a verified plan with fewer limits.
  const bool all_verified = !settings.max_steps && trace.held_steps == 0;
  return !assessment.failed() && std::ranges::all_of(trace.steps, [&](const Step& step) {
    return succeeded(step.status, settings) ||
           (step.status == Status::budget_spent && all_verified);
  });
}

Content banner(const sim::Assessment& assessment, bool trouble) {
  const bool clean = assessment.verdict == sim::Verdict::ok && !assessment.held && !trouble;
  const Tone tone = assessment.failed() ? Tone::bad : clean ? Tone::good : Tone::neutral;
  const std::string_view word = to_string(assessment.verdict);
  return {labelled_notice(tone, word, assessment.reason).markup,
          field("verdict", fmt::format("{}. {}", word, assessment.reason)).text};
}

Content controller_field(const mpc::Blueprint& blueprint) {
  const Design& design = blueprint.design;
  const std::string reduced = design.reduce_to ? fmt::format(" cut to {}", *design.reduce_to) : "";
  return field(
      "controller",
      fmt::format("{}{}, {}, {}; horizon {}: {}, {}", counted(design.model.A.rows(), "state"),
                  reduced, counted(design.model.B.cols(), "input"),
                  counted(design.model.C.rows(), "output"), design.horizon.steps,
                  counted(blueprint.condensed.problem.P.rows(), "variable"),
                  counted(blueprint.condensed.rows.size(), "row")));
}

Content run_summary(const Run& run, const Content& about) {
  const std::size_t troubled = run.troubled();
  Content all = banner(run.assessment, troubled > 0);
  if (troubled > 0) {
    all.markup +=
        notice(Tone::bad,
               fmt::format("{} of {} steps were not solved, fell back or gave up a rate limit.",
                           troubled, run.trace.steps.size()))
            .markup;
  }
  all += controller_field(*run.blueprint) + about + backend_field(run.settings) +
         method_field(run.settings);
  all += status_fields(of_each_step<Status>(run, &Step::status), run.settings, "step", step_advice);
  if (run.settings.iterations) {
    all += field("error in u",
                 "over each input's scale, " +
                     describe_bounds(of_each_step<double>(run, &Step::error_bound), "step"));
  }
  all += flag_field(run, &Step::fallback, "fallback",
                    "the move is from softened or fewer limits, or is held");
  all += flag_field(run, &Step::rate_relaxed, "rate limit", "it gave way to an amplitude limit");
  all += iterations_field(of_each_step<double>(run, &Step::iterations));
  return all + field("time", describe_times(run.trace.time_us)) + active_limits(run);
}

Content run_charts(const Run& run) {
  return troubled_steps(run) + heading("Signals") + signal_charts(run) + heading("Solve times") +
         time_charts(run);
}

Page run_page(std::string title, const Run& run, const Content& about, bool with_charts) {
  return {std::move(title), run_summary(run, about) + tracking_table(run) +
                                (with_charts ? run_charts(run) : Content{})};
}

Json to_json(const Run& run) {
  Json statuses = Json::array();
  for (const Step& step : run.trace.steps) statuses.push_back(to_string(step.status));
  return {{"verdict", to_string(run.assessment.verdict)},
          {"reason", run.assessment.reason},
          {"u", rows_json(run.trace.u)},
          {"y", rows_json(run.trace.y)},
          {"status", statuses},
          {"iterations", of_each_step<int>(run, &Step::iterations)},
          {"fallback", of_each_step<bool>(run, &Step::fallback)},
          {"rate_relaxed", of_each_step<bool>(run, &Step::rate_relaxed)},
          {"error_bound", of_each_step<double>(run, &Step::error_bound)},
          {"time_us", run.trace.time_us},
          {"backend", to_string(run.settings.backend)},
          {"precision", to_string(run.settings.precision)}};
}

}  // namespace dfgm::report
