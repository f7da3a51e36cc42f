// The list of commands, and the flags of those that solve and simulate.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "bench.hpp"
#include "devices.hpp"
#include "flags.hpp"
#include "io/controller_file.hpp"
#include "io/errors.hpp"
#include "iter.hpp"
#include "simulate_summary.hpp"
#include "solve.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

void add_problem_files(CLI::App& command, Files& files) {
  add_files(command, "FILE",
            "NPZ, MAT, JSON or QPS files, or OQP folders: samples in the order given", files);
}

std::optional<BatchDevice> parse_device(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::optional<int> index = parse_number<int>(text.substr(0, colon));
  if (!index) return {};
  if (colon == std::string::npos) return BatchDevice{*index};
  const std::optional<int> units = parse_number<int>(text.substr(colon + 1));
  if (!units) return {};
  return BatchDevice{*index, units};
}

void add_batch_flags(CLI::App& command, SolveOptions& options) {
  CLI::Option* batch =
      command.add_flag("--batch", options.batch, "The samples are independent: solve many at once");
  add_whole_number(command, "--threads", "N", "Host threads for a batch (default: one a core)",
                   options.batch_options.threads);
  add_value(command, "--devices", "INDEX[:UNITS],...",
            "Share a batch among these devices, or parts with so many compute units",
            "a list such as 0,1 or 0:6",
            [&devices = options.batch_options.devices](const std::string& text) {
              for (const std::string& entry : parse_list(text)) {
                const auto device = parse_device(entry);
                if (!device) return false;
                devices.push_back(*device);
              }
              return !devices.empty();
            });
  add_path(command, "--warm-start", "FILE",
           "Start a batch from the y of a .npz, .mat or .json file, such as -o writes",
           options.warm_start);
  for (const char* flag : {"--threads", "--devices", "--warm-start"}) {
    command.get_option(flag)->needs(batch);
  }
  batch->excludes("--kernel")->excludes("--resident");
  command.get_option("--devices")->excludes("--device");
  command.get_option("--warm-start")->excludes("--cold");
}

void add_solve(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "solve", "Solve a quadratic program, or a sequence", run_solve);
  add_problem_files(command, options.files);
  add_solver_flags(command, options.settings);
  add_batch_flags(command, options);
  add_output(command, options, {"-o", &options.output, io::check_arrays_path}, "OUT",
             "Write the results to a .npz, .mat or .csv file");
}

void add_iter_plant(CLI::App& command, tokamak::Options& study) {
  const auto add_input = [&command](const char* flag, const char* help, Path& path) {
    add_value(command, flag, "FILE", help, "a file name", [&path](const std::string& text) {
      path = text;
      return !text.empty();
    });
  };
  command.add_flag("--derated", study.derated,
                   "Weaken the supplies and narrow the current margins, so that many rows bind");
  command.add_flag("--hard-limits", study.hard_limits, "Make the limits on coil currents hard");
  add_input("--machine", "The TOML file of another tokamak", study.machine);
  add_input("--plant", "A .npz, .mat or .json file whose linear plant replaces the derived ones",
            study.plant);
}

void add_iter_outputs(CLI::App& command, IterOptions& options) {
  add_trace_outputs(command, options, options.problems);
  add_output(command, options,
             {"--export-controller", &options.controller, io::check_controller_path}, "FILE.toml",
             "Write the scenario as a controller file for 'dfgm simulate'");
  add_output(command, options, {"--export-plant", &options.plant, tokamak::check_plant_path},
             "FILE", "Write the scenario's open-loop plant to a .npz or .mat file for --plant");
  add_report(command, options);
}

void add_iter(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "iter", "Control the current and shape of ITER's plasma", run_iter);
  command
      .add_option_function<std::string>(
          "SCENARIO", [&scenario = options.scenario](const std::string& name) { scenario = name; },
          "A disturbance at an equilibrium (default: all). For ITER:\n"
          "disruption-t75, elm-t75, transition-t75, vde-t75,\n"
          "disruption-t168, elm-t168, transition-t168, vde-t168,\n"
          "disruption-t580, elm-t580, transition-t580, vde-t580")
      ->type_name("");
  add_solver_flags(command, options.settings);
  add_iter_plant(command, options.study);
  add_iter_outputs(command, options);
  command.add_flag("--paper", options.paper,
                   "Repeat the paper's study of accuracy and time on this machine");
  command.parse_complete_callback([&paper = options.paper, &given = command] {
    for (const char* flag :
         {"--iterations", "--max-steps", "--tolerance", "--cold", "--precision", "--backend",
          "--kernel", "--resident", "-o", "--export-qp", "--export-controller", "--export-plant"}) {
      if (!paper || given.count(flag) == 0) continue;
      io::fail("--paper takes no {}: it chooses the solvers, and writes only --report", flag);
    }
  });
}

void add_devices(CLI::App& app) {
  app.add_subcommand("devices", "List the instruction set and the devices")
      ->callback(print_devices);
}

void add_bench(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "bench", "Time the back ends side by side on a problem", run_bench);
  Settings& settings = options.settings;
  add_problem_files(command, options.files);
  add_whole_number(command, "--iterations", "K",
                   fmt::format("Iterations a sample (default: {})", *settings.iterations),
                   settings.iterations);
  add_solver_flags(command, settings, {"precision"});
  add_whole_number(command, "--device", "INDEX", "A device from 'dfgm devices' (default: each)",
                   settings.device);
}

/// CLI11 would say only that a command is required.
void require_command(CLI::App& app, std::string_view first) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (std::ranges::count(names, first) > 0) return;
  if (first.starts_with('-') && app.get_option_no_throw(std::string(first)) != nullptr) return;
  const auto fault = first.empty() ? "no command" : fmt::format("'{}' is not a command", first);
  io::fail("{}: choose one of {}, or --help", fault, join(names, ", "));
}

}  // namespace

ExitCode run_command_line(int argc, const char* const* argv) {
  ExitCode code = ExitCode::success;
  CLI::App app("A real-time solver and toolkit for linear model predictive control", "dfgm");
  app.footer(
      "Exit code: 0 if every sample is solved, or spent the budget of --iterations; 1 if not,\n"
      "or if a design tool finds a fault; 2 for bad usage, a bad file or a missing device.");
  app.set_version_flag("--version", "dfgm " DFGM_VERSION, "Print the version and exit");
  add_solve(app, code);
  add_simulate(app, code);
  add_iter(app, code);
  add_review(app, code);
  add_campaign(app, code);
  add_tune(app, code);
  add_learn(app, code);
  add_codegen(app, code);
  add_devices(app);
  add_bench(app, code);
  app.require_subcommand(1);
  require_command(app, argc > 1 ? argv[1] : "");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
  } catch (const CLI::CallForVersion& version) {
    print_line(version.what());
  } catch (const CLI::ParseError& error) {
    io::fail("{} (see --help)", error.what());
  }
  return code;
}

}  // namespace dfgm::cli
