// Each function halves its triangle until that is small, which leaves nearly all the work to
// `add_product`.
#include <algorithm>
#include <cmath>

#include "qp/block_product.hpp"
#include "qp/dense.hpp"

namespace dfgm::qp::dense {
namespace {

constexpr std::size_t small_triangle = 12;
/// Rows of a right side that are solved together, so that they stay in cache.
constexpr std::size_t rows_together = 480;

/// About half, in whole small triangles.
std::size_t first_half(std::size_t size) {
  return (size / 2 + small_triangle - 1) / small_triangle * small_triangle;
}

/// B ← BU⁻¹ for an upper triangular U.
void divide(Block B, ConstBlock U) {
  if (U.rows > small_triangle) {
    const std::size_t half = first_half(U.rows);
    const std::size_t rest = U.rows - half;
    divide(B.part(0, 0, B.rows, half), U.part(0, 0, half, half));
    add_product(B.part(0, half, B.rows, rest), -1, B.part(0, 0, B.rows, half),
                U.part(0, half, half, rest));
    return divide(B.part(0, half, B.rows, rest), U.part(half, half, rest, rest));
  }
  for (std::size_t j = 0; j < U.rows; ++j) {
    for (std::size_t i = 0; i < B.rows; ++i) {
      double rest = B(i, j);
      for (std::size_t k = 0; k < j; ++k) rest -= B(i, k) * U(k, j);
      B(i, j) = rest / U(j, j);
    }
  }
}

void divide_rows(Block B, ConstBlock U) {
  for (std::size_t top = 0; top < B.rows && B.cols > 0; top += rows_together)
    divide(B.part(top, 0, std::min(rows_together, B.rows - top), B.cols), U);
}

bool factor_small(Block S) {
  for (std::size_t i = 0; i < S.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = S(i, j);
      for (std::size_t k = 0; k < j; ++k) rest -= S(i, k) * S(j, k);
      // Any entry of a row that is not finite reaches its pivot.
      if (j == i && !(rest > 0 && std::isfinite(rest))) return false;
      S(i, j) = j == i ? std::sqrt(rest) : rest / S(j, j);
    }
  }
  return true;
}

/// Turns the lower triangle of S into L, and spoils the upper one.
bool factor_in_place(Block S) {
  if (S.rows <= small_triangle) return factor_small(S);
  const std::size_t half = first_half(S.rows);
  const std::size_t rest = S.rows - half;
  const Block corner = S.part(0, 0, half, half);
  const Block below = S.part(half, 0, rest, half);
  const Block remainder = S.part(half, half, rest, rest);
  if (!factor_in_place(corner)) return false;
  divide_rows(below, corner.transposed());
  add_product(remainder, -1, below, below.transposed(), Shape::symmetric);
  return factor_in_place(remainder);
}

}  // namespace

std::optional<Matrix> cholesky(Matrix S) {
  if (!factor_in_place(whole(S))) return {};
  for (std::size_t i = 0; i < S.rows(); ++i) std::ranges::fill(S.row(i).subspan(i + 1), 0);
  return S;
}

bool is_definite(Padded S) { return factor_in_place(whole(S)); }

Matrix divided_by_transpose(Matrix B, const Matrix& L) {
  divide_rows(whole(B), whole(L).transposed());
  return B;
}

}  // namespace dfgm::qp::dense
