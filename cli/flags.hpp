// The kinds of flag that the commands share. CLI11 is slow to compile, so it stays behind these.
#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/settings.hpp"

namespace CLI {
class App;
}

namespace dfgm::cli {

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

/// `run` is called once all flags are stored.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      std::function<void()> run);

/// The one positional argument, which must be given.
void add_file(CLI::App& command, const std::string& placeholder, const std::string& help,
              std::filesystem::path& target);
/// The positional arguments, of which there must be one.
void add_files(CLI::App& command, const std::string& placeholder, const std::string& help,
               std::vector<std::filesystem::path>& target);

void add_switch(CLI::App& command, const std::string& flag, const std::string& help, bool& target);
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
void add_output(CLI::App& command, const std::string& flag, const std::string& placeholder,
                const std::string& help, std::optional<std::filesystem::path>& target);

void add_json(CLI::App& command, bool& json);
void add_seed(CLI::App& command, std::uint64_t& seed);
/// A number from 1 up, whose default is the value that `target` has now.
void add_count(CLI::App& command, const std::string& flag, const std::string& help,
               std::size_t& target);
/// Of a design tool; 0 stands for one a core.
void add_threads(CLI::App& command, std::size_t& threads);
void add_precision(CLI::App& command, Settings& settings);
/// The flags of every command that solves.
void add_solver_flags(CLI::App& command, Settings& settings);

}  // namespace dfgm::cli
