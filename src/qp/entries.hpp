// Lists of numbers, and a matrix as the list of its entries, row by row.
#pragma once

#include <algorithm>
#include <span>

#include "dfgm/matrix.hpp"

namespace dfgm {

inline std::span<double> entries(Matrix& A) { return {A.data(), A.rows() * A.cols()}; }
inline std::span<const double> entries(const Matrix& A) { return {A.data(), A.rows() * A.cols()}; }

inline Vector copy_of(std::span<const double> values) { return {values.begin(), values.end()}; }

inline bool any_nonzero(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

inline Matrix matrix_from(std::span<const double> values, std::size_t rows, std::size_t cols) {
  return Matrix::from_strided(values.data(), rows, cols, static_cast<std::ptrdiff_t>(cols), 1);
}

inline Vector column_of(const Matrix& matrix, std::size_t column) {
  Vector values(matrix.rows());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = matrix(k, column);
  return values;
}

}  // namespace dfgm
