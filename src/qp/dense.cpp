#include "qp/dense.hpp"

#include <algorithm>
#include <utility>

#include "qp/simd.hpp"

namespace dfgm::qp::dense {
namespace {

Matrix product_of(ConstBlock A, ConstBlock B, Shape shape = Shape::any) {
  Matrix result(A.rows, B.cols);
  add_product(whole(result), 1, A, B, shape);
  return result;
}

/// With its rows and its columns in reverse order.
Padded reversed(Padded S) {
  const Block all = whole(S);
  for (std::size_t i = 0; i < all.rows; ++i) std::ranges::reverse(all.row(i));
  for (std::size_t i = 0; i < all.rows / 2; ++i)
    std::ranges::swap_ranges(all.row(i), all.row(all.rows - 1 - i));
  return S;
}

/// Up to this size the port's factorisation, which is not cut into blocks, stays in the cache.
constexpr std::size_t largest_unblocked = 400;

}  // namespace

Matrix transposed(const Matrix& A) {
  return Matrix::from_strided(A.data(), A.cols(), A.rows(), 1, std::ssize(A.row(0)));
}

Matrix product(const Matrix& A, const Matrix& B) { return product_of(whole(A), whole(B)); }

Matrix product_with_transpose(const Matrix& A, const Matrix& B) {
  return product_of(whole(A), whole(B).transposed());
}

Matrix gram(const Matrix& A) {
  return product_of(whole(A), whole(A).transposed(), Shape::symmetric);
}

Matrix gram_of_columns(const Matrix& A) {
  return product_of(whole(A).transposed(), whole(A), Shape::symmetric);
}

Padded padded_copy(ConstBlock A) {
  Padded copy(A.rows, A.cols);
  const Block to = whole(copy);
  for (std::size_t i = 0; i < A.rows; ++i) {
    for (std::size_t j = 0; j < A.cols; ++j) to(i, j) = A(i, j);
  }
  return copy;
}

Padded padded_product(ConstBlock A, ConstBlock B, Shape shape) {
  Padded result(A.rows, B.cols);
  add_product(whole(result), 1, A, B, shape);
  return result;
}

Padded padded_gram(ConstBlock A) { return padded_product(A, A.transposed(), Shape::symmetric); }

std::optional<Padded> inverse_factor(Padded S, bool is_lower) {
  const std::size_t n = S.rows();
  if (is_lower) {
    std::optional<Padded> W = inverse_factor(reversed(std::move(S)));
    return W ? reversed(std::move(*W)) : W;
  }
  if (n > largest_unblocked) {
    const std::optional<Matrix> L = cholesky(Matrix::from_strided(
        std::as_const(S).row(0), n, n, static_cast<std::ptrdiff_t>(S.stride()), 1));
    if (!L) return {};
    const Matrix W = divided_by_transpose(Matrix::identity(n), *L);
    return padded_copy(whole(W));
  }
  Padded V(n, n);
  double* const W = S.row(0);  // it takes the place of S
  if (!simd::invert_cholesky_factor(W, padded_vector(n).data(), n, V.row(0), W)) return {};
  return S;
}

}  // namespace dfgm::qp::dense
