// The products of a sample, and the proof that stands in for two of them.
#include <algorithm>
#include <cmath>

#include "qp/simd.hpp"
#include "solver/common.hpp"
#include "support/draws.hpp"
#include "support/instruction_sets.hpp"

namespace dfgm::testing {
namespace {

/// Bands of rows, each with its own range of columns, or none.
Matrix ragged_matrix(Draws& draws) {
  Matrix M = draws.matrix(draws.up_to(100), 1 + draws.up_to(40));
  std::size_t first = 0;
  std::size_t end = M.cols();
  for (std::size_t i = 0; i < M.rows(); ++i) {
    if (draws.chance(0.1)) {
      first = draws.up_to(M.cols());
      end = draws.up_to(M.cols());
    }
    for (std::size_t j = 0; j < M.cols(); ++j) M(i, j) *= first <= j && j < end ? 1 : 0;
  }
  return M;
}

TEST(PanelMatrix, MultipliesWhateverItsZerosOnEveryInstructionSet) {
  Draws draws(1);
  for (const std::int64_t target : instruction_sets()) {
    use_instruction_set(target);
    for (int trial = 0; trial < 200; ++trial) {
      const Matrix M = ragged_matrix(draws);
      const Matrix x = draws.matrix(1, M.cols());
      const auto base = qp::padded_vector(M.rows(), 3.0);
      auto out = qp::padded_vector(M.rows() + 8, nan);
      qp::simd::multiply(qp::PanelMatrix(M), x.data(), -1, base.data(), out.data());
      for (std::size_t i = 0; i < M.rows(); ++i) {
        ASSERT_NEAR(out[i],
                    3 - std::inner_product(x.data(), x.data() + M.cols(), M.row(i).begin(), 0.0),
                    1e-13);
      }
      ASSERT_TRUE(std::isnan(out[qp::padded(M.rows())]));
    }
  }
  use_instruction_set(0);
}

double true_stationarity(const Qp& qp, const Result& result) {
  long double largest = 0;
  for (std::size_t j = 0; j < qp.q.size(); ++j) {
    long double sum = qp.q[j];
    for (std::size_t k = 0; k < qp.q.size(); ++k) sum += 1.0L * qp.problem.P(j, k) * result.x[k];
    for (std::size_t i = 0; i < qp.l.size(); ++i) sum += 1.0L * qp.problem.A(i, j) * result.y[i];
    largest = std::max(largest, std::abs(sum));
  }
  return static_cast<double>(largest) / max_abs(qp.q);
}

TEST(StationarityProof, IsNeverBelowTheTrueResidual) {
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const std::size_t n = 2 + seed % 30;
    const Planted qp = plant({.n = n,
                              .m = 2 * n,
                              .active = seed % 4 * n / 4,
                              .condition = seed % 2 == 0 ? 10 : 1e3,
                              .seed = seed});
    Solver solver(qp.problem);
    const Result& result = solve(solver, qp);
    ASSERT_TRUE(solved_at(result, qp.x, 1e-8)) << seed;
    ASSERT_GE(result.residuals.stationarity, true_stationarity(qp, result)) << seed;
  }
}

TEST(Shortcut, MissesNoBoundAtAnyPlaceOrLength) {
  for (std::size_t m = 1; m <= 19; ++m) {
    Solver solver({Matrix::identity(m), Matrix::identity(m)});
    const Vector q(m, -1);
    const Vector l(m, -inf);
    for (std::size_t i = 0; i < m; ++i) {
      Vector u(m, 2);
      Vector x(m, 1);
      u[i] = x[i] = 0.5;
      ASSERT_TRUE(solved_at(solver.solve(q, l, u), x, 1e-14));
      ASSERT_EQ(solver.solve(q, l, Vector(m, 2)).y, Vector(m, 0));
      u[i] = nan;
      ASSERT_EQ(solver.solve(q, l, u).status, Status::invalid_input);
      ASSERT_EQ(solver.solve(u, l, Vector(m, inf)).status, Status::invalid_input);
    }
  }
}

// x₀ moves along a row, where the bound from an earlier x₀ has no room to spare.
TEST(Shortcut, DecidesAsANewSolverDoesHoweverNearTheLastSampleWas) {
  for (const std::size_t m : {std::size_t{2}, std::size_t{11}}) {
    Matrix A(m, 3);
    for (std::size_t i = 0; i < m; ++i) A(i, 0) = A(i, 1) = A(i, 2) = 0.1 * double(i + 1);
    const Problem problem{Matrix::identity(3), A};
    Solver solver(problem, {.iterations = 1, .warm_start = false});
    const Vector l(m, -inf);
    Vector u(m, 1e6);
    u[m - 1] = 0.3 * double(m);
    int shortcuts = 0;
    for (int power = 0; power < 36; ++power) {
      const double gap = std::pow(3.0, -power);  // down to 2e-17
      for (const double x : {1 - gap, 1 - gap / 2, 1 + gap}) {
        const Vector q(3, -x);
        const Result& result = solver.solve(q, l, u);
        Solver fresh(problem, {.iterations = 1});
        ASSERT_EQ(result.iterations, fresh.solve(q, l, u).iterations) << x;
        shortcuts += result.iterations == 0 ? 1 : 0;
      }
    }
    EXPECT_GT(shortcuts, 60);
    EXPECT_LT(shortcuts, 80);
  }
}

}  // namespace
}  // namespace dfgm::testing
