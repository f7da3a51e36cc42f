// dfgm simulate
#include <fmt/core.h>

#include <memory>

#include "design/verdict/assess.hpp"
#include "flags.hpp"
#include "io/controller_file.hpp"
#include "io/output.hpp"
#include "io/results.hpp"
#include "json_output.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "report/report.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct SimulateOptions : CommonFlags {
  Path file{};
  Settings settings{};
  std::optional<Path> problems{};
};

sim::Trace run_loop(mpc::Core& controller, sim::Plant& plant, const sim::Scenario& scenario,
                    bool record_problems) {
  ProgressLine progress("simulating", scenario.steps);
  return sim::simulate(controller, plant, scenario,
                       {.problems = record_problems, .after_step = [&] { progress.advance(); }});
}

void write_outputs(const SimulateOptions& options, const report::Run& run,
                   const sim::Assessment& assessment) {
  const ProgressLine progress("writing");
  if (options.output) io::save_trace(*options.output, run.blueprint.design.model, run.trace);
  if (options.problems) io::save_problems(*options.problems, run.blueprint, run.trace);
  if (options.report) {
    report::save_page(*options.report,
                      report::run_page(options.file.filename().string(), run, assessment));
  }
}

void print_simulation(const SimulateOptions& options, const report::Run& run,
                      const sim::Assessment& assessment, bool own_plant) {
  const Model& model = run.blueprint.design.model;
  print_field("controller", options.file.string() + ": " + describe_controller(run.blueprint));
  print_field("loop", fmt::format("{} of {:g} s on {}", counted(run.trace.steps.size(), "step"),
                                  model.sample_time, own_plant ? "a separate plant" : "the model"));
  print_closed_loop(run.blueprint, run.trace, run.settings);
  print_last_outputs(model, run.trace);
  print_verdict(assessment);
  options.print_written();
}

ExitCode run_simulate(const SimulateOptions& options) {
  std::optional<ProgressLine> progress(std::in_place, "setting up");
  const io::Specification file = io::read_controller_file(options.file);
  const sim::Scenario& scenario = file.scenario;
  if (scenario.steps == 0) {
    file.document->refuse("simulation", "is missing; add a [simulation] table with steps");
  }
  options.check_outputs(file.sources);
  mpc::Core controller = file.locating([&] { return mpc::Core(file.design, options.settings); });
  const std::unique_ptr<sim::Plant> plant =
      file.locating([&] { return sim::make_plant(controller.design(), scenario); });
  progress.reset();

  const sim::Trace trace = run_loop(controller, *plant, scenario, options.problems.has_value());
  const report::Run run{controller.blueprint(), controller.settings(), trace,
                        scenario.initial_input};
  progress.emplace("judging");
  const sim::Assessment assessment = design::assess_simulation(controller, scenario, trace);
  progress.reset();
  write_outputs(options, run, assessment);
  if (options.json) {
    print_json(controller.settings(), trace, assessment);
  } else {
    print_simulation(options, run, assessment, scenario.plant.has_value());
  }
  return all_steps_succeeded(trace, options.settings) && !assessment.failed() ? ExitCode::success
                                                                              : ExitCode::unsolved;
}

}  // namespace

void add_simulate(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "simulate", "Run a controller file in closed loop", run_simulate);
  add_file(command, "CONTROLLER", "A TOML controller file with a [simulation] table", options.file);
  add_solver_flags(command, options.settings);
  add_trace_outputs(command, options, options.problems);
  add_report(command, options);
}

}  // namespace dfgm::cli
