// A command is a function that declares its flags, parses them and does its work. CLI11 is slow to
// compile, so it stays behind `Command`.
#pragma once

#include <charconv>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/devices.hpp"
#include "io/errors.hpp"
#include "io/text.hpp"
#include "qp/setting_fields.hpp"
#include "report/json.hpp"

namespace CLI {
class App;
}

namespace dfgm::cli {

using Path = std::filesystem::path;
using Files = std::vector<Path>;
using report::Content, report::counted, report::field, report::format_time, report::Json;

/// Each reads a flag's value. It returns nothing, or else what the value must be.
template <class Value>
std::string read(std::string_view text, Value& target) {
  if constexpr (std::is_enum_v<Value>) {
    const auto names = names_of(target);
    target = static_cast<Value>(std::ranges::find(names, text) - names.begin());
    return std::ranges::count(names, text) > 0 ? ""
                                               : fmt::format("one of {}", fmt::join(names, ", "));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    // CLI11's own conversion would read 010 as 8.
    const auto [end, error] = std::from_chars(text.begin(), text.end(), target);
    const bool fits = error == std::errc{} && end == text.end();
    if (std::is_floating_point_v<Value>) return fits ? "" : "a number";
    return fits && !text.starts_with('-')
               ? ""
               : fmt::format("a whole number from 0 to {}", std::numeric_limits<Value>::max());
  } else {
    target = text;
    return text.empty() && std::is_same_v<Value, Path> ? "a file name" : "";
  }
}

template <class Value>
std::string read(std::string_view text, std::optional<Value>& target) {
  return read(text, target.emplace());
}

template <class Value>
std::string read(std::string_view text, std::vector<Value>& target, char separator = ',') {
  target.clear();
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    const std::string rule = read(io::trim(text.substr(start, end - start)), target.emplace_back());
    if (!rule.empty()) return "a list with commas, each entry " + rule;
  }
  return {};
}

class Command {
 public:
  /// `parse` reads the arguments. It throws on bad usage, and if help is asked for.
  Command(CLI::App& app, std::function<void()> parser) : parse(std::move(parser)), app_(app) {}

  /// The positional arguments: exactly one, or at least one if `several`.
  void add_files(const std::string& placeholder, const std::string& help, bool several = false);
  void add_flag(const std::string& flag, const std::string& help, bool& target);
  /// `store` answers as `read` does. A flag with no dash is an optional positional argument.
  void add_value(const std::string& flag, const std::string& placeholder, const std::string& help,
                 const std::function<std::string(std::string_view)>& store);
  /// The present value of `target` is the default.
  template <class Value>
  void add(const std::string& flag, const std::string& placeholder, const std::string& help,
           Value& target) {
    const auto store = [&target](std::string_view text) { return read(text, target); };
    if constexpr (std::is_enum_v<Value>) {
      add_value(flag, fmt::to_string(fmt::join(names_of(target), "|")),
                fmt::format("{} (default: {})", help, to_string(target)), store);
    } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
      const std::string preset = fmt::to_string(target);
      add_value(flag, placeholder,
                preset.empty() ? help : fmt::format("{} (default: {})", help, preset), store);
    } else {
      add_value(flag, placeholder, help, store);
    }
  }
  /// A flag for each of these settings, or for all.
  void add_settings(const std::vector<std::string_view>& keys = {});
  /// A path that is checked and named with the others. `check` is null for a file that is no
  /// result.
  void add_output(const std::string& flag, const std::string& placeholder, const std::string& help,
                  std::optional<Path>& path, void (*check)(const Path&));
  void add_report();
  [[nodiscard]] bool has(const std::string& flag) const;

  /// Before the work starts. Throws if an output is one of the inputs or the same file as another,
  /// or cannot be written.
  void check_outputs(const Files& inputs) const;
  /// Prints the summary and the files that were written or, under --json, only `object()`.
  void show(const Content& summary, const std::function<std::string()>& object) const;
  /// The same, once the page is written if a report is asked for.
  void show(const report::Page& page, const std::function<std::string()>& object) const;

  std::function<void()> parse;
  Files files{};
  Settings settings{};
  bool json = false;
  std::optional<Path> output{}, report{};

 private:
  struct Output {
    std::string flag;
    std::optional<Path>* path;
    void (*check)(const Path&);
  };

  CLI::App& app_;
  std::vector<Output> outputs_;
};

/// Throws `Error` if standard output cannot be written.
void print(std::string_view text);

/// All devices. Throws if --device names none of them.
std::vector<Device> devices_including(std::optional<int> index);
/// -o and --export-qp, of a closed loop.
void add_trace_outputs(Command& command, std::optional<Path>& problems);

/// Each returns false if it ran, but a sample failed or a fault was found.
using Runner = bool(Command&);
Runner run_solve, run_simulate, run_iter, run_review, run_campaign, run_tune, run_learn,
    run_codegen, run_devices, run_bench;

/// Parses the arguments and runs the command that they name. Throws on bad usage.
bool run_command_line(int argc, const char* const* argv);

}  // namespace dfgm::cli
