#include "io/csv_header.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace dfgm::io {
namespace {

/// A name, from as it was typed to its loosest form.
struct NameForms {
  explicit NameForms(std::string_view text)
      : typed(text), normal(normalised(text)), name(Label(text).name), bare(bare_name(name)) {}

  std::string typed, normal, name, bare;
};

/// How well a cell names a signal; 0 for not at all. Signals may differ by their case alone.
int likeness(const NameForms& cell, const NameForms& signal) {
  if (cell.typed == signal.typed) return 5;
  if (cell.normal == signal.normal) return 4;
  if (cell.name == signal.normal) return 3;
  if (cell.name == signal.name) return 2;
  // t is the time, and not the temperature T.
  return cell.name != "t" && !cell.bare.empty() && cell.bare == signal.bare ? 1 : 0;
}

std::vector<std::size_t> columns_named(const CsvRow& row, const std::vector<std::string>& names,
                                       std::string_view key) {
  const std::vector<NameForms> cells(row.cells.begin(), row.cells.end());
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const NameForms alone(name);
    const NameForms traced(std::string(key) + "." + name);  // as `simulate -o` heads it
    std::vector<int> scores(cells.size());
    std::ranges::transform(cells, scores.begin(), [&](const NameForms& cell) {
      return std::max(8 * likeness(cell, traced), likeness(cell, alone));
    });
    const auto best = std::ranges::max_element(scores);
    const auto column = static_cast<std::size_t>(best - scores.begin());
    if (*best == 0 || std::ranges::count(scores, *best) > 1) return {};
    if (std::ranges::count(columns, column) > 0) return {};
    columns.push_back(column);
  }
  return columns;
}

/// A title has one cell, or values. NumPy writes its header as a comment: a word for each column.
bool spans_columns(const CsvRow& row, const CsvTable& table) {
  if (!row.is_comment) {
    return row.cells.size() > std::min(table.columns.front() + 1, table.columns.back()) &&
           std::ranges::none_of(row.cells, resembles_value);
  }
  const auto is_word = [](const std::string& cell) {
    return Label(cell).name.find(' ') == std::string::npos;
  };
  return table.columns.size() > 1 && row.cells.size() == table.columns.back() + 1 &&
         std::ranges::all_of(row.cells, is_word);
}

}  // namespace

Label::Label(std::string_view text) : name(normalised(text)) {
  if (name.starts_with('\'')) name.erase(0, 1);  // keeps a cell text in a spreadsheet
  if (!name.ends_with(']') && !name.ends_with(')')) return;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 0;) {
    depth += name[at] == ']' || name[at] == ')' ? 1 : 0;
    depth -= name[at] == '[' || name[at] == '(' ? 1 : 0;
    if (depth > 0) continue;
    unit = trim(name.substr(at + 1, name.size() - at - 2));
    name = std::string(trim(name.substr(0, at)));
    return;
  }
}

CsvHeader::CsvHeader(const CsvTable& table, const std::vector<std::string>& names,
                     std::string_view key) {
  // From below, as a title or a comment may have the names too.
  auto first = table.above.end();
  while (named_.empty() && first != table.above.begin())
    named_ = columns_named(*--first, names, key);
  const auto spans = [&](const CsvRow& row) { return spans_columns(row, table); };
  if (named_.empty()) {
    first = std::ranges::find_if(table.above, spans);
    // A blank line sets a title off from the header.
    for (auto row = first; row != table.above.end(); ++row) {
      if (row != first && spans(*row) && row->line > row[-1].line + 1) first = row;
    }
  }
  for (auto row = first; row != table.above.end(); ++row) {
    if (row == first || !row->is_comment || spans(*row)) rows_.push_back(&*row);
  }
  const auto is_unit = [](const std::string& cell) { return Label(cell).name.empty(); };
  if (exists() && first != table.above.begin() && std::ranges::all_of(first[-1].cells, is_unit)) {
    rows_.push_back(&first[-1]);
  }
}

std::string CsvHeader::unit(std::size_t column) const {
  std::string unit = Label(cell(column)).unit;
  for (std::size_t i = rows_.size(); unit.empty() && i-- > 1;) {
    const Label below(rows_[i]->cell(column));
    unit = below.name.empty() ? below.unit : normalised(rows_[i]->cell(column));
  }
  return unit.find_first_not_of('-') == std::string::npos ? "" : unit;
}

}  // namespace dfgm::io
