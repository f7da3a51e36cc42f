// dfgm review, tune and learn
#include <fmt/core.h>

#include <algorithm>

#include "design/learn/learn.hpp"
#include "design/learn/trainer.hpp"
#include "design/review/review.hpp"
#include "design/tune/search.hpp"
#include "design/tune/tune.hpp"
#include "flags.hpp"
#include "io/controller_file.hpp"
#include "io/text.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

template <class Options>
struct ToolFlags : CommonFlags {
  Path file{};
  Options options{};
  std::optional<Path> yardstick{};
};

/// Checks the outputs, and returns `work(progress)`.
template <class Work>
auto run_tool(const CommonFlags& flags, const io::Specification& spec, const Files& inputs,
              const char* activity, std::size_t steps, const Work& work) {
  flags.check_outputs(inputs);
  ProgressLine line(activity, steps);
  return spec.locating([&] { return work([&](double share) { line.advance_to_share(share); }); });
}

/// Writes the report, and prints the result as JSON or with `print_text`.
template <class Options, class Found>
void show(const ToolFlags<Options>& flags, const Found& found,
          report::Page (*page)(std::string_view, const Found&), void (*print_text)(const Found&),
          bool is_worth_saving = false) {
  if (flags.report) report::save_page(*flags.report, page(flags.file.filename().string(), found));
  if (flags.json) return print_line(to_json(found));
  print_text(found);
  if (is_worth_saving && !flags.output) print_line("To write the controller, add -o FILE.toml.");
  flags.print_written();
}

void print_review(const design::Review& review) {
  for (const design::Finding& finding : review.findings) {
    print_line(fmt::format("{:<13}{:<9}{}", finding.topic, to_string(finding.level), finding.text));
    if (!finding.advice.empty()) print_line(fmt::format("{:<22}{}", "", finding.advice));
  }
  print_line();
  print_line(fmt::format("Limits bind in {} of {}, in {}; {} on {}.", review.binding_steps,
                         counted(review.runs * review.steps, "step"), counted(review.runs, "run"),
                         to_string(review.settings.precision), to_string(review.settings.backend)));
  print_table(design::budget_table(review));
  print_line();
  print_line(review.recommendation.text);
}

ExitCode run_review(const ToolFlags<design::ReviewOptions>& flags) {
  const io::Specification spec = io::read_for_loops(flags.file);
  design::ReviewOptions options = flags.options;
  const design::Review review =
      run_tool(flags, spec, spec.sources, "reviewing", 100, [&](const design::Progress& progress) {
        options.progress = progress;
        return design::review(spec, options);
      });
  show(flags, review, design::review_page, print_review);
  return review.passed() ? ExitCode::success : ExitCode::unsolved;
}

void print_tuning(const design::TuneReport& tuned) {
  print_field("search", describe_search(tuned));
  print_field("score", describe_score(tuned.options.priorities));
  print_table(weight_table(tuned));
  print_table(score_table(tuned));
  print_line();
  print_line(verdict(tuned));
  for (const std::string& note : notes(tuned)) print_line(note);
}

ExitCode run_tune(const ToolFlags<design::TuneOptions>& flags) {
  const io::Specification spec = io::read_for_loops(flags.file);
  design::TuneOptions options = flags.options;
  Files inputs = spec.sources;
  if (flags.yardstick) {
    const io::Specification other = io::read_controller_file(*flags.yardstick);
    options.priorities.yardstick = other.design.weights;
    inputs.insert(inputs.end(), other.sources.begin(), other.sources.end());
  }
  const design::TuneReport tuned = run_tool(
      flags, spec, inputs, "tuning", options.evaluations,
      [&](const design::Progress& progress) { return design::tune(spec, options, progress); });
  if (flags.output) io::save_controller_file(*flags.output, tuned.spec);
  show(flags, tuned, design::tune_page, print_tuning, tuned.gain.holds);
  return ExitCode::success;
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

void print_learned(const design::Learned& learned) {
  for (const auto& field : training_fields(learned)) print_field(field[0], field[1]);
  print_table(budget_table(learned));
  print_table(settings_table(learned));
  print_line();
  print_line(budget_verdict(learned).text);
  print_line(settings_verdict(learned).text);
  for (const std::string& note : notes(learned)) print_line(note);
}

ExitCode run_learn(const ToolFlags<design::LearnOptions>& flags) {
  const io::Specification spec = io::read_for_loops(flags.file);
  design::LearnOptions options = flags.options;
  const design::Learned learned =
      run_tool(flags, spec, spec.sources, "learning", 100, [&](const design::Progress& progress) {
        options.progress = progress;
        return design::learn(spec, options);
      });
  if (flags.output) io::save_controller_file(*flags.output, learned.spec);
  show(flags, learned, design::learn_page, print_learned,
       budget_verdict(learned).pays || settings_verdict(learned).pays);
  return ExitCode::success;
}

bool parse_hidden_widths(const std::string& text, std::vector<std::size_t>& widths) {
  widths.clear();
  for (const std::string& entry : parse_list(text)) {
    widths.push_back(parse_number<std::size_t>(entry).value_or(0));
  }
  return !widths.empty() && std::ranges::count(widths, 0) == 0;
}

}  // namespace

void add_review(CLI::App& app, ExitCode& code) {
  const auto [command, flags] =
      add_command(app, code, "review", "Check a controller, and recommend a budget", run_review);
  design::ReviewOptions& options = flags.options;
  add_file(command, "CONTROLLER.toml", "A controller file", flags.file);
  add_positive_number(command, "--deadline", "MICROSECONDS", "The time that a step may take",
                      options.goal.deadline_us);
  add_positive_number(command, "--accuracy", "E",
                      fmt::format("The worst error E to accept (default without a deadline: {:g})",
                                  design::default_accuracy),
                      options.goal.accuracy);
  add_count(command, "--runs", "Closed loops for each budget", options.runs);
  add_seed(command, options.seed);
  add_solver_flags(command, options.settings);
  add_report(command, flags);
}

void add_tune(CLI::App& app, ExitCode& code) {
  const auto [command, flags] =
      add_command(app, code, "tune", "Search for a controller's best weights", run_tune);
  design::TuneOptions& options = flags.options;
  add_file(command, "CONTROLLER", "A TOML controller file", flags.file);
  add_output(command, flags, {"-o", &flags.output, io::check_controller_path}, "OUT.toml",
             "Write the tuned controller");
  add_report(command, flags);
  add_tune_search_flags(command, options);
  add_tune_number(command, "--effort", "W", "How much effort matters", options.priorities.effort);
  add_tune_number(command, "--violation", "W", "How much limits matter",
                  options.priorities.violation);
  add_path(command, "--yardstick", "FILE.toml",
           "Measure tracking and effort with the weights of this controller file", flags.yardstick);
  add_threads(command, options.threads);
  add_solver_flags(command, options.settings);
}

void add_learn(CLI::App& app, ExitCode& code) {
  const auto [command, flags] =
      add_command(app, code, "learn", "Train a network that gives the solver its start", run_learn);
  design::LearnOptions& options = flags.options;
  add_file(command, "CONTROLLER", "A TOML controller file", flags.file);
  add_output(command, flags, {"-o", &flags.output, io::check_controller_path}, "OUT.toml",
             "Write the controller with its network");
  add_report(command, flags);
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
