#include "command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace dfgm::cli {
namespace {

struct Entry {
  std::string_view name;
  const char* help;
  Runner* run;
};

constexpr std::array<Entry, 10> commands{{
    {"solve", "Solve a quadratic program, or a sequence", run_solve},
    {"simulate", "Run a controller file in closed loop", run_simulate},
    {"iter", "Control the current and shape of ITER's plasma", run_iter},
    {"review", "Check a controller, and recommend a budget", run_review},
    {"campaign", "Run many closed loops with drawn disturbances and mismatch", run_campaign},
    {"tune", "Search for a controller's best weights", run_tune},
    {"learn", "Train a network that gives the solver its start", run_learn},
    {"codegen", "Write a controller or a solver as plain C99", run_codegen},
    {"devices", "List the instruction set and the devices", run_devices},
    {"bench", "Time the back ends side by side on a problem", run_bench},
}};

/// Neither need exist.
bool is_same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  const auto resolved = [&](const Path& path) {
    return std::filesystem::weakly_canonical("." / path, ignored);
  };
  return std::filesystem::equivalent(a, b, ignored) ||
         (!resolved(a).empty() && resolved(a) == resolved(b));
}

}  // namespace

void Command::add_files(const std::string& placeholder, const std::string& help, bool several) {
  const auto store = [this](const std::vector<std::string>& names) {
    files.assign(names.begin(), names.end());
  };
  CLI::Option* option =
      app_.add_option_function<std::vector<std::string>>(placeholder, store, help);
  option->type_name("")->required();
  if (!several) option->expected(1)->allow_extra_args(false);
}

void Command::add_flag(const std::string& flag, const std::string& help, bool& target) {
  app_.add_flag(flag, target, help);
}

void Command::add_value(const std::string& flag, const std::string& placeholder,
                        const std::string& help,
                        const std::function<std::string(std::string_view)>& store) {
  const auto store_or_throw = [=](const std::string& text) {
    const std::string rule = store(text);
    if (!rule.empty()) io::fail("{} is '{}', but must be {}", flag, text, rule);
  };
  app_.add_option_function<std::string>(flag, store_or_throw, help)->type_name(placeholder);
}

void Command::add_settings(const std::vector<std::string_view>& keys) {
  for_each_field(settings, [&]<class Value>(std::string key, Value& target, const char* placeholder,
                                            const std::string& help) {
    if (help.empty() || (!keys.empty() && std::ranges::count(keys, key) == 0)) return;
    std::ranges::replace(key, '_', '-');
    if constexpr (std::is_same_v<Value, std::optional<double>>) {
      add_value("--" + key, placeholder, help, [&target](std::string_view text) {
        return read(text, target).empty() && target > 0 && target < 1 ? ""
                                                                      : "a number between 0 and 1";
      });
    } else if constexpr (!std::is_same_v<Value, bool>) {
      add("--" + key, placeholder, help, target);
    } else if (key == "warm-start") {
      app_.add_flag_callback(
          "--cold", [&target] { target = false; }, help);
    } else {
      add_flag("--" + key, help, target);
    }
  });
}

void Command::add_output(const std::string& flag, const std::string& placeholder,
                         const std::string& help, std::optional<Path>& path,
                         void (*check)(const Path&)) {
  add(flag, placeholder, help, path);
  outputs_.push_back({flag, &path, check});
}

void Command::add_report() {
  add_output("--report", "OUT.html", "Write a report with charts", report, report::check_page_path);
}

bool Command::has(const std::string& flag) const { return app_.count(flag) > 0; }

void Command::check_outputs(const Files& inputs) const {
  for (const Output& each : outputs_) {
    if (!*each.path) continue;
    const Path& path = **each.path;
    for (const Path& input : inputs) {
      if (!is_same_file(path, input)) continue;
      io::fail("{} {} would overwrite the input {}", each.flag, path.string(), input.string());
    }
    for (const Output& other : outputs_) {
      if (&other == &each || !*other.path || !is_same_file(path, **other.path)) continue;
      io::fail("{} and {} would both write {}", each.flag, other.flag, path.string());
    }
  }
  for (const auto& [flag, path, check] : outputs_) {
    if (*path && check != nullptr) check(**path);
  }
}

void Command::show(const Content& summary, const std::function<std::string()>& object) const {
  if (json) return print(report::without_controls(object()) + '\n');
  Content written;
  for (const auto& [flag, path, check] : outputs_) {
    if (*path && check != nullptr) written += field("written", (*path)->string());
  }
  print(summary.text + (written.text.empty() ? "" : "\n") + written.text);
}

void Command::show(const report::Page& page, const std::function<std::string()>& object) const {
  if (report) report::save_page(*report, page);
  show(page.body, object);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  io::fail("cannot write standard output: {}", std::strerror(errno));
}

bool run_command_line(int argc, const char* const* argv) {
  CLI::App app("A real-time solver and toolkit for linear model predictive control", "dfgm");
  app.footer(
      "Exit code: 0 if every sample is solved, or spent the budget of --iterations; 1 if not,\n"
      "or if a design tool finds a fault; 2 for bad usage, a bad file or a missing device.");
  app.set_version_flag("--version", "dfgm " DFGM_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  std::vector<std::string> names;
  for (const Entry& entry : commands)
    app.add_subcommand(names.emplace_back(entry.name), entry.help);
  const std::string first = argc > 1 ? argv[1] : "";
  const bool is_flag = first.starts_with('-') && app.get_option_no_throw(first) != nullptr;
  const auto* chosen =
      std::ranges::find(commands, is_flag && argc > 2 ? argv[2] : first, &Entry::name);
  try {
    if (chosen == commands.end()) {
      if (is_flag) app.parse(argc, argv);
      io::fail("{}: choose one of {}, or --help",
               first.empty() ? "no command" : fmt::format("'{}' is not a command", first),
               fmt::join(names, ", "));
    }
    Command command(*app.get_subcommand(std::string(chosen->name)), [&] { app.parse(argc, argv); });
    if (chosen->run != run_devices)
      command.add_flag("--json", "Print one JSON object and nothing else", command.json);
    return chosen->run(command);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    io::fail("{} (see --help)", error.what());
  }
  return true;
}

}  // namespace dfgm::cli
