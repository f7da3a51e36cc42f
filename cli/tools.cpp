// dfgm review, tune and learn
#include "command.hpp"
#include "design/learn/learn.hpp"
#include "design/review/review.hpp"
#include "design/tune/tune.hpp"
#include "progress.hpp"

namespace dfgm::cli {
namespace {

/// Declares the flags, parses them, and reads the controller file.
io::Specification parse_tool(Command& command, auto& options) {
  command.add_files("CONTROLLER", "A TOML controller file");
  for_each_field(options, [&](std::string_view key, auto& target, const std::string& placeholder,
                              const char* help) {
    command.add(fmt::format("--{}", key.substr(0, key.find("_us"))), placeholder, help, target);
  });
  command.add_report();
  command.add_settings();
  command.parse();
  options.settings = command.settings;
  return io::read_for_loops(command.files.front());
}

/// Checks the outputs, and returns what the tool finds.
auto run_tool(const Command& command, const io::Specification& spec, const char* activity,
              auto options, const auto& tool) {
  command.check_outputs(spec.sources);
  ProgressLine line(activity, 100);
  options.progress = [&line](double share) { line.advance_to_share(share); };
  return spec.locating([&] { return tool(spec, options); });
}

void show(const Command& command, const auto& found, bool is_worth_saving = false) {
  if constexpr (requires { found.spec; }) {
    if (command.output) io::save_controller_file(*command.output, found.spec);
  }
  report::Page page = page_of(command.files.front().filename().string(), found);
  if (is_worth_saving && !command.output)
    page.body.text += "\nTo write the controller, add -o FILE.toml.\n";
  command.show(page, [&] { return to_json(found); });
}

}  // namespace

bool run_review(Command& command) {
  design::ReviewOptions options;
  const io::Specification spec = parse_tool(command, options);
  const design::Review review = run_tool(command, spec, "reviewing", options, design::review);
  show(command, review);
  return review.passed();
}

bool run_tune(Command& command) {
  design::TuneOptions options;
  std::optional<Path> yardstick;
  command.add_output("-o", "OUT.toml", "Write the tuned controller", command.output,
                     io::check_controller_path);
  command.add("--yardstick", "FILE.toml",
              "Measure tracking and effort with the weights of this controller file", yardstick);
  const io::Specification spec = parse_tool(command, options);
  if (yardstick) {
    const io::Specification other = io::read_controller_file(*yardstick);
    options.priorities.yardstick = other.design.weights;
    command.check_outputs(other.sources);
  }
  const design::TuneReport tuned = run_tool(command, spec, "tuning", options, design::tune);
  show(command, tuned, tuned.gain.holds);
  return true;
}

bool run_learn(Command& command) {
  design::LearnOptions options;
  command.add_output("-o", "OUT.toml", "Write the controller with its network", command.output,
                     io::check_controller_path);
  const io::Specification spec = parse_tool(command, options);
  const design::Learned learned = run_tool(command, spec, "learning", options, design::learn);
  show(command, learned, budget_verdict(learned).pays || settings_verdict(learned).pays);
  return true;
}

}  // namespace dfgm::cli
