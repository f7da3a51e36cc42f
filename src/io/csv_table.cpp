// Finds the rows and columns of values in a CSV file.
#include "io/csv_table.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Such as "-1,234,567" for the mark ','.
bool is_grouped(std::string_view whole, char mark) {
  whole.remove_prefix(std::min(whole.find_first_not_of("+-"), whole.size()));
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole.starts_with('0')) return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool is_digit = whole[i] >= '0' && whole[i] <= '9';
    if ((whole.size() - i) % 4 == 0 ? whole[i] != mark : !is_digit) return false;
  }
  return true;
}

/// The decimal mark that a cell proves, or 0.
char proven_mark(std::string_view cell) {
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string_view::npos || is_grouped(cell, cell[last])) return 0;
  return is_numeral(cell) && cell.find(cell[last]) == last ? cell[last] : '\0';
}

/// One holds for all rows: a number that shows which it is, or else the separator, decides.
char decimal_mark(std::span<const CsvRow> rows, char separator) {
  for (const CsvRow& row : rows) {
    for (const std::string& cell : row.cells) {
      if (const char mark = proven_mark(cell)) return mark;
    }
  }
  return separator == ';' ? ',' : '.';
}

double number_in_cell(std::string cell, char mark) {
  if (cell.empty()) fail("the cell is empty; give it a number");
  if (!is_numeral(cell)) fail("'{}' is not a number", printable(cell));
  const char other = other_mark(mark);
  if (std::ranges::count(cell, mark) > 1) {
    fail("'{}' is not a number; write it without thousands separators", printable(cell));
  }
  if (cell.find(other) != std::string::npos) {
    if (!is_grouped(std::string_view(cell).substr(0, cell.find(mark)), other)) {
      fail("'{}' does not fit the decimal mark '{}' of the numbers before it; use one throughout",
           printable(cell), mark);
    }
    if (std::ranges::count(cell, other) == 1 && cell.find(mark) == std::string::npos) {
      fail(
          "the '{1}' of '{0}' may mark decimals or thousands; for decimals append a 0, and for "
          "thousands remove the '{1}'",
          printable(cell), other);
    }
    std::erase(cell, other);
  }
  std::ranges::replace(cell, mark, '.');
  return parse_number(cell);
}

/// With the typographic minus, full-width forms and the spaces that do not break made plain.
std::string plain_text(std::string_view text) {
  std::u32string characters = code_points(text);
  std::ranges::replace(characters, U'\u2212', U'-');
  std::ranges::replace(characters, U'\u00A0', U' ');
  std::ranges::replace(characters, U'\u202F', U' ');
  for (char32_t& c : characters) {
    if (c >= U'\uFF01' && c <= U'\uFF5E') c -= U'\uFF01' - U'!';
  }
  return to_utf8(characters);
}

/// Makes a first line such as "sep=;" an empty comment, and returns its separator, or 0.
char take_declared_separator(std::string& text) {
  const std::size_t start = text.starts_with('"') ? 1 : 0;
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  if (end < start + 5 || lower_case(text.substr(start, 4)) != "sep=") return 0;
  const char separator = text[start + 4];
  text.replace(0, end, "#");
  return separator;
}

std::size_t margin_of(const CsvRow& row) {
  return static_cast<std::size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) -
                                  row.cells.begin());
}

/// Whether the cells from `first` on are 0, 1, 2...: the names that pandas gives to columns.
bool counts_columns(const CsvRow& row, std::size_t first) {
  for (std::size_t j = first; j < row.cells.size(); ++j) {
    if (row.cells[j] != std::to_string(j - first)) return false;
  }
  return true;
}

/// Rows above the first that starts with a number are titles, unless they look like a failed
/// attempt at values: then they count as data, and are refused as such.
std::size_t first_data_row(const std::vector<CsvRow>& rows) {
  const auto holds_value = [](const CsvRow& row) {
    return !row.is_comment && std::ranges::any_of(row.cells, resembles_value);
  };
  auto first = std::ranges::find_if(rows, [](const CsvRow& row) {
    return !row.is_comment && is_numeral(row.cell(margin_of(row)));
  });
  if (first == rows.end()) first = std::ranges::find_if(rows, holds_value);
  if (first == rows.end()) fail("holds no numbers");
  while (first != rows.begin() && (first[-1].is_comment || holds_value(first[-1]))) --first;
  while (first->is_comment) ++first;
  return static_cast<std::size_t>(first - rows.begin());
}

/// The numbers that pandas puts above the columns, beside its index, name nothing.
void take_numbered_header(CsvTable& table) {
  const std::vector<CsvRow>& data = table.data;
  if (data.size() < 2 || margin_of(data[0]) != 1 || !counts_columns(data[0], 1)) return;
  if (data[1].cell(0) != "0") return;
  table.above.push_back({data[0].line, std::vector<std::string>(data[0].cells.size())});
  table.data.erase(data.begin());
}

std::vector<std::size_t> columns_of_values(const CsvTable& table) {
  std::size_t headed = 0;
  for (const CsvRow& row : table.above) {
    if (!row.is_comment) headed = std::max(headed, row.cells.size());
  }
  std::size_t first = margin_of(table.data.front());
  std::size_t end = first + 1;
  for (const CsvRow& row : table.data) {
    first = std::min(first, margin_of(row));
    for (std::size_t j = end; j < row.cells.size(); ++j) {
      if (j >= headed || resembles_value(row.cells[j])) end = j + 1;
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t j = first; j < end; ++j) columns.push_back(j);
  return columns;
}

CsvTable table_of(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  std::vector<CsvRow> empty;
  for (std::size_t line = 1; !text.empty();) {
    CsvRow row = take_csv_row(text, separator, line);
    if (row.cells.empty() && row.is_comment) continue;
    (row.cells.empty() ? empty : rows).push_back(std::move(row));
  }
  const std::size_t first = first_data_row(rows);
  CsvTable table{.separator = separator};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i < first) {
      table.above.push_back(std::move(rows[i]));
    } else if (!rows[i].is_comment) {
      table.data.push_back(std::move(rows[i]));
    }
  }
  take_numbered_header(table);
  table.decimal_mark = decimal_mark(table.data, separator);
  table.columns = columns_of_values(table);
  // An empty cell of a single column is a blank line. Among more columns it leaves separators.
  for (const CsvRow& row : empty) {
    if (row.line > table.data.back().line) break;
    if (!row.is_blank || table.columns.back() == 0) table.gaps.push_back(row.line);
  }
  return table;
}

/// One column with decimal commas has no separator to show it, and reads like two whole numbers.
bool is_one_column(const CsvTable& split) {
  const auto is_split_number = [](const CsvRow& row) {
    const std::string joined = fmt::format("{},{}", row.cell(0), row.cell(1));
    return row.cells.size() <= 2 && is_numeral(row.cell(0)) && is_numeral(joined) &&
           joined.find('.') == std::string::npos && std::ranges::count(joined, ',') == 1;
  };
  const auto shows_decimals = [](const CsvRow& row) {
    return row.cells.size() == 1 || row.cell(0) == "-0" ||
           (row.cell(1).size() > 1 && row.cell(1)[0] == '0');
  };
  if (split.columns.size() != 2 || !std::ranges::all_of(split.data, is_split_number)) return false;
  if (!split.above.empty() && split.above.back().cells.size() == 2) return false;
  const auto stalls = [](const CsvRow& a, const CsvRow& b) {
    return parse_number(b.cell(0)) <= parse_number(a.cell(0));
  };
  const bool may_count_steps =
      split.data.size() > 2 && std::ranges::adjacent_find(split.data, stalls) == split.data.end();
  if (!split.above.empty() && !may_count_steps) return true;
  if (std::ranges::any_of(split.data, shows_decimals)) return true;
  const CsvRow& row = split.data.front();
  fail(
      "line {}: '{},{}' may be one number or two; for decimal commas put the line sep=; first, and "
      "for two columns add a header",
      row.line, printable(row.cell(0)), printable(row.cell(1)));
}

/// pandas writes every whole number as 1.0, except in its default header.
void check_not_numbered(const CsvTable& table) {
  if (!table.above.empty() || !counts_columns(table.data.front(), 0)) return;
  bool has_whole = false;
  for (const CsvRow& row : std::span(table.data).subspan(1)) {
    for (const std::string& cell : row.cells) {
      if (cell.find_first_of(".ei") == std::string::npos) return;
      has_whole = has_whole || cell.ends_with(".0");
    }
  }
  if (!has_whole) return;
  fail("line {} may number the columns or hold values; remove it, or write its 0 as 0.0",
       table.data.front().line);
}

}  // namespace

double CsvTable::number(std::size_t row, std::size_t column) const {
  try {
    return number_in_cell(std::string(data[row].cell(column)), decimal_mark);
  } catch (const Error& error) {
    fail("line {}, column {}: {}", data[row].line, column + 1, error.what());
  }
}

CsvTable parse_csv(std::string_view text, bool one_signal) {
  std::string plain = plain_text(text);
  const char declared = take_declared_separator(plain);
  CsvTable table = table_of(plain, declared != 0 ? declared : guess_separator(plain));
  if (declared == 0 && table.separator == ',' && one_signal && is_one_column(table)) {
    table = table_of(plain, ';');
  }
  check_not_numbered(table);
  return table;
}

}  // namespace dfgm::io
