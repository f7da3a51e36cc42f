#include "codegen/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "io/errors.hpp"
#include "qp/dense.hpp"

namespace dfgm::codegen {
namespace {

constexpr std::size_t line_width = 100;

/// A subnormal number is written as 0, as the library's solver treats it.
template <class Real>
std::string literal_of(Real value, std::string_view type, std::string_view suffix) {
  if (std::isnan(value)) return fmt::format("({})NAN", type);
  if (std::isinf(value)) return fmt::format("{}({})INFINITY", value < 0 ? "-" : "", type);
  if (!std::isnormal(value)) return "0";
  const std::string digits = fmt::format("{}", value);
  const bool is_whole = digits.find_first_of(".e") == std::string::npos;
  return fmt::format("{}{}{}", digits, is_whole ? ".0" : "", suffix);
}

/// Where the entries of a matrix are not 0.
struct Pattern {
  struct Span {
    std::size_t first = 0, end = 0;
    [[nodiscard]] std::size_t width() const { return end - first; }
  };
  std::vector<Span> rows;
  Span all;
  std::size_t used_rows = 0, in_spans = 0, nonzeros = 0;

  [[nodiscard]] bool is_whole() const { return 10 * nonzeros > 9 * used_rows * all.width(); }
};

Pattern pattern_of(const Matrix& values) {
  Pattern pattern;
  for (std::size_t i = 0; i < values.rows(); ++i) {
    const std::span<const double> row = values.row(i);
    auto& [first, end] = pattern.rows.emplace_back(Pattern::Span{0, row.size()});
    while (end > 0 && row[end - 1] == 0) --end;
    while (first < end && row[first] == 0) ++first;
    if (first == end) continue;
    pattern.all = {pattern.used_rows++ == 0 ? first : std::min(first, pattern.all.first),
                   std::max(end, pattern.all.end)};
    pattern.in_spans += end - first;
    pattern.nonzeros += std::ranges::count_if(row, std::identity());
  }
  return pattern;
}

}  // namespace

std::string wrapped(const std::vector<std::string>& items) {
  std::string text;
  std::size_t column = line_width;
  for (const std::string& item : items) {
    if (column + item.size() + 2 > line_width) {
      text += text.empty() ? " " : "\n ";
      column = 1;
    }
    text += " " + item + ",";
    column += item.size() + 2;
  }
  return text.empty() ? text : text + "\n";
}

std::string double_literal(double value) { return literal_of(value, "double", ""); }

std::string Tables::literal(double value) const {
  if (precision_ == Precision::f64) return double_literal(value);
  if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
    io::fail("the data hold {:.3g}, which is past the range of float32; change units, or use f64",
             value);
  }
  return literal_of(static_cast<float>(value), "float", "f");
}

void Tables::define(std::string_view name, std::string_view value, std::string_view comment) {
  defines_ +=
      fmt::format("#define {} {}{}{}\n", name, value, comment.empty() ? "" : "  // ", comment);
}

Tables::Stored Tables::store(std::string_view name, const Matrix& given, Use use) {
  const Matrix transposed = qp::dense::transposed(given);
  const bool by_columns =
      (use == Use::product || given == transposed) && pattern_of(transposed).is_whole();
  const Matrix& values = by_columns ? transposed : given;
  if (values.cols() > UINT16_MAX)
    io::fail("{} has more than the {} columns of generated code", name, UINT16_MAX);
  const Pattern pattern = pattern_of(values);
  const bool is_whole = use == Use::whole_rows || pattern.is_whole();
  const bool lists = !is_whole && 3 * pattern.nonzeros < pattern.in_spans;
  const std::size_t at = spans_.size();
  widest_ = std::max(widest_, values.cols());
  Block& block = lists ? listed_ : spanned_;
  std::vector<std::string> numbers;
  std::string zero_row;  // whole rows of zeros share their entries
  for (std::size_t i = 0; i < values.rows(); ++i) {
    const auto [first, end] = is_whole ? pattern.all : pattern.rows[i];
    if (pattern.rows[i].width() == 0 && !zero_row.empty()) {
      spans_.push_back(zero_row);
      continue;
    }
    while (!lists && block.count + numbers.size() < first) numbers.emplace_back("0");
    const std::size_t start = block.count + numbers.size();
    for (std::size_t j = first; j < end; ++j) {
      if (lists && values(i, j) == 0) continue;
      numbers.push_back(literal(values(i, j)));
      if (lists) columns_.push_back(std::to_string(j));
    }
    spans_.push_back(lists
                         ? fmt::format("{{{}, 0, {}}}", start, block.count + numbers.size() - start)
                         : fmt::format("{{LISTED + {}, {}, {}}}", start - first, first, end));
    if (pattern.rows[i].width() == 0) zero_row = spans_.back();
  }
  block.text += fmt::format("  // {}\n{}", name, wrapped(numbers));
  block.count += numbers.size();
  bytes_ += numbers.size() * (real_bytes() + (lists ? 2 : 0)) + 8 * values.rows();
  const char* layout = lists        ? "LISTS_COLUMNS"
                       : !is_whole  ? "SPANS"
                       : by_columns ? "WHOLE_COLUMNS"
                                    : "WHOLE_ROWS";
  std::size_t diagonal = 0;
  while (!is_whole && diagonal < values.rows() && pattern.rows[diagonal].first == diagonal &&
         pattern.rows[diagonal].width() == 1)
    ++diagonal;
  return {fmt::format("{{{}, {}, {}, {}, {}}}", at, values.rows(), values.cols(), layout, diagonal),
          is_whole ? values.rows() * pattern.all.width() : numbers.size()};
}

std::size_t Tables::matrix(std::string_view name, const Matrix& values, std::string_view comment) {
  const Stored stored = store(name, values, Use::product);
  bytes_ += 16;
  arrays_ +=
      fmt::format("\n{}static const RowMatrix {} = {};\n",
                  comment.empty() ? "" : fmt::format("// {}\n", comment), name, stored.initialiser);
  return stored.entries;
}

void Tables::object(std::string_view declaration, const std::vector<std::string>& fields,
                    std::size_t bytes) {
  bytes_ += bytes;
  arrays_ += fmt::format("\nstatic const {} = {{\n{}}};\n", declaration, wrapped(fields));
}

void Tables::reals(std::string_view name, std::span<const double> values) {
  list(fmt::format("real {}[]", name), values, real_bytes(),
       [this](double x) { return literal(x); });
}

void Tables::array(std::string_view declaration, const std::vector<std::string>& items,
                   std::size_t item_bytes) {
  if (!items.empty()) return object(declaration, items, items.size() * item_bytes);
  arrays_ +=
      fmt::format("\nstatic const {}[1] = {{0}};\n", declaration.substr(0, declaration.find('[')));
}

void Tables::integers(std::string_view name, const std::vector<std::int32_t>& values) {
  list(fmt::format("int32_t {}[]", name), values, 4, [](int x) { return std::to_string(x); });
}

void Tables::doubles(std::string_view name, std::span<const double> values) {
  list(fmt::format("double {}[]", name), values, 8, double_literal);
}

void Tables::grid(std::string_view name, const std::vector<Vector>& rows, bool as_double) {
  const std::size_t width = std::max<std::size_t>(rows.front().size(), 1);
  std::vector<std::string> items;
  for (const Vector& row : rows) {
    for (std::size_t j = 0; j < width; ++j) {
      const double value = row.empty() ? 0 : row[j];
      items.push_back(fmt::format("{}{}{}", j == 0 ? "{" : "",
                                  as_double ? double_literal(value) : literal(value),
                                  j + 1 == width ? "}" : ""));
    }
  }
  array(fmt::format("{} {}[][{}]", as_double ? "double" : "prefix_real", name, width), items,
        as_double ? 8 : real_bytes());
}

std::string Tables::tables() const {
  if (spans_.empty()) return arrays_;
  return fmt::format(
      "#define WIDEST {}\n"
      "#define LISTED {}  // entries whose columns are listed\n"
      "\nstatic const real entries[] = {{\n{}{}  0}};\n"
      "\nstatic const Span row_spans[] = {{\n{}}};\n"
      "\nstatic const uint16_t listed_columns[] = {{\n{}  0}};\n{}",
      widest_, listed_.count, listed_.text, spanned_.text, wrapped(spans_), wrapped(columns_),
      arrays_);
}

}  // namespace dfgm::codegen
