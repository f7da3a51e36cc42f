// Budgets, warm starts and the parameter form.
#include <algorithm>

#include "solver/conformance.hpp"

namespace dfgm::testing {
namespace {

Planted medium_problem() { return plant({.n = 7, .m = 13, .active = 4, .soft = 5}); }

void expect_same_bits(const Result& a, const Result& b) {
  EXPECT_EQ(a.status, b.status);
  EXPECT_EQ(a.x, b.x);
  EXPECT_EQ(a.y, b.y);
  EXPECT_EQ(a.iterations, b.iterations);
}

/// Each pair of the bounds is consistent, but not all three.
const Qp& conflicting_rows() {
  static const Qp qp{
      {Matrix::identity(2), {{1, 1}, {1, 0}, {0, 1}}}, {-2, -2}, {-inf, 5, 5}, {2, inf, inf}};
  return qp;
}

}  // namespace

TEST_P(Conformance, AFixedBudgetIsSpentExactly) {
  const Planted planted = medium_problem();
  for (const int budget : {0, 1, 7, 1000}) {
    const Result result = solve_once(planted, fixed_budget(budget));
    EXPECT_EQ(result.iterations, budget);
    EXPECT_EQ(result.status, budget == 1000 ? Status::solved : Status::budget_spent);
  }
}

TEST_P(Conformance, AToleranceEndsAFixedBudgetEarly) {
  const Planted planted = medium_problem();
  Settings chosen = fixed_budget(5000);
  chosen.tolerance = 1e-4;
  const Result result = solve_once(planted, chosen);
  EXPECT_TRUE(solved_at(result, planted.x, 1e-2));
  EXPECT_LT(result.iterations, 500);
  EXPECT_LE(result.residuals.violation, 1e-4);
}

TEST_P(Conformance, TheShortcutCanBeTurnedOff) {
  Qp qp = base_problem();
  qp.u = {10};
  Settings chosen = fixed_budget(50);
  EXPECT_EQ(solve_once(qp, chosen).iterations, 0);
  chosen.shortcut = false;
  const Result result = solve_once(qp, chosen);
  EXPECT_EQ(result.iterations, 50);
  EXPECT_TRUE(solved_at(result, {2, 2}, 0));
}

TEST_P(Conformance, IteratesEqualTheReference) {
  const Planted planted = medium_problem();
  for (const int budget : {1, 2, 3, 5, 20, 100}) {
    const Result expected =
        solve_once(planted, {.backend = Backend::reference, .iterations = budget});
    const double rounding = is_single() ? 0x1p-23 : 0x1p-52;
    EXPECT_TRUE(near(solve_once(planted, fixed_budget(budget)).y, expected.y,
                     50 * rounding * max_abs(expected.y)));
  }
}

TEST_P(Conformance, AWarmStartSavesIterations) {
  const Planted planted = medium_problem();
  Settings chosen = fixed_budget(5000);
  chosen.tolerance = 1e-5;
  Solver solver(planted.problem, chosen);
  const int cold = solve(solver, planted).iterations;
  EXPECT_LT(solve(solver, planted).iterations, cold);

  chosen.warm_start = false;
  Solver forgetful(planted.problem, chosen);
  const Result first = solve(forgetful, planted);
  expect_same_bits(solve(forgetful, planted), first);
  forgetful.warm_start(planted.y);
  EXPECT_LT(solve(forgetful, planted).iterations, cold);
}

TEST_P(Conformance, ABadSampleDoesNotPoisonTheNext) {
  const Qp& infeasible = conflicting_rows();
  Qp good = infeasible;
  good.l = {-inf, -10, -10};
  for (const Settings& chosen : {settings(), fixed_budget(64)}) {
    Solver solver(good.problem, chosen);
    EXPECT_TRUE(solved_at(solve(solver, good), {1, 1}, error()));
    EXPECT_EQ(solver.solve(Vector{nan, 0}, good.l, good.u).status, Status::invalid_input);
    EXPECT_TRUE(solved_at(solve(solver, good), {1, 1}, error()));
    for (int sample = 0; sample < 1000; ++sample) {
      ASSERT_EQ(solve(solver, infeasible).status,
                chosen.iterations ? Status::budget_spent : Status::infeasible);
    }
    EXPECT_TRUE(solved_at(solve(solver, good), {1, 1}, error()));
    solver.warm_start(Vector{1e300, -1e300, 7});
    EXPECT_TRUE(solved_at(solve(solver, good), {1, 1}, error()));
  }
}

TEST_P(Conformance, AResetSolverEqualsANewOne) {
  const Planted planted = medium_problem();
  Qp other = planted;
  std::ranges::reverse(other.q);
  for (const Settings& chosen : {settings(), fixed_budget(21)}) {
    Solver solver(planted.problem, chosen);
    solve(solver, other);
    solver.reset();
    expect_same_bits(solve(solver, planted), solve_once(planted, chosen));
  }
}

TEST_P(Conformance, TheParameterFormEqualsThePlainOne) {
  Planted planted = plant({.n = 7, .m = 13, .active = 4, .soft = 5, .equalities = 1});
  const Vector theta{0.02, -0.01};
  Matrix q_gain(7, 2);
  Matrix l_gain(13, 2);
  Qp plain = planted;
  for (std::size_t j = 0; j < 7; ++j) plain.q[j] += (q_gain(j, j % 2) = 2) * theta[j % 2];
  for (std::size_t i = 0; i < 13; ++i) {
    plain.l[i] += (l_gain(i, i % 2) = 1) * theta[i % 2];
    plain.u[i] += theta[i % 2];
  }
  Matrix u_gain = l_gain;
  for (const bool shared_gain : {true, false}) {
    if (!shared_gain) plain.u[12] += (u_gain(12, 1) = -3) * theta[1];
    planted.problem.parameters = {{planted.q, q_gain}, {planted.l, l_gain}, {planted.u, u_gain}};
    Solver solver(planted.problem, settings());
    EXPECT_TRUE(solved_at(solver.solve(theta), solve_once(plain).x, 10 * error()));
    EXPECT_EQ(solver.solve(Vector{0, nan}).status, Status::invalid_input);
    EXPECT_EQ(solver.solve(Vector{0}).status, Status::invalid_input);
  }
  EXPECT_EQ(Solver(plain.problem, settings()).solve(theta).status, Status::invalid_input);
}

}  // namespace dfgm::testing
