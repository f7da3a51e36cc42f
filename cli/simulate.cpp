// dfgm simulate
#include "command.hpp"
#include "design/verdict/assess.hpp"
#include "io/results.hpp"
#include "progress.hpp"

namespace dfgm::cli {

void add_trace_outputs(Command& command, std::optional<Path>& problems) {
  command.add_output("-o", "OUT", "Write the signals to a .csv, .npz or .mat file", command.output,
                     io::check_arrays_path);
  command.add_output("--export-qp", "FILE",
                     "Write each step's QP to a .npz or .mat file for 'dfgm solve'", problems,
                     io::check_matrices_path);
}

bool run_simulate(Command& command) {
  std::optional<Path> problems;
  command.add_files("CONTROLLER", "A TOML controller file with a [simulation] table");
  command.add_settings();
  add_trace_outputs(command, problems);
  command.add_report();
  command.parse();
  const Path& path = command.files.front();
  const io::Specification spec = io::read_controller_file(path);
  if (spec.scenario.steps == 0) {
    spec.document->refuse("simulation", "is missing; add a [simulation] table with steps");
  }
  command.check_outputs(spec.sources);

  std::optional<ProgressLine> progress(std::in_place, "simulating", spec.scenario.steps);
  const report::Run run = design::simulate(
      spec, nullptr, command.settings,
      {.problems = problems.has_value(), .after_step = [&] { progress->advance(); }});
  progress.emplace("writing");
  if (command.output) io::save_trace(*command.output, run.design().model, run.trace);
  if (problems) io::save_problems(*problems, *run.blueprint, run.trace);
  const Content about =
      field("loop", fmt::format("{} of {:g} s on {}", counted(spec.scenario.steps, "step"),
                                run.design().model.sample_time,
                                spec.scenario.plant ? "a separate plant" : "the model"));
  const report::Page page =
      report::run_page(path.filename().string(), run, about, command.report.has_value());
  progress.reset();
  command.show(page, [&] { return report::one_line(to_json(run)); });
  return run.passed();
}

}  // namespace dfgm::cli
