#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "dfgm/matrix.hpp"
#include "io/csv_columns.hpp"
#include "io/toml_table.hpp"

namespace dfgm::io {

/// A flat list, turned into the column that it is meant as where a row cannot be. An extent of 0 is
/// not known.
Matrix oriented(Matrix flat, std::size_t rows, std::size_t cols);

/// Reads the numbers of a key in a controller file, written out or in a file that it names. A
/// missing key gives an empty value. Forms that can mean one thing only are put into shape; a wrong
/// shape is passed on, for the checks of the design to report.
class ValueReader {
 public:
  /// Files are named relative to this one.
  explicit ValueReader(const std::filesystem::path& controller_file);

  /// `rows` is 0 if any number will do. A bare 0 is a zero matrix.
  Matrix matrix(const TomlTable& table, std::string_view key, std::size_t rows,
                const Columns& columns);
  /// In these, a bare number holds for every signal. `rows` are one or several with an entry a
  /// signal; only a series has a sample time.
  Vector vector(const TomlTable& table, std::string_view key, const Columns& signals);
  Matrix rows(const TomlTable& table, std::string_view key, const Columns& signals,
              std::optional<double> sample_time = {});

  /// The path of a file that the controller file names, which is added to the sources.
  std::filesystem::path source(std::string_view name);
  [[nodiscard]] const std::vector<std::filesystem::path>& sources() const { return sources_; }

 private:
  struct Given {
    Matrix values{};
    int depth = 2;  ///< as in `TomlTable::depth`
  };

  Given read(const TomlTable& table, std::string_view key, const Columns& columns,
             std::optional<double> sample_time = {});
  Given read_file(std::string_view name, std::string_view key, const Columns& columns,
                  std::optional<double> sample_time);
  static Matrix in_rows(Given given, std::size_t signals);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> sources_;
};

}  // namespace dfgm::io
