#include "qp/scaling.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "qp/dense.hpp"
#include "support/draws.hpp"

namespace dfgm::testing {
namespace {

using qp::dense::Padded;
using qp::dense::whole;

/// `count` rows along the first axis, a zero row, and one along the second axis.
Padded crowd_and_loner(std::size_t count) {
  Padded G(count + 2, 2);
  for (std::size_t i = 0; i < count; ++i) G(i, 0) = i % 2 == 0 ? 3 : -0.5;
  G(count + 1, 1) = 7;
  return G;
}

// The larger crowd is estimated from a part of the rows.
TEST(Scaling, ParallelRowsShortenOnlyTheirOwnSteps) {
  for (const std::size_t count : {1, 300, 5000}) {
    Padded G = crowd_and_loner(count);
    const auto scale = qp::scale_rows(G);
    EXPECT_EQ(scale[count], 0);
    EXPECT_DOUBLE_EQ(G(count + 1, 1), 7 * scale[count + 1]);
    const Padded S = qp::dense::padded_gram(whole(G).transposed());  // it is diagonal
    for (const double eigenvalue : {S(0, 0), S(1, 1)}) {
      EXPECT_LE(eigenvalue, 1) << count;
      EXPECT_GE(eigenvalue, 0.99) << count;
    }
  }
}

TEST(Scaling, IgnoresTheUnitsOfARow) {
  Draws draws(1);
  const Matrix drawn = draws.matrix(31, 7);
  Padded G = qp::dense::padded_copy(whole(drawn));
  Padded in_other_units = G;
  for (std::size_t i = 0; i < G.rows(); ++i) {
    const double unit = draws.magnitude(-100, 100);
    for (double& entry : whole(in_other_units).row(i)) entry *= unit;
  }
  Padded gram;  // with it, the cosines are found another way
  qp::scale_rows(G, &gram);
  qp::scale_rows(in_other_units);
  for (std::size_t i = 0; i < G.rows(); ++i) {
    for (std::size_t j = 0; j < G.cols(); ++j) EXPECT_NEAR(G(i, j), in_other_units(i, j), 1e-14);
  }
}

TEST(Scaling, LeavesZeroRowsAlone) {
  Padded G(3, 2);
  EXPECT_THAT(qp::scale_rows(G), ::testing::Each(0));
  for (std::size_t i = 0; i < G.rows(); ++i) EXPECT_TRUE(G(i, 0) == 0 && G(i, 1) == 0);
}

}  // namespace
}  // namespace dfgm::testing
