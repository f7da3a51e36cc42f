// Tables and matrices in one buffer, behind a header that says where each lies. The kernels include
// the same types.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "device/tables.hpp"

namespace dfgm::gpu::arrays {

#include "device/kernels/arrays/layout.cl"

constexpr int narrow(std::size_t value) { return static_cast<int>(value); }

template <class Header>
class Writer {
 public:
  template <class T>
  Place add(const std::vector<T>& table) {
    const std::size_t start = bytes_.size();
    const auto content = std::as_bytes(std::span(table));
    bytes_.resize(start + round_up(content.size(), sizeof(Column)));
    std::ranges::copy(content, bytes_.data() + start);
    return narrow(start / sizeof(Column));
  }

  template <class Entry>
  Panels add(std::size_t rows, std::size_t cols, const Entry& entry) {
    std::vector<Panel> panels;
    for (std::size_t top = 0; top < rows; top += PANEL_HEIGHT) {
      std::vector<Column> columns(cols);
      for (std::size_t j = 0; j < cols; ++j) {
        for (std::size_t i = top; i < std::min(top + PANEL_HEIGHT, rows); ++i) {
          columns[j][i - top] = entry(i, j);
        }
      }
      while (!columns.empty() && columns.back() == Column{}) columns.pop_back();
      const auto first =
          std::ranges::find_if(columns, [](const Column& c) { return c != Column{}; });
      panels.push_back({static_cast<int>(first - columns.begin()),
                        static_cast<int>(columns.end() - first),
                        add(std::vector<Column>(first, columns.end()))});
    }
    return {narrow(rows), add(panels)};
  }

  Panels add(const Matrix& matrix) { return add(matrix.rows(), matrix.cols(), matrix); }
  Panels add(const qp::PanelMatrix& matrix) {
    return add(matrix.rows(), matrix.cols(), unpacked(matrix));
  }

  Bytes finish(const Header& header) && {
    std::memcpy(bytes_.data(), &header, sizeof(header));
    return std::move(bytes_);
  }

 private:
  using Column = std::array<double, PANEL_HEIGHT>;

  Bytes bytes_ = Bytes(round_up(sizeof(Header), sizeof(Column)));
};

Bytes lay_out(const qp::Plan& plan);

}  // namespace dfgm::gpu::arrays
