// The controller file of docs/controller-file.md.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/design.hpp"
#include "io/toml_table.hpp"
#include "io/toml_writer.hpp"
#include "mpc/field_error.hpp"
#include "sim/closed_loop.hpp"
#include "sim/variation.hpp"

namespace dfgm::io {

inline constexpr std::size_t controller_format = 1;

/// The texts for `Target` and `Terminal`, in the order of their values.
std::vector<std::string_view> target_names();
std::vector<std::string_view> terminal_names();

struct ControllerFile {
  TomlTable document;
  Design design{};                               ///< checked, but with its defaults left empty
  std::optional<sim::Scenario> scenario{};       ///< checked; unset without a [simulation] table
  std::optional<sim::Variation> variation{};     ///< checked; unset without a [campaign] table
  std::vector<std::filesystem::path> sources{};  ///< the file, and each file that it names

  /// Returns `work()`, and puts the file and the line of its key before any `FieldError`. Other
  /// errors are not the file's fault, and pass as they are.
  template <class Work>
  auto locating(const Work& work) const {  // NOLINT(modernize-use-nodiscard): may be void
    try {
      return work();
    } catch (const mpc::FieldError& error) {
      throw Error(document.place_of(error.key()) + ": " + error.what());
    }
  }
};

/// Throws `Error` as "FILE:LINE: key complaint".
ControllerFile read_controller_file(const std::filesystem::path& path);
/// The same for tables at hand, which name other files relative to `path`.
ControllerFile read_controller_file(const TomlTable& document, const std::filesystem::path& path);

/// The keys and values of a controller file. A checkpoint knows its controller by them, so a key
/// that is added must be left out at its default.
std::vector<TomlSection> controller_sections(const Design& design, const sim::Scenario& scenario,
                                             const std::optional<sim::Variation>& variation);

/// The text of a controller file with every matrix written out.
std::string format_controller_file(const Design& design, const sim::Scenario& scenario,
                                   const std::optional<sim::Variation>& variation = {});

/// Throws unless `path` ends in .toml and can be written. Leaves no trace.
void check_controller_path(const std::filesystem::path& path);

/// Writes a file that reads back to the same values. The old one stays unless all that is new is
/// complete, and no other file is replaced. A scenario of 0 steps is left out. `annotated` may add
/// comments to the text.
void save_controller_file(const std::filesystem::path& path, const Design& design,
                          const sim::Scenario& scenario = {},
                          const std::optional<sim::Variation>& variation = {},
                          const std::function<std::string(const std::string&)>& annotated = {});

}  // namespace dfgm::io
