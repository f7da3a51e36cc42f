#include "design/learn/learn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "design/learn/learn_report.hpp"
#include "design/learn/trainer.hpp"
#include "progress.hpp"
#include "simulate_outputs.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct LearnCommand {
  std::filesystem::path file;
  std::optional<std::filesystem::path> output, report;
  design::LearnOptions options;
  bool json = false;
};

void print_learned(const LearnCommand& command, const design::Learned& learned) {
  for (const auto& field : training_fields(learned)) print_field(field[0], field[1]);
  for (const Table& table : {budget_table(learned), settings_table(learned)}) {
    print_line();
    print_table(table);
  }
  print_line();
  bool pays = false;
  for (const design::Verdict& verdict : {budget_verdict(learned), settings_verdict(learned)}) {
    print_line(verdict.text);
    pays = pays || verdict.pays;
  }
  for (const std::string& note : notes(learned)) print_line(note);
  if (pays && !command.output) print_line("To write the controller, add -o FILE.toml.");
  for (const auto& path : {command.output, command.report}) {
    if (path) print_field("written", path->string());
  }
}

void run_learn(LearnCommand command) {
  std::optional<ProgressLine> progress(std::in_place, "setting up");
  const design::Subject subject = design::load_unlearned_subject(command.file);
  check_controller_outputs(command.output, command.report, subject.sources);

  progress.emplace("learning", 100);
  command.options.progress = [&](double share) { progress->advance_to_share(share); };
  const design::Learned learned = design::learn(subject, command.options);
  progress.reset();
  if (command.output) design::save_subject(*command.output, learned.subject);
  if (command.report) {
    report::save_page(*command.report, learn_page(command.file.filename().string(), learned));
  }
  if (command.json) {
    print_line(to_json(learned));
  } else {
    print_learned(command, learned);
  }
}

bool parse_hidden_widths(const std::string& text, std::vector<std::size_t>& widths) {
  widths.clear();
  for (const std::string& entry : parse_list(text)) {
    widths.push_back(parse_number<std::size_t>(entry).value_or(0));
  }
  return !widths.empty() && std::ranges::count(widths, 0) == 0;
}

}  // namespace

void add_learn(CLI::App& app, ExitCode& code) {
  const auto given = std::make_shared<LearnCommand>();
  CLI::App& command =
      add_command(app, "learn", "Train a network that gives the solver its start", [given, &code] {
        run_learn(*given);
        code = ExitCode::success;
      });
  design::LearnOptions& options = given->options;
  add_file(command, "CONTROLLER", "A TOML controller file", given->file);
  add_output(command, "-o", "OUT.toml", "Write the controller with its network", given->output);
  add_output(command, "--report", "OUT.html", "Write an HTML report", given->report);
  add_json(command, given->json);
  add_count(command, "--runs", "Closed loops to train on", options.runs);
  add_count(command, "--samples", "The most samples to draw from them", options.samples);
  add_value(command, "--hidden", "LIST", "The width of each hidden layer (default: 24,24)",
            "whole numbers from 1 up, with commas between", [&options](const std::string& text) {
              return parse_hidden_widths(text, options.hidden);
            });
  const std::vector<std::string> trainers = design::learning::trainer_names();
  add_choice(command, "--trainer", "The method of training", trainers, options.trainer,
             [trainers, &options](std::size_t index) { options.trainer = trainers[index]; });
  add_count(command, "--epochs", "Stop after this many passes, forth and back, over the samples",
            options.epochs);
  add_count(command, "--starts", "Random weights to begin from", options.starts);
  add_seed(command, options.seed);
  add_threads(command, options.threads);
  add_solver_flags(command, options.settings);
}

}  // namespace dfgm::cli
