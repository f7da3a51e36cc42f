#include "simulate.hpp"

#include <fmt/core.h>

#include <memory>

#include "design/verdict/judge.hpp"
#include "io/controller_file.hpp"
#include "io/output.hpp"
#include "io/trace.hpp"
#include "json_output.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "report/report.hpp"
#include "simulate_outputs.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

void check_simulate_outputs(const SimulateOptions& options, const io::ControllerFile& file) {
  check_outputs(
      {{"-o", options.output}, {"--report", options.report}, {"--export-qp", options.problems}},
      file.sources);
  if (options.output) io::check_arrays_path(*options.output);
  if (options.report) report::check_page_path(*options.report);
  if (options.problems) io::check_problems_path(*options.problems);
}

sim::Trace run_loop(mpc::Core& controller, sim::Plant& plant, const sim::Scenario& scenario,
                    bool record_problems) {
  ProgressLine progress("simulating", scenario.steps);
  return sim::simulate(controller, plant, scenario,
                       {.problems = record_problems, .after_step = [&] { progress.advance(); }});
}

void write_outputs(const SimulateOptions& options, const report::Run& run,
                   const sim::Judgement& judgement) {
  const ProgressLine progress("writing");
  if (options.output) io::save_trace(*options.output, run.blueprint.design.model, run.trace);
  if (options.problems) io::save_problems(*options.problems, run.blueprint, run.trace);
  if (options.report) {
    report::save_page(*options.report,
                      report::run_page(options.file.filename().string(), run, judgement));
  }
}

void print_simulation(const SimulateOptions& options, const report::Run& run,
                      const sim::Judgement& judgement, bool own_plant) {
  const Model& model = run.blueprint.design.model;
  print_field("controller", options.file.string() + ": " + describe_controller(run.blueprint));
  print_field("loop", fmt::format("{} of {:g} s on {}", counted(run.trace.steps.size(), "step"),
                                  model.sample_time, own_plant ? "a separate plant" : "the model"));
  print_closed_loop(run.blueprint, run.trace, run.settings);
  print_last_outputs(model, run.trace);
  print_verdict(judgement);
  for (const auto& path : {options.output, options.problems, options.report}) {
    if (path) print_field("written", path->string());
  }
}

}  // namespace

ExitCode run_simulate(const SimulateOptions& options) {
  std::optional<ProgressLine> progress(std::in_place, "setting up");
  const io::ControllerFile file = io::read_controller_file(options.file);
  if (!file.scenario) {
    file.document.refuse("simulation", "is missing; add a [simulation] table with steps");
  }
  const sim::Scenario& scenario = *file.scenario;
  check_simulate_outputs(options, file);
  mpc::Core controller = file.locating([&] { return mpc::Core(file.design, options.settings); });
  const std::unique_ptr<sim::Plant> plant =
      file.locating([&] { return sim::make_plant(controller.design(), scenario); });
  progress.reset();

  const sim::Trace trace = run_loop(controller, *plant, scenario, options.problems.has_value());
  const report::Run run{controller.blueprint(), controller.settings(), trace,
                        scenario.initial_input};
  progress.emplace("judging");
  const sim::Judgement judgement = design::judge_simulation(controller, scenario, trace);
  progress.reset();
  write_outputs(options, run, judgement);
  if (options.json) {
    print_json(controller.settings(), trace, judgement);
  } else {
    print_simulation(options, run, judgement, scenario.plant.has_value());
  }
  return all_steps_succeeded(trace, options.settings) && !judgement.failed() ? ExitCode::success
                                                                             : ExitCode::unsolved;
}

}  // namespace dfgm::cli
