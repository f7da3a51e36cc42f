// From the text of a CSV file to its cells, and what each looks like.
#include <algorithm>

#include "io/csv_table.hpp"
#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::string_view digit_letters = "0123456789";
/// Each of the later ones can also stand inside a cell of a file that uses an earlier one.
constexpr std::string_view ranked_separators = ";\t|, ";

bool holds_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

bool holds_only(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

/// "#N/A", "#DIV/0!" and their translations, at the start of the text: one word in capitals.
bool starts_with_error_value(std::string_view text) {
  const std::string_view cell = text.substr(0, text.find_first_of(",;\t\r\n"));
  return cell.size() > 2 && cell[0] == '#' && !holds_any(cell, " abcdefghijklmnopqrstuvwxyz") &&
         case_folded(cell) != normalised(cell);
}

/// Removes a text in quotes, in which two quotes stand for one.
std::string take_quoted(std::string_view& text, std::size_t& line) {
  std::string cell;
  while (text.starts_with('"')) {
    const std::size_t end = text.find('"', 1);
    if (end == std::string_view::npos)
      fail("line {}: a quote opens here, and none closes it", line);
    cell += text.substr(1, text.substr(end + 1).starts_with('"') ? end : end - 1);
    text.remove_prefix(end + 1);
  }
  line += std::ranges::count(cell, holds_any(cell, "\n") ? '\n' : '\r');
  return cell;
}

/// The first of `ranked_separators` that the line has outside quotes; npos for none.
std::size_t best_rank(std::string_view line) {
  std::size_t best = std::string_view::npos;
  bool quoted = false;
  char previous = 0;
  for (const char c : line) {
    if (c == '"') quoted = !quoted;
    const bool pads_comma = c == '\t' && previous == ',';
    if (!quoted && !pads_comma) best = std::min(best, ranked_separators.find(c));
    previous = c;
  }
  return best;
}

}  // namespace

CsvRow take_csv_row(std::string_view& text, char separator, std::size_t& line) {
  const auto skip_blanks = [&] {
    text.remove_prefix(
        std::min(text.find_first_not_of(separator == '\t' ? " " : " \t"), text.size()));
  };
  const auto at_line_end = [&] { return text.empty() || text[0] == '\r' || text[0] == '\n'; };
  CsvRow row{.line = line};
  skip_blanks();
  row.is_comment =
      (text.starts_with('#') && !starts_with_error_value(text)) || text.starts_with('%');
  if (row.is_comment) text.remove_prefix(1);
  row.is_blank = !row.is_comment && at_line_end();
  for (;; text.remove_prefix(1)) {
    skip_blanks();
    std::string cell = row.is_comment ? "" : take_quoted(text, line);
    for (; !at_line_end(); text.remove_prefix(1)) {
      // Among blanks, "height [m]" is one cell.
      const bool has_unit =
          (text.starts_with(" [") || text.starts_with(" (")) && !holds_any(cell, "[(");
      if (text[0] == separator && !has_unit) break;
      cell += text[0];
    }
    row.cells.emplace_back(trim(cell));
    if (at_line_end()) break;
  }
  if (text.starts_with("\r\r\n"))
    text.remove_prefix(1);  // as Python's csv module ends lines on Windows
  take_line(text);
  ++line;
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

char guess_separator(std::string_view text) {
  std::size_t among_numbers = std::string_view::npos;
  std::size_t in_last_row = std::string_view::npos;
  bool has_numbers = false;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (!holds_any(line, digit_letters) || line.starts_with('#')) continue;
    in_last_row = best_rank(line);
    if (!holds_only(line, "0123456789+-.eEdDiInNfF\";\t|, ")) continue;
    has_numbers = true;
    among_numbers = std::min(among_numbers, in_last_row);
  }
  if (has_numbers && among_numbers != std::string_view::npos)
    return ranked_separators[among_numbers];
  return !has_numbers && in_last_row < ranked_separators.find(',') ? ranked_separators[in_last_row]
                                                                   : ',';
}

bool is_numeral(std::string_view cell) {
  if (cell.starts_with('+') || cell.starts_with('-')) cell.remove_prefix(1);
  const std::string lower = lower_case(cell);
  if (lower == "inf" || lower == "infinity") return true;
  const std::string_view mantissa = cell.substr(0, lower.find_first_of("ed"));
  if (!holds_only(mantissa, "0123456789.,") || !holds_any(mantissa, digit_letters)) return false;
  if (mantissa.size() == cell.size()) return true;
  std::string_view exponent = cell.substr(mantissa.size() + 1);
  if (exponent.starts_with('+') || exponent.starts_with('-')) exponent.remove_prefix(1);
  return !exponent.empty() && holds_only(exponent, digit_letters);
}

bool resembles_value(std::string_view cell) {
  if (is_numeral(cell) || starts_with_error_value(cell)) return true;
  if (is_among("nan -nan na n/a null none ? true false", lower_case(cell))) return true;
  if (!holds_any(cell, digit_letters)) return false;
  if (holds_any(cell, ".,") && holds_only(cell, "0123456789.,+-OoIl")) return true;
  // A number with a slip or a unit, unless words follow it as in a title.
  const std::size_t first_digit = cell.find_first_of(digit_letters);
  const std::size_t letters = count_letters(cell);
  if (count_letters(cell.substr(0, first_digit)) > 0) return false;
  if (letters > 0 && cell.substr(first_digit).starts_with("1/")) return false;  // the unit 1/s
  return letters <= 5 || holds_any(cell.substr(first_digit, 4), ".,");
}

}  // namespace dfgm::io
