// Matches the columns of a CSV table to signals.
#include "io/csv_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/csv_header.hpp"
#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

using Picks = std::vector<std::size_t>;

/// Case counts only where it tells milli from mega.
bool is_same_unit(std::string_view a, std::string_view b) {
  const auto compact = [](std::string_view unit) {
    std::string folded = case_folded(unit);
    std::erase(folded, ' ');
    if (unit.size() > 1 && unit[0] == 'M' && count_letters(unit.substr(1, 1)) > 0) folded[0] = 'M';
    return folded;
  };
  return compact(a) == compact(b);
}

/// Without case, and with one blank around each word.
std::string spaced_words(std::string_view text) {
  std::string folded = case_folded(text);
  std::ranges::replace_if(
      folded,
      [](char c) { return std::string_view(",;:|.-_/()[]\"'").find(c) != std::string::npos; }, ' ');
  std::string spaced = " ";
  for (const std::string_view word : split_words(folded)) spaced.append(word) += ' ';
  return spaced;
}

std::string quoted_list(const std::vector<std::string>& texts) {
  return "'" + printable(fmt::format("{}", fmt::join(texts, "', '")), 600) + "'";
}

enum class Clock { none, steps, times };

/// 1 for no unit, and 0 for one that is not of time.
double seconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"ns", 1e-9},
       {"us μs microseconds", 1e-6},
       {"ms msec milliseconds", 1e-3},
       {"s sec secs second seconds", 1},
       {"min mins minute minutes", 60},
       {"h hr hour hours", 3600},
       {"d day days", 86400}}};
  if (unit.empty()) return 1;
  for (const auto& [spellings, seconds] : units) {
    if (is_among(spellings, case_folded(unit))) return seconds;
  }
  return 0;
}

class ColumnMatcher {
 public:
  ColumnMatcher(const CsvTable& table, const Columns& signals, std::string_view key,
                double sample_time)
      : table_(table),
        signals_(signals),
        key_(key),
        sample_time_(sample_time),
        header_(table, signals.names, key) {}

  [[nodiscard]] Matrix matrix() const {
    check_widths();
    if (table_.columns.size() == signals_.names.size()) check_order(table_.columns);
    return values(table_.columns, false);
  }

  [[nodiscard]] Matrix series() const {
    check_widths();
    if (!header_.named().empty()) return values(header_.named(), has_clock());
    Picks picks = table_.columns;
    const bool timed = picks.size() == signals_.count + 1 && is_clock(picks[0]);
    if (timed) picks.erase(picks.begin());
    // Without a header, one row is also a series of one signal, as MATLAB writes a row vector.
    const bool is_row = signals_.count == 1 && table_.data.size() == 1 && !header_.exists();
    if (picks.size() == signals_.count || !signals_.names_are_defaults) check_order(picks);
    if (picks.size() != signals_.count && !is_row) {
      fail("has {} {}, but must have {}, one for each signal{}", picks.size(),
           picks.size() == 1 ? "column" : "columns", signals_.count,
           picks.size() > signals_.count
               ? "; if the first holds steps or times, head it step or time"
               : "");
    }
    for (const std::size_t j : picks) check_not_clock(j);
    return values(picks, timed);
  }

 private:
  [[nodiscard]] Matrix values(const Picks& picks, bool timed) const {
    if (!timed) check_no_gap(picks);
    if (picks.size() == signals_.names.size()) check_units(picks);
    check_no_value_above();
    Matrix values(table_.data.size(), picks.size());
    for (std::size_t k = 0; k < values.rows(); ++k) {
      for (std::size_t i = 0; i < picks.size(); ++i) values(k, i) = table_.number(k, picks[i]);
    }
    return values;
  }

  /// Empty lines may follow a title, but not a header. A row of dashes may be one of units, or of
  /// missing values.
  void check_no_gap(const Picks& picks) const {
    const auto is_missing = [&](std::size_t j) {
      const std::string_view cell = table_.above.back().cell(j);
      return !table_.above.back().is_comment && (cell == "-" || cell == "--" || cell == "n.a.");
    };
    if (!table_.above.empty() && std::ranges::all_of(picks, is_missing)) {
      fail("line {}: '{}' is not a number; fill it in, or write [-] for no unit",
           table_.above.back().line, table_.above.back().cell(picks[0]));
    }
    std::size_t start = table_.above.empty() ? 0 : table_.data.front().line;
    if (header_.exists()) start = header_.row().line;
    const auto gap = std::ranges::upper_bound(table_.gaps, start);
    if (gap == table_.gaps.end()) return;
    fail("line {} is empty, and the rows after it would move up; fill it in, or remove it", *gap);
  }

  /// Blanks cannot mark an empty cell, so among them a short row has slid to the left.
  void check_widths() const {
    const CsvRow& first = header_.named().empty() ? table_.data.front() : header_.row();
    for (const CsvRow& row : table_.data) {
      const bool is_long = row.cells.size() > first.cells.size() && !header_.named().empty();
      if (!is_long && (table_.separator != ' ' || row.cells.size() == first.cells.size())) continue;
      fail("line {} has {} cells, but line {} has {}", row.line, row.cells.size(), first.line,
           first.cells.size());
    }
  }

  /// In one column, nothing but its wording tells a header or a unit from a spoilt value.
  void check_no_value_above() const {
    if (table_.columns.size() > 1 || table_.above.empty()) return;
    const CsvRow& row = table_.above.back();
    if (row.is_comment || !header_.exists()) return;
    const std::string_view cell = row.cell(table_.columns[0]);
    const auto is_decimal = [](std::string_view word) {
      return is_numeral(word) && word.find_first_of(".,") < word.size() - 1;
    };
    if (&row == &header_.row()) {
      if (!header_.named().empty() || std::ranges::none_of(split_words(cell), is_decimal)) return;
    } else if (Label(cell).name.empty() || !wanted_unit(0).empty()) {
      return;
    }
    fail("line {}: '{}' is not a number; start a title with #, and put a unit in brackets",
         row.line, printable(cell));
  }

  [[nodiscard]] std::string wanted_unit(std::size_t i) const {
    if (i < signals_.units.size() && !signals_.units[i].empty()) return signals_.units[i];
    return i < signals_.names.size() ? Label(signals_.names[i]).unit : "";
  }

  void check_units(const Picks& picks) const {
    for (std::size_t i = 0; i < picks.size(); ++i) {
      const std::string unit = header_.unit(picks[i]);
      const std::string wanted = wanted_unit(i);
      if (unit.empty() || wanted.empty() || is_same_unit(unit, wanted)) continue;
      if (unit == Label(signals_.names[i]).unit) continue;
      fail(
          "column {0} is in '{1}', but '{2}' is in '{3}'; give its values in '{3}', and head it so",
          picks[i] + 1, printable(unit), printable(signals_.names[i]), printable(wanted));
    }
  }

  /// Columns are about to be taken by position. Nothing above them may say otherwise.
  void check_order(const Picks& picks) const {
    if (picks == header_.named()) return;
    if (!header_.named().empty()) refuse_header(header_.row());
    for (const std::size_t j : picks) {
      const std::string name = bare_name(Label(header_.cell(j)).name);
      if (name.empty() || (picks.size() == 1 && name == bare_name(key_))) continue;
      const auto is_name = [&](const std::string& other) { return bare_name(other) == name; };
      const auto named = std::ranges::find_if(signals_.names, is_name);
      // y0, y1 counts from 0, and does not mean our y1.
      const bool misplaced =
          named != signals_.names.end() && !header_.cell(picks[0]).ends_with('0') &&
          j - picks[0] != static_cast<std::size_t>(named - signals_.names.begin());
      if (misplaced || !signals_.names_are_defaults) refuse_header(header_.row());
    }
    for (const CsvRow& row : table_.above) {
      std::string line;
      for (const std::string& cell : row.cells) line += cell + ' ';
      const std::string words = spaced_words(line);
      const auto place = [&](const std::string& name) { return words.find(spaced_words(name)); };
      if (!std::ranges::is_sorted(signals_.names, {}, place)) refuse_header(row);
    }
  }

  [[noreturn]] void refuse_header(const CsvRow& row) const {
    const bool is_ascii = std::ranges::all_of(signals_.names, [](const std::string& name) {
      return code_points(name).size() == name.size();
    });
    fail(
        "line {} has the columns {}, but the signals are {}; head the columns so{}, or remove the "
        "line to take them in order",
        row.line, quoted_list(row.cells), quoted_list(signals_.names),
        is_ascii ? "" : " and save the file as UTF-8");
  }

  /// What the header calls column j. pandas and R leave their index without a name.
  [[nodiscard]] Clock clock_named(std::size_t j) const {
    if (!header_.exists()) return Clock::none;
    const std::string name = bare_name(Label(header_.cell(j)).name);
    if (is_among("t time times ts sec seconds", name)) return Clock::times;
    const bool is_index = name.empty() && j == 0 && table_.columns.size() > 1;
    return is_index || is_among("step steps k sample index row n", name) ? Clock::steps
                                                                         : Clock::none;
  }

  /// The number of first rows that are at start + k·step, to within a hundredth of a step.
  [[nodiscard]] std::size_t rows_on_grid(std::size_t j, double start, double step) const {
    std::size_t k = 0;
    while (k < table_.data.size() && is_numeral(table_.data[k].cell(j)) &&
           std::abs(table_.number(k, j) - start - static_cast<double>(k) * step) <= 0.01 * step) {
      ++k;
    }
    return k;
  }

  /// Whether it runs 0, s, 2s and so on. With only two rows, s must be the sample time.
  [[nodiscard]] bool ticks(std::size_t j) const {
    const std::size_t last = table_.data.size() - 1;
    if (last == 0 || !is_numeral(table_.data[last].cell(j))) return false;
    const double step =
        last > 1 ? table_.number(last, j) / static_cast<double>(last) : sample_time_;
    return step > 0 && rows_on_grid(j, 0, step) > last;
  }

  /// Whether it is headed as steps or times. Throws if its rows are then not one sample apart.
  [[nodiscard]] bool is_clock(std::size_t j) const {
    const Clock kind = clock_named(j);
    if (kind == Clock::none) return false;
    const double unit = seconds_in(header_.unit(j));
    if (kind == Clock::times && unit == 0) {
      fail("column {} has times in '{}'; give them in s, ms, min or h", j + 1,
           printable(header_.unit(j)));
    }
    const double start = kind == Clock::steps && table_.number(0, j) == 1 ? 1 : 0;
    const double step = kind == Clock::steps ? 1 : sample_time_ / unit;
    const std::size_t k = rows_on_grid(j, start, step);
    if (k == table_.data.size()) return true;
    fail("line {}, column {}: the {} is {}, but must be {:g}, as a series has a row every {:g} s",
         table_.data[k].line, j + 1, kind == Clock::steps ? "step" : "time", table_.number(k, j),
         start + static_cast<double>(k) * step, sample_time_);
  }

  /// Columns of values that no signal takes may be left out only if a clock vouches for the
  /// timing. A count of steps does not where another column may hold the times.
  [[nodiscard]] bool has_clock() const {
    Picks others;
    bool has_steps = false;
    bool has_times = false;
    for (const std::size_t j : table_.columns) {
      if (std::ranges::count(header_.named(), j) > 0) continue;
      const auto has_value = [j](const CsvRow& row) { return resembles_value(row.cell(j)); };
      if (is_clock(j)) {
        (clock_named(j) == Clock::steps ? has_steps : has_times) = true;
      } else if (std::ranges::any_of(table_.data, has_value)) {
        others.push_back(j);
      }
    }
    for (const std::size_t j : others) {
      if (has_times || (has_steps && !ticks(j))) continue;
      fail(
          "column {}, '{}', is neither a signal nor headed as the time; remove it, or head it as "
          "in 'time [s]'",
          j + 1, printable(header_.cell(j)));
    }
    return has_steps || has_times;
  }

  void check_not_clock(std::size_t j) const {
    const bool rises = table_.data.size() > 1 && table_.number(1, j) > table_.number(0, j);
    const bool leads = j == table_.columns.front() && !header_.cell(j).empty();
    if (!(clock_named(j) != Clock::none && rises) && !(leads && signals_.count > 1 && ticks(j))) {
      return;
    }
    fail(
        "column {}, '{}', seems to hold steps or times, so a signal lacks its column; add it, or "
        "head the columns {}",
        j + 1, printable(header_.cell(j)), quoted_list(signals_.names));
  }

  const CsvTable& table_;
  const Columns& signals_;
  std::string_view key_;
  double sample_time_;
  CsvHeader header_;
};

}  // namespace

Matrix read_csv(std::string_view text, const Columns& columns, std::string_view key,
                std::optional<double> sample_time) {
  const CsvTable table = parse_csv(text, columns.count <= 1);
  const ColumnMatcher matcher(table, columns, key, sample_time.value_or(0));
  return sample_time ? matcher.series() : matcher.matrix();
}

}  // namespace dfgm::io
