// The dense algebra of set-up against plain loops, at sizes that cut its tiles and blocks.
#include "qp/dense.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <utility>

#include "support/draws.hpp"
#include "support/instruction_sets.hpp"
#include "support/planted.hpp"

namespace dfgm::testing {
namespace {

namespace dense = qp::dense;

Matrix plain_product(const Matrix& A, const Matrix& B) {
  Matrix C(A.rows(), B.cols());
  const std::size_t cols = B.cols();
  for (std::size_t i = 0; i < A.rows(); ++i) {
    double* sum = C.row(i).data();
    for (std::size_t k = 0; k < A.cols(); ++k) {
      const double factor = A(i, k);
      const double* term = B.row(k).data();
      for (std::size_t j = 0; j < cols; ++j) sum[j] += factor * term[j];
    }
  }
  return C;
}

void expect_same_matrix(const Matrix& A, const Matrix& B) {
  ASSERT_EQ(A.rows(), B.rows());
  ASSERT_EQ(A.cols(), B.cols());
  const std::size_t size = A.rows() * A.cols();
  EXPECT_LE(distance({A.data(), size}, {B.data(), size}), 1e-11) << A.rows() << " x " << A.cols();
}

class DenseAlgebra : public ::testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { use_instruction_set(GetParam()); }
  void TearDown() override { use_instruction_set(0); }

  /// Lower triangular and well conditioned.
  Matrix triangle(std::size_t size) {
    Matrix L = draws.matrix(size, size);
    for (std::size_t i = 0; i < size; ++i) {
      L(i, i) += 3 + std::sqrt(static_cast<double>(size));
      std::ranges::fill(L.row(i).subspan(i + 1), 0);
    }
    return L;
  }

  Draws draws{1};
};

TEST_P(DenseAlgebra, Multiplies) {
  const std::vector<std::array<std::size_t, 3>> shapes{
      {0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {8, 5, 24}, {9, 389, 25}, {301, 7, 581}};
  for (const auto& shape : shapes) {
    const Matrix A = draws.matrix(shape[0], shape[1]);
    const Matrix B = draws.matrix(shape[1], shape[2]);
    expect_same_matrix(dense::product(A, B), plain_product(A, B));
    expect_same_matrix(dense::product_with_transpose(A, dense::transposed(B)), plain_product(A, B));
    expect_same_matrix(dense::gram(A), plain_product(A, dense::transposed(A)));
    expect_same_matrix(dense::gram_of_columns(B), plain_product(dense::transposed(B), B));
  }
}

TEST_P(DenseAlgebra, SkipsOnlyZeros) {
  Matrix A(45, 211);
  for (std::size_t i = 9; i < A.rows(); ++i) A(i, draws.up_to(210)) = draws.between(1, 2);
  const Matrix L = triangle(211);
  for (const Matrix& B : {L, dense::transposed(L)}) {
    expect_same_matrix(dense::product(A, B), plain_product(A, B));
  }
}

TEST_P(DenseAlgebra, DividesByATriangle) {
  const std::vector<std::array<std::size_t, 2>> shapes{{0, 3},  {3, 0},    {1, 1},
                                                       {5, 13}, {487, 29}, {9, 401}};
  for (const auto& shape : shapes) {
    const Matrix X = draws.matrix(shape[0], shape[1]);
    const Matrix L = triangle(shape[1]);
    expect_same_matrix(dense::divided_by_transpose(plain_product(X, dense::transposed(L)), L), X);
  }
}

TEST_P(DenseAlgebra, RecoversACholeskyFactor) {
  for (const std::size_t size : {0, 1, 12, 13, 67, 613}) {
    const Matrix L = triangle(size);
    expect_same_matrix(dense::cholesky(dense::gram(L)).value_or(Matrix(1, 2)), L);
  }
}

TEST_P(DenseAlgebra, InvertsACholeskyFactor) {
  for (const std::size_t size : {0, 1, 13, 67, 413}) {
    const Matrix L = triangle(size);
    const dense::Padded W = dense::inverse_factor(dense::padded_gram(dense::whole(L))).value();
    const auto stride = static_cast<std::ptrdiff_t>(W.stride());
    expect_same_matrix(plain_product(Matrix::from_strided(W.row(0), size, size, 1, stride), L),
                       Matrix::identity(size));
  }
}

TEST(PaddedMatrix, ACopyIsSharedUntilItIsWrittenTo) {
  const dense::Padded zeros(3, 2);
  dense::Padded copy = zeros;
  EXPECT_EQ(std::as_const(copy).row(0), zeros.row(0));
  copy(2, 1) = 7;
  EXPECT_EQ(copy(2, 1), 7);
  EXPECT_EQ(zeros(2, 1), 0);
}

TEST_P(DenseAlgebra, FactorsOnlyWhatIsFiniteAndPositiveDefinite) {
  using Limits = std::numeric_limits<double>;
  for (const double entry : {-1e6, Limits::infinity(), Limits::quiet_NaN()}) {
    for (const std::size_t column : {0, 20, 39, 40}) {
      Matrix S = Matrix::identity(41);
      S(40, column) = S(column, 40) = entry;
      EXPECT_FALSE(dense::cholesky(S).has_value()) << entry << " in column " << column;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, DenseAlgebra, ::testing::ValuesIn(instruction_sets()),
                         [](const auto& test) { return instruction_set_name(test.param); });

}  // namespace
}  // namespace dfgm::testing
