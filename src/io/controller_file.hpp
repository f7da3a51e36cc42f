// The controller file of docs/controller-file.md.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/toml_node.hpp"
#include "io/toml_table.hpp"
#include "mpc/field_error.hpp"
#include "sim/scenario.hpp"

namespace dfgm::io {

inline constexpr std::size_t controller_format = 1, learned_start_format = 1;

/// A controller file's contents.
struct Specification {
  Design design{};  ///< with its defaults left empty
  sim::Scenario scenario{};
  std::optional<sim::Variation> variation{};     ///< unset: chosen from the model and the limits
  std::vector<std::filesystem::path> sources{};  ///< the file, and each file that it names
  std::optional<TomlTable> document{};           ///< if it was read

  /// Returns `work()`, and puts the file and the line of its key before any `FieldError`, as some
  /// faults show only in building the controller or the plant. Other errors pass as they are.
  template <class Work>
  auto locating(const Work& work) const {  // NOLINT(modernize-use-nodiscard): may be void
    try {
      return work();
    } catch (const mpc::FieldError& error) {
      if (!document) throw;
      throw Error(document->place_of(error.key()) + ": " + error.what());
    }
  }
};

/// Checks all that needs no building. Throws `Error` as "FILE:LINE: key complaint".
Specification read_controller_file(const std::filesystem::path& path);
/// The same for tables at hand, which name other files relative to `path`.
Specification read_controller_file(const TomlTable& document, const std::filesystem::path& path);
/// For closed loops, which must not pass over a [plant] that has no [simulation].
Specification read_for_loops(const std::filesystem::path& path);

/// The keys and values of a controller file. A checkpoint knows its controller by them, so a key
/// that is added must be left out at its default.
TomlNode controller_tables(Specification spec);

/// Throws unless `path` ends in .toml and can be written. Leaves no trace.
void check_controller_path(const std::filesystem::path& path);

/// Writes a file that reads back to the same values, with the comments of the one that was read.
/// The old one stays unless all that is new is complete, and no other file is replaced.
void save_controller_file(const std::filesystem::path& path, const Specification& spec);

}  // namespace dfgm::io
