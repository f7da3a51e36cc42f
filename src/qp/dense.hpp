// The dense algebra of set-up.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dfgm/matrix.hpp"
#include "qp/block_product.hpp"

namespace dfgm::qp::dense {

Matrix transposed(const Matrix& A);
/// AB
Matrix product(const Matrix& A, const Matrix& B);
/// AB'
Matrix product_with_transpose(const Matrix& A, const Matrix& B);
/// AA'
Matrix gram(const Matrix& A);
/// A'A
Matrix gram_of_columns(const Matrix& A);

Padded padded_copy(ConstBlock A);
Padded padded_product(ConstBlock A, ConstBlock B, Shape shape = Shape::any);
/// AA'
Padded padded_gram(ConstBlock A);

/// L⁻ᵀ for LL' = S. Empty unless S is positive definite.
std::optional<Padded> inverse_factor(const Padded& S);
bool is_definite(const Padded& S);
/// The lower triangular L with LL' = S, from the lower triangle of S. Empty unless S is
/// positive definite.
std::optional<Matrix> cholesky(Matrix S);
/// BL⁻ᵀ
Matrix divided_by_transpose(Matrix B, const Matrix& L);
/// BL⁻¹
Matrix divided_by(Matrix B, const Matrix& L);

/// The row space of a matrix whose rows have length 1 or 0.
struct RowSpace {
  std::vector<std::size_t> basis;  ///< independent rows, which form B
  Matrix null_space;               ///< Z, with orthonormal columns and BZ = 0
  Matrix pseudo_inverse;           ///< B⁺
};
/// A row counts as dependent when it lies within `tolerance` of the span of those before it.
RowSpace row_space(const Matrix& A, double tolerance);

}  // namespace dfgm::qp::dense
