// Tables and matrices in one buffer, behind a header that says where each lies. The types are those
// of kernels/arrays/layout.cl.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "device/tables.hpp"

namespace dfgm::gpu::arrays {

inline constexpr std::size_t panel_height = 8;

using Place = std::int32_t;

struct Panel {
  std::int32_t first_column, columns;
  Place entries;
};

struct Panels {
  std::int32_t rows;
  Place panels;
};

constexpr std::int32_t narrow(std::size_t value) { return static_cast<std::int32_t>(value); }

template <class Header>
class Writer {
 public:
  template <class T>
  Place add(const std::vector<T>& table) {
    const std::size_t start = bytes_.size();
    const auto content = std::as_bytes(std::span(table));
    bytes_.resize(start + round_up(content.size(), block_bytes));
    std::ranges::copy(content, bytes_.data() + start);
    return narrow(start / block_bytes);
  }

  template <class Entry>
  Panels add(std::size_t rows, std::size_t cols, const Entry& entry) {
    using Column = std::array<double, panel_height>;
    std::vector<Panel> panels;
    for (std::size_t top = 0; top < rows; top += panel_height) {
      std::vector<Column> columns(cols);
      for (std::size_t j = 0; j < cols; ++j) {
        for (std::size_t i = top; i < std::min(top + panel_height, rows); ++i) {
          columns[j][i - top] = entry(i, j);
        }
      }
      while (!columns.empty() && columns.back() == Column{}) columns.pop_back();
      const auto first =
          std::ranges::find_if(columns, [](const Column& c) { return c != Column{}; });
      panels.push_back({static_cast<std::int32_t>(first - columns.begin()),
                        static_cast<std::int32_t>(columns.end() - first),
                        add(std::vector<Column>(first, columns.end()))});
    }
    return {narrow(rows), add(panels)};
  }

  Panels add(const Matrix& matrix) { return add(matrix.rows(), matrix.cols(), matrix); }

  Panels add(const qp::PanelMatrix& matrix) {
    return add(matrix.rows(), matrix.cols(), unpacked(matrix));
  }

  Panels add_transposed(const qp::PaddedMatrix<double>& matrix) {
    return add(matrix.cols(), matrix.rows(),
               [&](std::size_t j, std::size_t i) { return matrix(i, j); });
  }

  Bytes finish(const Header& header) && {
    std::memcpy(bytes_.data(), &header, sizeof(header));
    return std::move(bytes_);
  }

 private:
  static constexpr std::size_t block_bytes = panel_height * sizeof(double);

  Bytes bytes_ = Bytes(round_up(sizeof(Header), block_bytes));
};

}  // namespace dfgm::gpu::arrays
