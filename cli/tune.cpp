#include "design/tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "design/tune/search.hpp"
#include "design/tune/tune_report.hpp"
#include "io/controller_file.hpp"
#include "io/text.hpp"
#include "progress.hpp"
#include "simulate_outputs.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct TuneCommand {
  std::filesystem::path file;
  std::optional<std::filesystem::path> yardstick, output, report;
  design::TuneOptions options;
  bool json = false;
};

void print_tuning(const TuneCommand& command, const design::TuneReport& tuned) {
  print_field("search", describe_search(tuned));
  print_field("score", describe_score(tuned.options.priorities));
  for (const Table& table : {weight_table(tuned), score_table(tuned)}) {
    print_line();
    print_table(table);
  }
  print_line();
  print_line(verdict(tuned));
  for (const std::string& note : notes(tuned)) print_line(note);
  if (!command.output && tuned.gain.holds) print_line("To write the controller, add -o FILE.toml.");
  for (const auto& path : {command.output, command.report}) {
    if (path) print_field("written", path->string());
  }
}

void run_tune(TuneCommand command) {
  std::optional<ProgressLine> progress(std::in_place, "setting up");
  const design::Subject subject = design::load_subject(command.file);
  std::vector<std::filesystem::path> inputs = subject.sources;
  if (command.yardstick) {
    const io::ControllerFile file = io::read_controller_file(*command.yardstick);
    command.options.priorities.yardstick = file.design.weights;
    inputs.insert(inputs.end(), file.sources.begin(), file.sources.end());
  }
  check_controller_outputs(command.output, command.report, inputs);

  progress.emplace("tuning", command.options.evaluations);
  const design::TuneReport tuned = design::tune(
      subject, command.options, [&](double share) { progress->advance_to_share(share); });
  progress.reset();
  if (command.output) design::save_subject(*command.output, tuned.subject);
  if (command.report) {
    report::save_page(*command.report, tune_page(command.file.filename().string(), tuned));
  }
  if (command.json) {
    print_line(to_json(tuned));
  } else {
    print_tuning(command, tuned);
  }
}

/// The library checks the range.
void add_tune_number(CLI::App& command, const std::string& flag, const std::string& placeholder,
                     const std::string& help, double& target) {
  add_value(command, flag, placeholder, fmt::format("{} (default: {:g})", help, target), "a number",
            [&target](const std::string& text) {
              const std::optional<double> number = parse_number<double>(text);
              target = number.value_or(target);
              return number.has_value();
            });
}

void add_tune_search_flags(CLI::App& command, design::TuneOptions& options) {
  add_value(command, "--search", "LIST",
            "The weights to search, such as output:each,input,rate:2,soft (default: those of the "
            "cost that are not 0)",
            "a list", [&options](const std::string& text) {
              for (const std::string& entry : parse_list(text)) {
                options.search.emplace_back(io::trim(entry));
              }
              return !text.empty();
            });
  add_tune_number(command, "--range", "DECADES", "How far a weight may move either way",
                  options.range);
  const std::vector<std::string> methods = design::search::method_names();
  add_choice(command, "--method", "The search method", methods, methods.front(),
             [methods, &options](std::size_t index) { options.method = methods[index]; });
  add_count(command, "--evaluations", "Candidates to try", options.evaluations);
  add_count(command, "--runs", "Closed loops that score a candidate", options.runs);
  add_count(command, "--unseen", "Other closed loops that measure the gain", options.unseen);
  add_seed(command, options.seed);
}

}  // namespace

void add_tune(CLI::App& app, ExitCode& code) {
  const auto given = std::make_shared<TuneCommand>();
  CLI::App& command =
      add_command(app, "tune", "Search for a controller's best weights", [given, &code] {
        run_tune(*given);
        code = ExitCode::success;
      });
  design::TuneOptions& options = given->options;
  add_file(command, "CONTROLLER", "A TOML controller file", given->file);
  add_output(command, "-o", "OUT.toml", "Write the tuned controller", given->output);
  add_output(command, "--report", "OUT.html", "Write an HTML report", given->report);
  add_json(command, given->json);
  add_tune_search_flags(command, options);
  add_tune_number(command, "--effort", "W", "How much effort matters", options.priorities.effort);
  add_tune_number(command, "--violation", "W", "How much limits matter",
                  options.priorities.violation);
  add_output(command, "--yardstick", "FILE.toml",
             "Measure tracking and effort with the weights of this controller file",
             given->yardstick);
  add_threads(command, options.threads);
  add_solver_flags(command, options.settings);
}

}  // namespace dfgm::cli
