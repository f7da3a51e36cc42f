// The active-set method on problems made to trouble it.
#include <algorithm>

#include "qp/dense.hpp"
#include "solver/common.hpp"
#include "support/awkward.hpp"
#include "support/draws.hpp"
#include "support/instruction_sets.hpp"
#include "support/kkt.hpp"

namespace dfgm::testing {
namespace {

void expect_right(const Awkward& qp, const Result& result, bool unique) {
  ASSERT_EQ(result.status, qp.status);
  if (qp.status != Status::solved) return;
  EXPECT_LE(kkt_residual(qp, result), 1e-8);
  const double best = objective_at(qp, qp.x);
  EXPECT_NEAR(result.objective, best, 1e-7 * (std::abs(best) + max_abs(qp.q)) + 1e-12);
  if (unique) {
    EXPECT_TRUE(near(result.x, qp.x, 1e-6));
  }
}

TEST(ActiveSet, EndsRightOnTenThousandAwkwardProblems) {
  const std::vector<std::int64_t> targets = instruction_sets();
  for (std::uint64_t seed = 1; seed <= 10'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    use_instruction_set(targets[seed % targets.size()]);
    const Awkward qp = awkward_problem(seed, seed % 500 == 0 ? 150 : 24);
    Solver solver(qp.problem);
    expect_right(qp, solve(solver, qp), true);
  }
  use_instruction_set(0);
}

TEST(ActiveSet, FollowsSinglePrecisionGradientIterations) {
  for (std::uint64_t seed = 20'001; seed <= 21'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Awkward qp = awkward_problem(seed);
    Solver solver(qp.problem, {Backend::reference, Precision::f32, {}, 1e-8});
    expect_right(qp, solve(solver, qp), true);
  }
}

TEST(ActiveSet, EndsRightWithASingularCost) {
  for (std::uint64_t seed = 1; seed <= 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Awkward qp = awkward_singular_problem(seed);
    Solver solver(qp.problem);
    expect_right(qp, solve(solver, qp), false);
  }
}

TEST(ActiveSet, AWarmStartFromAnyOtherSampleChangesNothing) {
  for (std::uint64_t seed = 1; seed <= 1500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Awkward qp = awkward_problem(seed);
    Draws draws(seed);
    Qp other = qp;
    for (double& entry : other.q) entry *= draws.between(-1, 3) * (seed % 5 == 0 ? 1e6 : 1);
    for (std::size_t i = 0; i < qp.l.size(); ++i) {
      if (std::ranges::count(qp.problem.equalities, i) > 0) continue;
      if (draws.chance(0.1)) other.l[i] = -inf;
      if (std::isinf(qp.u[i]) && std::isfinite(qp.l[i]) && draws.chance(0.3)) other.u[i] = qp.l[i];
    }
    Solver solver(qp.problem);
    EXPECT_NE(solve(solver, other).status, Status::budget_spent);
    expect_right(qp, solve(solver, qp), true);
  }
}

TEST(ActiveSet, DoesNotDriftOverAMillionSamples) {
  Planted qp = plant({.n = 6, .m = 14, .active = 4, .soft = 4, .condition = 1e3});
  const Vector centre = qp.q;
  Solver solver(qp.problem);
  Vector& q = qp.q;
  long steps = 0;
  for (int k = 1; k <= 1'000'000; ++k) {
    for (std::size_t j = 0; j < q.size(); ++j) {
      q[j] = centre[j] + std::sin(0.37 * k * std::sqrt(static_cast<double>(j + 2)));
    }
    const Result& result = solve(solver, qp);
    steps += result.iterations;
    if (result.status != Status::solved) FAIL() << k;
    if (k % 50'000 != 0) continue;
    Solver fresh(qp.problem);
    ASSERT_TRUE(near(result.x, solve(fresh, qp).x, 1e-11)) << k;
  }
  EXPECT_GT(steps, 2'000'000);  // the working set did keep changing
}

TEST(ActiveSet, IsNotFooledByAFarCentre) {
  for (const double curvature : {1e-8, 1e-12, 1e-16}) {
    Solver solver({{{curvature, 0}, {0, curvature}}, {{1, 1}, {1, -1}, {2, 0}}});
    const Vector q{-1, -0.5};
    EXPECT_TRUE(
        solved_at(solver.solve(q, Vector{-inf, -inf, -inf}, Vector{3, 1, inf}), {2, 1}, 1e-9));
    EXPECT_EQ(solver.solve(q, Vector{-inf, -inf, 4.01}, Vector{3, 1, inf}).status,
              Status::infeasible);
  }
}

TEST(ActiveSet, ALargeVariableHidesNoConflict) {
  const Matrix rows{{1, 0}, {0, 1}, {0, 1}};
  for (const auto& declared : {std::vector<std::size_t>{}, {1, 2}}) {
    Solver solver({.P = Matrix(2, 2), .A = rows, .equalities = declared});
    for (const double limit : {1e7, inf}) {
      EXPECT_EQ(solver.solve(Vector{-1000, 0}, Vector{0, 1, 1.01}, Vector{limit, 1, 1.01}).status,
                Status::infeasible);
    }
  }
  Solver solver({Matrix::identity(2), rows});
  EXPECT_EQ(solver.solve(Vector{0, 0}, Vector{1e6, 1e-3, -inf}, Vector{inf, inf, 0}).status,
            Status::infeasible);
}

TEST(ActiveSet, SlightCurvatureIsNotNone) {
  Solver solver({{{1e6, 0, 0}, {0, 1e-8, 0}, {0, 0, 0}}, {{0, 1, 0}, {0, 0, 1}}});
  EXPECT_TRUE(
      solved_at(solver.solve(Vector{0, -1, 1}, Vector{0, 0}, Vector{inf, inf}), {0, 1e8, 0}, 10));
}

TEST(ActiveSet, NearlyParallelRowsAreNotAConflict) {
  const Qp qp{{Matrix::identity(2), {{1, 0}, {1, 1e-6}}}, {0, 0}, {-inf, 1}, {0, inf}};
  Solver solver(qp.problem);
  EXPECT_TRUE(solved_at(solve(solver, qp), {0, 1e6}, 1e-2));
}

TEST(ActiveSet, StopsAtItsCapAndSaysSo) {
  const Planted qp = plant({.n = 20, .m = 40, .active = 15});
  Solver solver(qp.problem, {.max_steps = 5});
  const Result& result = solve(solver, qp);
  EXPECT_EQ(result.status, Status::budget_spent);
  EXPECT_EQ(result.iterations, 5);
  for (int sample = 0; sample < 50; ++sample) solve(solver, qp);
  EXPECT_TRUE(solved_at(result, qp.x, 1e-10));  // each went on from the last
}

TEST(ActiveSet, TakesMoreViolatedSoftRowsThanItHasRoomFor) {
  const Planted qp = plant({.n = 3, .m = 1700, .active = 1700, .soft = 1700});
  Solver solver(qp.problem);
  EXPECT_TRUE(solved_at(solve(solver, qp), qp.x, 1e-5));
}

TEST(ActiveSet, NewMatricesKeepTheWarmStart) {
  Planted qp = plant({.n = 20, .m = 40, .active = 12});
  Solver solver(qp.problem);
  const int cold = solve(solver, qp).iterations;
  qp.problem.P(3, 3) *= 1.01;
  qp.problem.A(5, 2) += 0.001;
  solver.update(qp.problem);
  EXPECT_LT(solve(solver, qp).iterations, cold / 4);
  EXPECT_LE(kkt_residual(qp, solve(solver, qp)), 1e-12);
}

}  // namespace
}  // namespace dfgm::testing
