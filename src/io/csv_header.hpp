// What the rows above the numbers of a CSV table say about its columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv_table.hpp"

namespace dfgm::io {

/// "height [mm]" or "height (mm)" in its two parts, both normalised.
struct Label {
  explicit Label(std::string_view text);

  std::string name, unit;
};

class CsvHeader {
 public:
  /// The header is the first row that has each name once, alone or after "`key`.". Without one, it
  /// is the first row that has the form of a header, if any.
  CsvHeader(const CsvTable& table, const std::vector<std::string>& names, std::string_view key);

  [[nodiscard]] bool exists() const { return !rows_.empty(); }
  [[nodiscard]] const CsvRow& row() const { return *rows_.front(); }
  /// The column of each name; empty unless the header has them all.
  [[nodiscard]] const std::vector<std::size_t>& named() const { return named_; }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return exists() ? row().cell(column) : "";
  }
  /// In brackets after the name, or else in a row of units; empty for none.
  [[nodiscard]] std::string unit(std::size_t column) const;

 private:
  std::vector<const CsvRow*> rows_;  ///< of names, then of units
  std::vector<std::size_t> named_;
};

}  // namespace dfgm::io
