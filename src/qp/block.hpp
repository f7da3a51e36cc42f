#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dfgm/matrix.hpp"
#include "qp/aligned.hpp"

namespace dfgm::qp::dense {

/// A view of a rectangle within a matrix, or of its transpose.
template <class T>
struct BlockOf {
  T* data;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_stride;
  std::size_t col_stride = 1;

  T& operator()(std::size_t i, std::size_t j) const noexcept {
    return data[i * row_stride + j * col_stride];
  }
  /// It must not be a transpose.
  [[nodiscard]] std::span<T> row(std::size_t i) const noexcept {
    return {data + i * row_stride, cols};
  }
  /// It must not be empty.
  [[nodiscard]] BlockOf part(std::size_t top, std::size_t left, std::size_t height,
                             std::size_t width) const noexcept {
    return {&(*this)(top, left), height, width, row_stride, col_stride};
  }
  [[nodiscard]] BlockOf transposed() const noexcept {
    return {data, cols, rows, col_stride, row_stride};
  }
  operator BlockOf<const T>() const noexcept { return {data, rows, cols, row_stride, col_stride}; }
};

using Padded = PaddedMatrix<double>;
using Block = BlockOf<double>;
using ConstBlock = BlockOf<const double>;

inline Block whole(Matrix& A) noexcept { return {A.data(), A.rows(), A.cols(), A.cols()}; }
inline ConstBlock whole(const Matrix& A) noexcept {
  return {A.data(), A.rows(), A.cols(), A.cols()};
}
inline Block whole(Padded& A) { return {A.row(0), A.rows(), A.cols(), A.stride()}; }
inline ConstBlock whole(const Padded& A) noexcept {
  return {A.row(0), A.rows(), A.cols(), A.stride()};
}

/// Rows [top, top + height) of M, as far as it has them, are 0 outside the columns [first, end).
struct Columns {
  std::size_t first, end;
};
inline Columns columns_in_use(ConstBlock M, std::size_t top, std::size_t height) noexcept {
  constexpr std::size_t line = padded(1);
  const auto is_empty_line = [](const double* entries) {
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < line; ++k) bits |= std::bit_cast<std::uint64_t>(entries[k]);
    return bits == 0;
  };
  Columns used{M.cols, 0};
  for (std::size_t i = top; i < top + height && i < M.rows; ++i) {
    std::size_t first = 0;
    std::size_t end = M.cols;
    while (M.col_stride == 1 && first + line <= used.first && is_empty_line(&M(i, first)))
      first += line;
    while (first < used.first && M(i, first) == 0) ++first;
    if (first == M.cols) continue;
    while (M.col_stride == 1 && end >= used.end + line && is_empty_line(&M(i, end - line)))
      end -= line;
    while (end > used.end && M(i, end - 1) == 0) --end;
    used = {first, end};
  }
  return used.end == 0 ? Columns{0, 0} : used;
}

}  // namespace dfgm::qp::dense
