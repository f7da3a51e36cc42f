#include "qp/panel_matrix.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace dfgm::qp {

namespace {

using Panel = PanelMatrix::Panel;
constexpr std::size_t line = padded(1);

/// A panel for every `line` rows.
std::vector<Panel> thinnest_panels(dense::ConstBlock matrix) {
  std::vector<Panel> panels(padded(matrix.rows) / line);
  for (std::size_t k = 0; k < panels.size(); ++k) {
    const auto [first, end] = dense::columns_in_use(matrix, k * line, line);
    panels[k] = {line, first, end - first};
  }
  return panels;
}

Panel joined(const Panel& a, const Panel& b) {
  if (a.columns == 0 || b.columns == 0) {
    return {a.height + b.height, a.first_column + b.first_column, a.columns + b.columns};
  }
  const std::size_t first = std::min(a.first_column, b.first_column);
  return {a.height + b.height, first,
          std::max(a.first_column + a.columns, b.first_column + b.columns) - first};
}

/// In loads of a vector: a column's own, half of one for x, and a fixed cost.
std::size_t cost_of(const Panel& panel) {
  return panel.columns * (2 * panel.height / line + 1) / 2 + 24;
}

/// Joins neighbours so that the costs add up to the least, by dynamic programming from the end.
std::vector<Panel> cheapest_panels(const std::vector<Panel>& thin) {
  std::vector<std::size_t> cost(thin.size() + 1, SIZE_MAX);
  std::vector<Panel> best(thin.size());
  cost.back() = 0;
  for (std::size_t start = thin.size(); start-- > 0;) {
    Panel panel{};
    for (std::size_t k = start; k < thin.size() && panel.height < PanelMatrix::max_height; ++k) {
      panel = joined(panel, thin[k]);
      if (cost_of(panel) + cost[k + 1] > cost[start]) continue;
      cost[start] = cost_of(panel) + cost[k + 1];
      best[start] = panel;
    }
  }
  std::vector<Panel> panels;
  for (std::size_t k = 0; k < thin.size(); k += best[k].height / line) panels.push_back(best[k]);
  return panels;
}

}  // namespace

PanelMatrix::PanelMatrix(dense::ConstBlock matrix)
    : rows_(matrix.rows), cols_(matrix.cols), panels_(cheapest_panels(thinnest_panels(matrix))) {
  std::size_t size = 0;
  for (const Panel& panel : panels_) size += panel.height * panel.columns;
  Aligned<double> entries(size);
  double* entry = entries.data();
  std::size_t top = 0;
  for (const Panel& panel : panels_) {
    const std::size_t height = std::min(panel.height, rows_ - top);
    for (std::size_t j = 0; j < panel.columns; ++j, entry += panel.height) {
      const double* column = &matrix(top, panel.first_column + j);
      for (std::size_t i = 0; i < height; ++i) entry[i] = column[i * matrix.row_stride];
    }
    top += panel.height;
  }
  keep(std::move(entries));
}

PanelMatrix PanelMatrix::sparse(dense::ConstBlock matrix) {
  PanelMatrix result;
  Aligned<double> entries;
  result.rows_ = matrix.rows;
  result.cols_ = matrix.cols;
  for (std::size_t top = 0; top < matrix.rows; top += line) {
    const std::size_t before = result.listed_.size();
    for (std::uint32_t j = 0; j < matrix.cols; ++j) {
      std::array<double, line> column{};
      for (std::size_t i = top; i < std::min(top + line, matrix.rows); ++i)
        column[i - top] = matrix(i, j);
      if (column == std::array<double, line>{}) continue;
      entries.insert(entries.end(), column.begin(), column.end());
      result.listed_.push_back(j);
    }
    result.panels_.push_back({line, 0, result.listed_.size() - before});
  }
  result.keep(std::move(entries));
  return result;
}

void PanelMatrix::keep(Aligned<double> entries) {
  size_ = entries.size();
  const auto owner = std::make_shared<const Aligned<double>>(std::move(entries));
  entries_ = {owner, owner->data()};
}

PaddedMatrix<double> unpacked(const PanelMatrix& matrix) {
  PaddedMatrix<double> rows(matrix.rows(), matrix.cols());
  const double* column = matrix.entries();
  std::size_t top = 0;
  for (const PanelMatrix::Panel& panel : matrix.panels()) {
    for (std::size_t j = 0; j < panel.columns; ++j, column += panel.height) {
      for (std::size_t i = top; i < std::min(top + panel.height, matrix.rows()); ++i) {
        rows(i, panel.first_column + j) = column[i - top];
      }
    }
    top += panel.height;
  }
  return rows;
}

}  // namespace dfgm::qp
