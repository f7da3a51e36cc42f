#include "flags.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <limits>

#include "io/errors.hpp"
#include "qp/setting_fields.hpp"
#include "report/page.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

std::string whole_number_rule() {
  return fmt::format("a whole number from 0 to {}", std::numeric_limits<int>::max());
}

/// Neither need exist.
bool is_same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  const auto resolved = [&](const Path& path) {
    return std::filesystem::weakly_canonical("." / path, ignored);
  };
  return std::filesystem::equivalent(a, b, ignored) ||
         (!resolved(a).empty() && resolved(a) == resolved(b));
}

template <class Value>
void add_setting(CLI::App& command, const std::string& flag, const std::string& placeholder,
                 const std::string& help, Value& target) {
  if constexpr (std::is_enum_v<Value>) {
    const auto names = names_of(target);
    add_choice(command, flag, help, {names.begin(), names.end()}, std::string(to_string(target)),
               [&target](std::size_t index) { target = static_cast<Value>(index); });
  } else if constexpr (std::is_same_v<Value, std::optional<int>>) {
    add_whole_number(command, flag, placeholder, help, target);
  } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
    add_value(command, flag, placeholder, help, "a number between 0 and 1",
              [&target](const std::string& text) {
                target = parse_number<double>(text);
                return target && *target > 0 && *target < 1;
              });
  } else if (flag == "--warm-start") {
    command.add_flag_callback(
        "--cold", [&target] { target = false; }, help);
  } else {
    command.add_flag(flag, target, help);
  }
}

}  // namespace

std::vector<std::string> parse_list(const std::string& text) {
  std::vector<std::string> entries;
  for (std::size_t start = 0, end = 0; end < text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    entries.push_back(text.substr(start, end - start));
  }
  return entries;
}

void CommonFlags::check_outputs(const Files& inputs) const {
  for (const Output& each : outputs) {
    if (!*each.path) continue;
    const Path& path = **each.path;
    for (const Path& input : inputs) {
      if (!is_same_file(path, input)) continue;
      io::fail("{} {} would overwrite the input {}", each.flag, path.string(), input.string());
    }
    for (const Output& other : outputs) {
      if (&other == &each || !*other.path || !is_same_file(path, **other.path)) continue;
      io::fail("{} and {} would both write {}", each.flag, other.flag, path.string());
    }
  }
  for (const auto& [flag, path, check] : outputs) {
    if (*path && check != nullptr) check(**path);
  }
}

void CommonFlags::print_written() const {
  for (const auto& [flag, path, check] : outputs) {
    if (*path && check != nullptr) print_field("written", (*path)->string());
  }
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, bool& json,
                      std::function<void()> run) {
  CLI::App& command = *app.add_subcommand(name, help)->callback(std::move(run));
  command.add_flag("--json", json, "Print one JSON object and nothing else");
  return command;
}

void add_file(CLI::App& command, const std::string& placeholder, const std::string& help,
              Path& target) {
  const auto store = [&target](const std::string& name) { target = name; };
  command.add_option_function<std::string>(placeholder, store, help)->type_name("")->required();
}

void add_files(CLI::App& command, const std::string& placeholder, const std::string& help,
               Files& target) {
  const auto store = [&target](const std::vector<std::string>& names) {
    target.assign(names.begin(), names.end());
  };
  command.add_option_function<std::vector<std::string>>(placeholder, store, help)
      ->type_name("")
      ->required();
}

void add_value(CLI::App& command, const std::string& flag, const std::string& placeholder,
               const std::string& help, const std::string& rule,
               const std::function<bool(const std::string&)>& store) {
  const auto store_or_throw = [=](const std::string& text) {
    if (!store(text)) io::fail("{} is '{}', but must be {}", flag, text, rule);
  };
  command.add_option_function<std::string>(flag, store_or_throw, help)->type_name(placeholder);
}

void add_whole_number(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, std::optional<int>& target) {
  add_value(command, flag, placeholder, help, whole_number_rule(),
            [&target](const std::string& text) {
              target = parse_number<int>(text);
              return target && *target >= 0;
            });
}

void add_positive_number(CLI::App& command, const std::string& flag, const std::string& placeholder,
                         const std::string& help, std::optional<double>& target) {
  add_value(command, flag, placeholder, help, "a number above 0",
            [&target](const std::string& text) {
              target = parse_number<double>(text);
              return target && *target > 0 && std::isfinite(*target);
            });
}

void add_choice(CLI::App& command, const std::string& flag, const std::string& help,
                const std::vector<std::string>& names, const std::string& preset,
                const std::function<void(std::size_t)>& choose) {
  add_value(command, flag, join(names, "|"), fmt::format("{} (default: {})", help, preset),
            "one of " + join(names, ", "), [names, choose](const std::string& text) {
              const auto found = std::ranges::find(names, text);
              if (found != names.end()) choose(static_cast<std::size_t>(found - names.begin()));
              return found != names.end();
            });
}

void add_path(CLI::App& command, const std::string& flag, const std::string& placeholder,
              const std::string& help, std::optional<Path>& target) {
  add_value(command, flag, placeholder, help, "a file name", [&target](const std::string& text) {
    target = text;
    return !text.empty();
  });
}

void add_output(CLI::App& command, CommonFlags& flags, const CommonFlags::Output& output,
                const std::string& placeholder, const std::string& help) {
  add_path(command, output.flag, placeholder, help, *output.path);
  flags.outputs.push_back(output);
}

void add_report(CLI::App& command, CommonFlags& flags) {
  add_output(command, flags, {"--report", &flags.report, report::check_page_path}, "OUT.html",
             "Write a report with charts");
}

void add_seed(CLI::App& command, std::uint64_t& seed) {
  add_value(command, "--seed", "SEED", fmt::format("Seed of all that is drawn (default: {})", seed),
            "a whole number from 0 to 2^64 - 1", [&seed](const std::string& text) {
              const auto value = parse_number<std::uint64_t>(text);
              seed = value.value_or(0);
              return value.has_value();
            });
}

void add_count(CLI::App& command, const std::string& flag, const std::string& help,
               std::size_t& target) {
  add_value(command, flag, "N", fmt::format("{} (default: {})", help, target),
            "a whole number from 1 up", [&target](const std::string& text) {
              target = parse_number<std::size_t>(text).value_or(0);
              return target > 0;
            });
}

void add_threads(CLI::App& command, std::size_t& threads) {
  add_value(command, "--threads", "N", "Threads for closed loops on the CPU (default: one a core)",
            whole_number_rule(), [&threads](const std::string& text) {
              const int number = parse_number<int>(text).value_or(-1);
              threads = static_cast<std::size_t>(std::max(number, 0));
              return number >= 0;
            });
}

void add_solver_flags(CLI::App& command, Settings& settings,
                      const std::vector<std::string_view>& keys) {
  for_each_field(settings, [&](std::string key, auto& target, const char* placeholder,
                               const std::string& help) {
    if (help.empty() || (!keys.empty() && std::ranges::count(keys, key) == 0)) return;
    std::ranges::replace(key, '_', '-');
    add_setting(command, "--" + key, placeholder, help, target);
  });
}

}  // namespace dfgm::cli
