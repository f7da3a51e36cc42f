// The dense algebra of set-up.
#pragma once

#include <optional>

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

/// The upper or lower triangular V with V'SV = I. Empty unless S is positive definite.
std::optional<Padded> inverse_factor(Padded S, bool is_lower = false);
bool is_definite(Padded S);
/// The lower triangular L with LL' = S, from the lower triangle of S. Empty unless S is
/// positive definite.
std::optional<Matrix> cholesky(Matrix S);
/// BL⁻ᵀ
Matrix divided_by_transpose(Matrix B, const Matrix& L);

}  // namespace dfgm::qp::dense
