#include "iter.hpp"

#include <algorithm>

#include "design/verdict/plasma.hpp"
#include "io/results.hpp"
#include "progress.hpp"

namespace dfgm::cli {
namespace {

IterRun run_scenarios(const tokamak::Options& options, const std::optional<std::string>& name,
                      const Settings& settings, bool records, bool judges) {
  std::optional<ProgressLine> progress(std::in_place, "deriving the plant");
  IterRun iter{options, tokamak::Study(options)};
  const std::vector<tokamak::Case> chosen =
      name ? std::vector{iter.study.find(*name)} : iter.study.cases();
  progress.emplace("scenarios", chosen.size());
  design::PlasmaAssessor assessor(iter.study);
  for (const tokamak::Case& scenario : chosen) {
    tokamak::Run run = iter.study.run(scenario, settings, {.problems = records});
    if (judges) run.assessment = assessor.assess(scenario, run);
    iter.scenarios.push_back({scenario, std::move(run)});
    progress->advance();
  }
  return iter;
}

template <class Entry>
void append(std::vector<Entry>& all, const std::vector<Entry>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

void append(Matrix& all, const Matrix& more) {
  Matrix both(all.rows() + more.rows(), more.cols());
  std::ranges::copy(entries(more), std::ranges::copy(entries(all), both.data()).out);
  all = std::move(both);
}

/// The steps of one scenario after those of another, with the first of the worst verdicts.
report::Run stacked(const std::vector<ScenarioRun>& scenarios) {
  using sim::Trace;
  const auto verdict_of = [](const ScenarioRun& each) { return each.loop.assessment.verdict; };
  const ScenarioRun& worst = *std::ranges::max_element(scenarios, {}, verdict_of);
  report::Run whole{
      scenarios.front().loop.blueprint, worst.loop.settings, {}, {}, worst.loop.assessment};
  if (scenarios.size() > 1 && (verdict_of(worst) != sim::Verdict::ok || whole.assessment.held)) {
    whole.assessment.reason =
        fmt::format("In {} of {} scenarios, such as {}: {}",
                    std::ranges::count(scenarios, verdict_of(worst), verdict_of), scenarios.size(),
                    worst.scenario.name, whole.assessment.reason);
  }
  Trace& all = whole.trace;
  for (const ScenarioRun& each : scenarios) {
    const Trace& trace = each.loop.trace;
    for (const auto matrix : {&Trace::u, &Trace::y, &Trace::reference, &Trace::disturbance,
                              &Trace::theta, &Trace::q, &Trace::l, &Trace::u_bound}) {
      append(all.*matrix, trace.*matrix);
    }
    append(all.steps, trace.steps);
    append(all.time_us, trace.time_us);
    append(all.active_rows, trace.active_rows);
    all.held_steps += trace.held_steps;
  }
  return whole;
}

/// The file of `dfgm simulate`, in which steps and times start anew with each scenario.
void save_steps(const Path& path, const IterRun& iter, const report::Run& whole) {
  const Model& model = whole.design().model;
  io::Texts names;
  io::Integers steps;
  Vector times;
  Vector vs_current;
  Matrix gap_errors;
  for (const auto& [scenario, loop] : iter.scenarios) {
    for (std::size_t k = 0; k < loop.trace.steps.size(); ++k) {
      names.push_back(scenario.name);
      steps.push_back(static_cast<std::int64_t>(k));
      times.push_back(static_cast<double>(k) * model.sample_time);
    }
    append(vs_current, loop.vs_current);
    append(gap_errors, loop.gap_errors);
  }
  std::vector<io::OutputArray> arrays = io::trace_arrays(path, model, whole.trace);
  for (io::OutputArray& array : arrays) {
    if (array.name == "step") array.values = steps;
    if (array.name == "time") array.values = times;
  }
  arrays.insert(arrays.begin(), {"scenario", {names.size()}, names});
  arrays.push_back(io::OutputArray::of("gap_error", gap_errors));
  if (!vs_current.empty()) arrays.push_back({"vs_current", {vs_current.size()}, vs_current});
  io::write_arrays(path, arrays);
}

std::string iter_json(const IterRun& iter, const report::Run& whole) {
  Json object{{"verdict", to_string(whole.assessment.verdict)},
              {"reason", whole.assessment.reason},
              {"machine", iter.study.machine_name()},
              {"backend", to_string(whole.settings.backend)},
              {"precision", to_string(whole.settings.precision)}};
  for (const ScenarioRun& each : iter.scenarios)
    object["scenarios"].emplace_back(figures_of(each)).update(to_json(each.loop));
  return report::one_line(object);
}

}  // namespace

bool run_iter(Command& command) {
  std::optional<std::string> name;
  tokamak::Options options;
  std::optional<Path> problems, controller, plant;
  bool paper = false;
  command.add("SCENARIO", "",
              "A disturbance at an equilibrium (default: all). For ITER:\n"
              "disruption-t75, elm-t75, transition-t75, vde-t75,\n"
              "disruption-t168, elm-t168, transition-t168, vde-t168,\n"
              "disruption-t580, elm-t580, transition-t580, vde-t580",
              name);
  command.add_settings();
  command.add_flag("--derated",
                   "Weaken the supplies and narrow the current margins, so that many rows bind",
                   options.derated);
  command.add_flag("--hard-limits", "Make the limits on coil currents hard", options.hard_limits);
  command.add("--machine", "FILE", "The TOML file of another tokamak", options.machine);
  command.add("--plant", "FILE",
              "A .npz, .mat or .json file whose linear plant replaces the derived ones",
              options.plant);
  add_trace_outputs(command, problems);
  command.add_output("--export-controller", "FILE.toml",
                     "Write the scenario as a controller file for 'dfgm simulate'", controller,
                     io::check_controller_path);
  command.add_output("--export-plant", "FILE",
                     "Write the scenario's open-loop plant to a .npz or .mat file for --plant",
                     plant, io::check_matrices_path);
  command.add_report();
  command.add_flag("--paper", "Repeat the paper's study of accuracy and time on this machine",
                   paper);
  command.parse();
  for (const char* flag :
       {"--iterations", "--max-steps", "--tolerance", "--cold", "--precision", "--backend",
        "--kernel", "--resident", "-o", "--export-qp", "--export-controller", "--export-plant"}) {
    if (!paper || !command.has(flag)) continue;
    io::fail("--paper takes no {}: it chooses the solvers, and writes only --report", flag);
  }
  if ((controller || plant) && !name) {
    io::fail("--export-{} needs a scenario, such as disruption-t580, to choose the plant",
             controller ? "controller" : "plant");
  }
  command.check_outputs({options.machine, options.plant});
  // The paper's study is one of solvers, for which exact loops only supply problems.
  if (paper)
    return repeat_paper(command, [&] { return run_scenarios(options, name, {}, true, false); });

  const IterRun iter = run_scenarios(options, name, command.settings, problems.has_value(), true);
  const report::Run whole = stacked(iter.scenarios);
  if (command.output) save_steps(*command.output, iter, whole);
  if (problems) io::save_problems(*problems, *whole.blueprint, whole.trace);
  if (plant) iter.study.save_plant(iter.scenarios.front().scenario, *plant);
  if (controller) {  // last, so that its arrays take no name of another output
    const tokamak::Export exported = iter.study.exported(iter.scenarios.front().scenario);
    io::save_controller_file(*controller, {exported.design, exported.scenario});
  }
  command.show(iter_page(iter, whole, command.report.has_value()),
               [&] { return iter_json(iter, whole); });
  return whole.passed();
}

}  // namespace dfgm::cli
