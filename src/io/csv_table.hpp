// Tables of numbers as spreadsheets and scripts save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace dfgm::io {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells{};  ///< trimmed and unquoted, without the empty ones at the end
  bool is_comment = false;
  bool is_blank = false;  ///< not even a separator or a quote is on its line

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// Removes the first row from `text`, and counts its lines. A blank as the separator stands for any
/// run of blanks.
CsvRow take_csv_row(std::string_view& text, char separator, std::size_t& line);

/// The separator of the rows of numbers; titles have no say.
char guess_separator(std::string_view text);

/// Whether a cell is a number, with either decimal mark and perhaps grouped digits.
bool is_numeral(std::string_view cell);

/// Whether a cell was probably meant as a value, as "1.5x", "O.5" and "#N/A" are, and not as a
/// name.
bool resembles_value(std::string_view cell);

struct CsvTable {
  char separator = ',';
  char decimal_mark = '.';
  std::vector<CsvRow> above{};  ///< titles, comments, names and units
  std::vector<CsvRow> data{};   ///< at least one row
  /// The columns of the table, without empty ones before it and headed remarks after it.
  std::vector<std::size_t> columns{};
  std::vector<std::size_t> gaps{};  ///< the empty lines that may stand for a row of values

  [[nodiscard]] double number(std::size_t row, std::size_t column) const;
};

/// Errors name the line, but not the file. `one_signal` says that a single column is wanted, so
/// that "0,5" may be one number.
CsvTable parse_csv(std::string_view text, bool one_signal);

}  // namespace dfgm::io
