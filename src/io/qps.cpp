// QPS: the MPS format of linear programs, with a section for the quadratic cost.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/errors.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

enum class QpsForm {
  free,   ///< blanks separate the fields
  fixed,  ///< fields lie in fixed columns, and names may hold blanks
};

bool is_qps_keyword(std::string_view word) {
  return is_among(
      "name objsense objname rows columns rhs ranges bounds quadobj qsection qmatrix endata",
      lower_case(word));
}

/// The first column of each field and the one after its last, counted from 0.
constexpr auto fixed_columns = std::to_array<std::pair<std::size_t, std::size_t>>(
    {{1, 3}, {4, 12}, {14, 22}, {24, 36}, {39, 47}, {49, 61}});

std::vector<std::string_view> fixed_fields(std::string_view line) {
  const auto between = [line](std::size_t first, std::size_t last) {
    return trim(line.substr(std::min(first, line.size()), last - first));
  };
  std::vector<std::string_view> fields;
  std::size_t previous = 0;
  for (const auto& [first, last] : fixed_columns) {
    if (!between(previous, first).empty()) fail("a field lies outside its columns");
    if (!between(first, last).empty()) fields.push_back(between(first, last));
    previous = last;
  }
  if (!between(previous, previous + 1).empty()) fail("a field lies outside its columns");
  return fields;
}

/// The section that `line` starts, in lower case; empty for a line of data. Throws for an unknown
/// section.
std::string qps_section(std::string_view line) {
  if (line.starts_with(' ') || line.starts_with('\t')) return {};
  const std::vector<std::string_view> words = split_words(line);
  if (words.empty()) return {};
  std::string keyword = lower_case(words.front());
  // In free form data may start in the first column, and its set is often called RHS or BOUNDS.
  if (words.size() > 2 && keyword != "name" && keyword != "csection") return {};
  if (is_qps_keyword(keyword)) return keyword == "qsection" ? "quadobj" : keyword;
  const bool is_sense = keyword.starts_with("min") || keyword.starts_with("max");
  if ((words.size() == 1 && !is_sense) || keyword == "qcmatrix" || keyword == "csection") {
    fail("the section {} is not supported", printable(words.front()));
  }
  return {};
}

constexpr double qps_infinity = std::numeric_limits<double>::infinity();

using Fields = std::span<const std::string_view>;
using Entries = std::map<std::pair<std::size_t, std::size_t>, double>;

struct QpsRow {
  char type = 'n';        ///< n free, e equal, l less, g greater
  std::size_t index = 0;  ///< in A, unless the row is free
  std::optional<double> rhs{};
  std::optional<double> range{};

  [[nodiscard]] std::pair<double, double> bounds() const {
    const double b = rhs.value_or(0);
    const double width = std::abs(range.value_or(type == 'e' ? 0 : qps_infinity));
    const bool below = type == 'l' || (type == 'e' && range.value_or(0) < 0);
    if (width >= infinite_bound) return {below ? -qps_infinity : b, below ? b : qps_infinity};
    return {below ? b - width : b, below ? b : b + width};
  }
};

struct QpsColumn {
  std::string_view name{};
  std::optional<double> cost{};
  std::optional<double> lower{};
  double upper = qps_infinity;

  /// The default is 0, or −∞ under a negative upper bound.
  [[nodiscard]] double lower_bound() const { return lower.value_or(upper < 0 ? -qps_infinity : 0); }
};

Array array_of_entries(std::size_t rows, std::size_t cols, const Entries& entries) {
  std::vector<Matrix::Entry> list;
  for (const auto& [place, value] : entries) list.push_back({place.first, place.second, value});
  return {.shape = {rows, cols}, .read = [rows, cols, held = std::move(list)] {
            return Matrix::from_entries(rows, cols, held);
          }};
}

void expect_fields(bool right_count, std::string_view expected) {
  if (!right_count) fail("expected {}", expected);
}

void set_once(std::optional<double>& place, double value, std::string_view name) {
  if (place) fail("the value for {} is given twice", printable(name));
  place = value;
}

class QpsParser {
 public:
  explicit QpsParser(QpsForm form) : form_(form) {}

  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  Arrays parse(std::string_view text) {
    while (!text.empty()) {
      const std::string_view line = without_comment(take_line(text));
      ++line_number_;
      // PuLP states the sense only in this comment.
      if (line.starts_with("*SENSE:Max")) read_sense(line.substr(7));
      if (trim(line).empty() || line.starts_with('*')) continue;
      within(fmt::format("line {}", line_number_), [&] { read_line(line); });
    }
    if (section_ != "endata") fail("ENDATA is missing: the QPS file is truncated");
    if (columns_.empty()) fail("the QPS file has no columns");
    return arrays();
  }

 private:
  /// A $ starts a comment, unless it starts a name. The first fields of a line may bring a new
  /// name, and later ones refer to a row or a column.
  [[nodiscard]] std::string_view without_comment(std::string_view line) const {
    const bool has_type = section_ == "rows" || section_ == "bounds";
    std::string_view rest = line;
    for (std::size_t index = 0; !rest.empty(); ++index) {
      const std::string_view word = take_word(rest);
      if (!word.starts_with('$')) continue;
      const bool is_name = section_.empty() || section_ == "name"
                               ? index > 0
                               : index < (has_type ? 2U : 1U) || rows_.contains(word) ||
                                     column_indices_.contains(word);
      if (word == "$" || !is_name) return {line.begin(), word.begin()};
    }
    return line;
  }

  void read_line(std::string_view line) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    // Some writers put the quadratic cost after a first ENDATA. Others put remarks there.
    if (section_ == "endata" && !is_qps_keyword(first)) return;
    const std::string section = qps_section(line);
    if (section.empty()) return read_data(line);
    if (section == "rows" && !columns_.empty())
      fail("ROWS comes after COLUMNS; a file holds one problem");
    section_ = section;
    set_name_ = {};
    if (trim(rest).empty()) return;
    if (section == "objsense" || section == "objname") read_data(rest);
    if (section == "quadobj" && trim(rest) != objective_)
      fail("quadratic constraints are not supported");
  }

  void read_data(std::string_view line) {
    if (section_ == "objsense") return read_sense(trim(line));
    if (section_ == "objname") return read_objective(trim(line));
    if (section_.empty() || section_ == "name" || section_ == "endata")
      fail("expected a QPS section such as NAME or ROWS, found '{}'", printable(line));
    const auto fields = form_ == QpsForm::free ? split_words(line) : fixed_fields(line);
    if (section_ == "rows") return read_row(fields);
    if (section_ == "columns") return read_column(fields);
    if (section_ == "rhs") return read_row_values(fields, &QpsRow::rhs);
    if (section_ == "ranges") return read_row_values(fields, &QpsRow::range);
    if (section_ == "bounds") return read_bound(fields);
    read_quadratic(fields);
  }

  static void read_sense(std::string_view sense) {
    if (!lower_case(sense).starts_with("min")) {
      fail("OBJSENSE {} is not supported; negate the cost and minimise", printable(sense));
    }
  }

  void read_objective(std::string_view name) {
    if (!columns_.empty()) fail("OBJNAME must come before COLUMNS");
    objective_ = name;
  }

  void read_row(Fields fields) {
    expect_fields(fields.size() == 2, "a row's type and name");
    const std::string type = lower_case(fields[0]);
    if (type.size() != 1 || type.find_first_of("nelg") != 0) {
      fail("the row type {} is not N, E, L or G", printable(fields[0]));
    }
    if (!rows_.emplace(fields[1], QpsRow{type[0], row_count_}).second) {
      fail("the row {} is given twice", printable(fields[1]));
    }
    if (type == "n" && objective_.empty()) objective_ = fields[1];
    if (type != "n" && ++row_count_ > max_rows) fail("past the limit of {} rows", max_rows);
  }

  void read_column(Fields fields) {
    if (fields.size() > 1 && lower_case(fields[1]) == "'marker'") {
      fail("integer variables are not supported");
    }
    expect_fields(fields.size() == 3 || fields.size() == 5, "a column, then rows with values");
    const std::size_t j = column_indices_.emplace(fields[0], columns_.size()).first->second;
    if (j >= max_variables) fail("past the limit of {} variables", max_variables);
    if (j == columns_.size()) columns_.push_back({fields[0]});
    for (std::size_t k = 1; k < fields.size(); k += 2) {
      const QpsRow& row = find_row(fields[k]);
      const double value = parse_number(fields[k + 1]);
      if (fields[k] == objective_) set_once(columns_[j].cost, value, fields[0]);
      if (row.type != 'n' && !A_.emplace(std::pair(row.index, j), value).second) {
        fail("the entry {}, {} is given twice", printable(fields[0]), printable(fields[k]));
      }
    }
  }

  void read_row_values(Fields fields, std::optional<double> QpsRow::*member) {
    expect_fields(fields.size() >= 2 && fields.size() <= 5, "a set, then rows with values");
    if (fields.size() % 2 == 1) read_set_name(fields[0]);
    for (std::size_t k = fields.size() % 2; k < fields.size(); k += 2) {
      set_once(find_row(fields[k]).*member, parse_number(fields[k + 1]), fields[k]);
    }
  }

  /// type [set] column [value]. Types that need no value may still have one.
  void read_bound(Fields fields) {
    expect_fields(fields.size() >= 2 && fields.size() <= 4,
                  "a bound's type, set, column and value");
    const std::string type = lower_case(fields[0]);
    const bool needs_value = type == "lo" || type == "up" || type == "fx";
    if (!needs_value && type != "fr" && type != "mi" && type != "pl") {
      fail("the bound type {} is not supported: variables are continuous", printable(fields[0]));
    }
    const bool has_set = fields.size() == 4 || (fields.size() == 3 && !needs_value &&
                                                column_indices_.contains(fields[2]));
    if (has_set) read_set_name(fields[1]);
    expect_fields(!needs_value || fields.size() > 2, "a value for the bound");
    QpsColumn& column = columns_[find_column(fields[has_set ? 2 : 1])];
    if (type == "lo" || type == "fx") column.lower = parse_number(fields.back());
    if (type == "up" || type == "fx") column.upper = parse_number(fields.back());
    if (type == "mi" || type == "fr") column.lower = -qps_infinity;
    if (type == "pl" || type == "fr") column.upper = qps_infinity;
  }

  void read_quadratic(Fields fields) {
    expect_fields(fields.size() == 3 || fields.size() == 5, "a column, then columns with values");
    const std::size_t j = find_column(fields[0]);
    for (std::size_t k = 1; k < fields.size(); k += 2) {
      Entries& entries = section_ == "quadobj" ? triangle_ : both_triangles_;
      entries[{find_column(fields[k]), j}] += parse_number(fields[k + 1]);
    }
  }

  void read_set_name(std::string_view name) {
    if (set_name_.empty()) set_name_ = name;
    if (name != set_name_) fail("{} is a second set in this section; keep one", printable(name));
  }

  QpsRow& find_row(std::string_view name) {
    const auto found = rows_.find(name);
    if (found == rows_.end()) fail("the row {} is not in ROWS", printable(name));
    return found->second;
  }

  [[nodiscard]] std::size_t find_column(std::string_view name) const {
    const auto found = column_indices_.find(name);
    if (found == column_indices_.end()) fail("the column {} is not in COLUMNS", printable(name));
    return found->second;
  }

  /// The symmetric P. Where readers disagree on what a list means, it is refused.
  [[nodiscard]] Entries hessian() const {
    if (!triangle_.empty() && !both_triangles_.empty()) fail("has QUADOBJ and QMATRIX; keep one");
    Entries P;
    for (const auto& [place, value] : triangle_) {
      const auto [i, j] = place;
      const auto mirror = triangle_.find({j, i});
      if (i != j && value != 0 && mirror != triangle_.end() && mirror->second == value) {
        fail("the entry {} is given on both sides (QUADOBJ lists one triangle, QMATRIX both)",
             names_of(place));
      }
      P[{j, i}] = P[{i, j}] += value;
    }
    for (const auto& [place, value] : both_triangles_) {
      const auto mirror = both_triangles_.find({place.second, place.first});
      if (mirror != both_triangles_.end()) {
        P[place] = std::midpoint(value, mirror->second);  // x'Qx sees only the symmetric part
      } else if (value != 0) {
        fail("QMATRIX must list both triangles, but has only {}; for one, use QUADOBJ",
             names_of(place));
      }
    }
    return P;
  }

  [[nodiscard]] std::string names_of(std::pair<std::size_t, std::size_t> place) const {
    return fmt::format("{}, {}", printable(columns_[place.second].name),
                       printable(columns_[place.first].name));
  }

  Arrays arrays() {
    if (!objective_.empty() && (!rows_.contains(objective_) || rows_[objective_].type != 'n')) {
      fail("OBJNAME is {}, which is no N row", printable(objective_));
    }
    const std::size_t n = columns_.size();
    const std::size_t m = row_count_ + n;
    Matrix q(1, n);
    Matrix l(1, m);
    Matrix u(1, m);
    for (const auto& [name, row] : rows_) {
      if (row.type != 'n') std::tie(l(0, row.index), u(0, row.index)) = row.bounds();
    }
    for (std::size_t j = 0; j < n; ++j) {
      q(0, j) = columns_[j].cost.value_or(0);
      l(0, row_count_ + j) = columns_[j].lower_bound();
      u(0, row_count_ + j) = columns_[j].upper;
      A_[{row_count_ + j, j}] = 1;
    }
    Arrays result;
    result.add("P", array_of_entries(n, n, hessian()));
    result.add("A", array_of_entries(m, n, A_));
    result.add("q", Array::of(std::move(q)));
    result.add("l", Array::of(std::move(l)));
    result.add("u", Array::of(std::move(u)));
    // The right-hand side of the objective row is minus the constant.
    result.add("r", Array::of({{0 - rows_[objective_].rhs.value_or(0)}}));
    return result;
  }

  QpsForm form_;
  std::string section_;
  std::size_t line_number_ = 0;
  std::string_view set_name_;
  std::string_view objective_;  ///< OBJNAME, or else the first free row
  std::unordered_map<std::string_view, QpsRow> rows_;
  std::size_t row_count_ = 0;
  std::unordered_map<std::string_view, std::size_t> column_indices_;
  std::vector<QpsColumn> columns_;
  Entries A_;
  Entries triangle_, both_triangles_;  ///< of P, with repeated entries added up
};

}  // namespace

Arrays parse_qps(std::string_view text) {
  // A fixed-form file reads as free form unless a name holds a blank. If both forms fail, the one
  // that got further has found the real fault.
  QpsParser free_form(QpsForm::free);
  try {
    return free_form.parse(text);
  } catch (const Error&) {
    QpsParser fixed_form(QpsForm::fixed);
    try {
      return fixed_form.parse(text);
    } catch (const Error&) {
      if (fixed_form.line_number() > free_form.line_number()) throw;
    }
    throw;
  }
}

}  // namespace dfgm::io
