// The kinds of flag that the commands share. CLI11 is slow to compile, so it stays behind these.
#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/result.hpp"
#include "dfgm/settings.hpp"

namespace CLI {
class App;
}

namespace dfgm::cli {

using Path = std::filesystem::path;
using Files = std::vector<Path>;

enum class ExitCode {
  success = 0,
  unsolved = 1,  ///< the command ran, but a sample failed
  error = 2,     ///< bad usage, a bad file or a missing device
};

/// Whether a sample got what was asked for: a fixed budget is meant to be spent.
inline bool succeeded(Status status, const Settings& settings) {
  return status == Status::solved || (status == Status::budget_spent && settings.iterations);
}

/// CLI11's own conversion would read 010 as 8.
template <class Number>
std::optional<Number> parse_number(const std::string& text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return {};
  return value;
}

/// The entries between commas, empty ones too.
std::vector<std::string> parse_list(const std::string& text);

/// What every command has.
struct CommonFlags {
  struct Output {
    std::string flag;
    std::optional<Path>* path;
    void (*check)(const Path&);  ///< null for a file that is no result
  };

  bool json = false;
  std::optional<Path> output{}, report{};
  std::vector<Output> outputs{};

  /// Before the work starts. Throws if an output is one of the inputs or the same file as another,
  /// or cannot be written.
  void check_outputs(const Files& inputs) const;
  void print_written() const;
};

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, bool& json,
                      std::function<void()> run);

/// Returns the command and its flags' values, with which `run` is called once all are stored.
template <class Flags>
std::pair<CLI::App&, Flags&> add_command(CLI::App& app, ExitCode& code, const std::string& name,
                                         const std::string& help, ExitCode (*run)(const Flags&)) {
  const auto flags = std::make_shared<Flags>();
  return {add_command(app, name, help, flags->json, [flags, run, &code] { code = run(*flags); }),
          *flags};
}

/// The one positional argument, which must be given.
void add_file(CLI::App& command, const std::string& placeholder, const std::string& help,
              Path& target);
/// The positional arguments, of which there must be one.
void add_files(CLI::App& command, const std::string& placeholder, const std::string& help,
               Files& target);

/// A flag with a value. `store` returns false if the value breaks the rule.
void add_value(CLI::App& command, const std::string& flag, const std::string& placeholder,
               const std::string& help, const std::string& rule,
               const std::function<bool(const std::string&)>& store);
void add_whole_number(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, std::optional<int>& target);
void add_positive_number(CLI::App& command, const std::string& flag, const std::string& placeholder,
                         const std::string& help, std::optional<double>& target);
/// `choose` gets an index into `names`.
void add_choice(CLI::App& command, const std::string& flag, const std::string& help,
                const std::vector<std::string>& names, const std::string& preset,
                const std::function<void(std::size_t)>& choose);
void add_path(CLI::App& command, const std::string& flag, const std::string& placeholder,
              const std::string& help, std::optional<Path>& target);
/// A path that `flags` will check and name.
void add_output(CLI::App& command, CommonFlags& flags, const CommonFlags::Output& output,
                const std::string& placeholder, const std::string& help);
void add_report(CLI::App& command, CommonFlags& flags);

void add_seed(CLI::App& command, std::uint64_t& seed);
/// A number from 1 up, whose default is the value that `target` has now.
void add_count(CLI::App& command, const std::string& flag, const std::string& help,
               std::size_t& target);
/// Of a design tool; 0 stands for one a core.
void add_threads(CLI::App& command, std::size_t& threads);
/// A flag for each of these settings, or for all.
void add_solver_flags(CLI::App& command, Settings& settings,
                      const std::vector<std::string_view>& keys = {});

/// The commands that declare their own flags. Each sets `code` when it has run.
void add_simulate(CLI::App& app, ExitCode& code);
void add_codegen(CLI::App& app, ExitCode& code);
void add_review(CLI::App& app, ExitCode& code);
void add_campaign(CLI::App& app, ExitCode& code);
void add_tune(CLI::App& app, ExitCode& code);
void add_learn(CLI::App& app, ExitCode& code);

/// Parses the arguments and runs the command that they name. Throws on bad usage.
ExitCode run_command_line(int argc, const char* const* argv);

}  // namespace dfgm::cli
