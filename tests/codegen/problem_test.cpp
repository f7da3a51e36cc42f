// Generated solvers on problems whose answers are known. DFGM_CODEGEN_SWEEP=N adds N awkward ones.
#include <cmath>

#include "dfgm/solver.hpp"
#include "loaded.hpp"
#include "support/awkward.hpp"
#include "support/draws.hpp"
#include "support/kkt.hpp"
#include "support/structured.hpp"

namespace dfgm::testing {
namespace {

constexpr double unlimited = infinite_bound;

void expect_answer(const Result& result, const Vector& x, double tolerance = 1e-12) {
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_LT(distance(result.x, x), tolerance);
}

// The base row twice, a zero row, and a bound on each variable.
TEST(GeneratedSolver, GivesTheRightStatusAndRecovers) {
  DFGM_NEED_TOOLS("gcc");
  const Qp qp{{Matrix::identity(2), {{1, 1}, {1, 1}, {0, 0}, {1, 0}, {0, 1}}},
              {-2, -2},
              Vector(5, -unlimited),
              {2, 2, -2.8e-17, 1, 1}};
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    GeneratedSolver solver(qp, {.precision = precision});
    const auto status_with = [&](Vector Qp::*vector, std::size_t i, double value) {
      Qp changed = qp;
      (changed.*vector)[i] = value;
      const Result result = solver.solve(changed.q, changed.l, changed.u);
      EXPECT_EQ(std::isnan(result.x[0]), result.status != Status::solved);
      const Result again = solver.solve(qp.q, qp.l, qp.u);
      expect_answer(again, {1, 1}, 1e-6);
      EXPECT_NEAR(again.objective, -3, 1e-5);
      return result.status;
    };
    EXPECT_EQ(status_with(&Qp::q, 0, std::nan("")), Status::invalid_input);
    EXPECT_EQ(status_with(&Qp::q, 1, HUGE_VAL), Status::invalid_input);
    EXPECT_EQ(status_with(&Qp::u, 1, std::nan("")), Status::invalid_input);
    EXPECT_EQ(status_with(&Qp::l, 0, 3), Status::infeasible);
    EXPECT_EQ(status_with(&Qp::l, 0, 2), Status::solved);
    EXPECT_EQ(status_with(&Qp::u, 2, -1), Status::infeasible);
    EXPECT_EQ(status_with(&Qp::u, 3, 1e30), Status::solved);
    const Vector free(5, unlimited);
    Vector l = qp.l;
    l[0] = 2.01;
    EXPECT_EQ(solver.solve({0, 0}, l, {unlimited, unlimited, 0, 1, 1}).status, Status::infeasible);
    expect_answer(solver.solve(qp.q, qp.l, free), {2, 2});
  }
}

TEST(GeneratedSolver, NeedsNoRows) {
  DFGM_NEED_TOOLS("gcc");
  const Qp qp{{{{2, 1}, {1, 2}}}, {-3, -3}};
  expect_answer(GeneratedSolver(qp, {.iterations = 5}).solve(qp.q, {}, {}), {1, 1});
}

/// Each sample moves q, so rows enter and leave.
void expect_like_library(const Qp& qp, const Settings& settings, double tolerance) {
  GeneratedSolver generated(qp, settings);
  Solver library(qp.problem, settings);
  Draws draws(1);
  Qp moved = qp;
  for (int k = 0; k < 20; ++k) {
    SCOPED_TRACE("sample " + std::to_string(k));
    const Result& expected = library.solve(moved.q, qp.l, qp.u);
    const Result result = generated.solve(moved.q, qp.l, qp.u);
    EXPECT_EQ(result.status, expected.status);
    if (!std::isnan(expected.x[0])) {
      EXPECT_LT(distance(result.x, expected.x), tolerance * max_abs(expected.x));
    }
    if (result.status == Status::solved) {
      EXPECT_LT(distance(result.y, expected.y), 10 * tolerance * max_abs(expected.y));
      EXPECT_NEAR(result.objective, expected.objective, tolerance * std::abs(expected.objective));
    }
    for (std::size_t j = 0; j < qp.q.size(); ++j) moved.q[j] = qp.q[j] * draws.between(0.5, 1.5);
  }
}

TEST(GeneratedSolver, EqualsTheLibraryWithEqualitiesAndSoftRows) {
  DFGM_NEED_TOOLS("gcc");
  const Planted qp = plant({.n = 12, .m = 30, .active = 11, .soft = 12, .equalities = 4});
  ASSERT_FALSE(qp.problem.equalities.empty());
  expect_like_library(qp, {}, 1e-10);
  expect_like_library(qp, {.iterations = 20}, 1e-10);
  expect_like_library(qp, {.precision = Precision::f32}, 1e-4);
}

TEST(GeneratedSolver, StopsAtItsCapAndGoesOnFromThere) {
  DFGM_NEED_TOOLS("gcc");
  const Planted qp = plant({.n = 12, .m = 30, .active = 10, .equalities = 2});
  GeneratedSolver solver(qp, {.max_steps = 5});
  Result result = solver.solve(qp.q, qp.l, qp.u);
  EXPECT_EQ(result.status, Status::budget_spent);
  EXPECT_EQ(result.iterations, 5);
  for (int k = 0; k < 20; ++k) result = solver.solve(qp.q, qp.l, qp.u);
  expect_answer(result, qp.x, 1e-10);

  Vector u = qp.u;
  u[qp.problem.equalities.at(0)] += 1;
  EXPECT_EQ(solver.solve(qp.q, qp.l, u).status, Status::invalid_input);
}

TEST(GeneratedSolver, HasASelfTestThatLeavesOutWhatTheCapStopped) {
  DFGM_NEED_TOOLS("gcc");
  const Workshop shop;
  const Planted qp = plant({.n = 12, .m = 30, .active = 10});
  shop.save(codegen::generate(sequence_of(qp), {"it", {.max_steps = 5}}));
  EXPECT_THAT(shop.succeed("gcc it.c it_test.c && ./a.out"), HasSubstr("1 more are left out"));
}

TEST(GeneratedSolver, SolvesAwkwardProblems) {
  DFGM_NEED_TOOLS("gcc");
  for (int seed = 0; seed < 16 + sweep_size(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Awkward qp = awkward_problem(seed);
    for (const bool narrow : {false, true}) {
      if (narrow && (seed % 2 == 0 || seed >= 200 || qp.condition >= 1e4)) continue;
      GeneratedSolver solver(qp, {.precision = narrow ? Precision::f32 : Precision::f64});
      for (int pass = 0; pass < 2; ++pass) {
        const Result result = solver.solve(qp.q, qp.l, qp.u);
        EXPECT_EQ(result.status, qp.status);
        if (result.status != Status::solved) continue;
        EXPECT_LT(narrow ? distance(result.x, qp.x) / max_abs(qp.x) : kkt_residual(qp, result),
                  narrow ? 1e-2 : 1e-7);
      }
    }
  }
}

TEST(GeneratedSolver, SolvesSingularAndLinearProblemsInBothForms) {
  DFGM_NEED_TOOLS("gcc");
  for (int seed = 0; seed < 12 + sweep_size(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Awkward truth = awkward_singular_problem(seed);
    truth.condition = HUGE_VAL;
    GeneratedSolver solver(truth, {}, seed % 3 == 0);
    const Result result = solver.solve(truth.q, truth.l, truth.u);
    EXPECT_EQ(result.status, truth.status);
    EXPECT_EQ(fault_in(result, Vector(truth.q.size(), 1), truth), "");
  }
}

TEST(GeneratedSolver, TakesNewMatricesOrKeepsTheOld) {
  DFGM_NEED_TOOLS("gcc");
  const auto planted = [](std::uint64_t seed) {
    return plant({.n = 11, .m = 23, .active = 7, .seed = seed});
  };
  GeneratedSolver solver(planted(1), {}, true);
  for (std::uint64_t seed = 2; seed < 20; ++seed) {
    const Planted qp = planted(seed);
    ASSERT_TRUE(solver.update(qp.problem.P, {}));
    ASSERT_TRUE(solver.update({}, qp.problem.A));
    expect_answer(solver.solve(qp.q, qp.l, qp.u), qp.x, 1e-10);
    for (const double entry : {std::nan(""), -5 * qp.problem.P(3, 3)}) {
      Matrix bad = qp.problem.P;
      bad(3, 4) = bad(4, 3) = entry * qp.problem.P(4, 4) + entry;
      EXPECT_FALSE(solver.update(bad, planted(1).problem.A));
    }
    expect_answer(solver.solve(qp.q, qp.l, qp.u), qp.x, 1e-10);
  }
}

TEST(GeneratedSolver, IsRightInAnyUnitsAndWithRoundOffEntries) {
  DFGM_NEED_TOOLS("gcc");
  const std::uint64_t count = 16 + sweep_size();
  std::uint64_t unsettled = 0;
  for (std::uint64_t k = 0; k < count; ++k) {
    SCOPED_TRACE("problem " + std::to_string(k));
    const bool is_noisy = k % 2 == 0;
    const Awkward truth = structured_problem(3 * k, 24, is_noisy);
    Restated qp = is_noisy ? unchanged(with_round_off(truth, k)) : rescaled(truth, k);
    if (k % 4 < 2) qp = with_equalities_declared(qp);
    const Result result = GeneratedSolver(qp, {}).solve(qp.q, qp.l, qp.u);
    unsettled += result.status == Status::budget_spent ? 1 : 0;
    EXPECT_EQ(fault_in(result, qp.x_unit, truth), "");
  }
  EXPECT_LE(unsettled, 1 + count / 50);
}

TEST(GeneratedSolver, LetsNoLargeVariableHideAViolation) {
  DFGM_NEED_TOOLS("gcc");
  const Qp qp{
      {{{1e-26, 0}, {0, 1}}, {{0, 1}, {0, 1}}}, {-1e-13, -2}, {-unlimited, 0}, {1, unlimited}};
  for (const Settings& settings :
       {Settings{}, {.precision = Precision::f32}, {.iterations = 100}}) {
    GeneratedSolver solver(qp, settings);
    const Result result = solver.solve(qp.q, qp.l, qp.u);
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_NEAR(result.x[1], 1, 1e-6);
    EXPECT_EQ(solver.solve(qp.q, {-unlimited, 1.5}, qp.u).status,
              settings.iterations ? Status::budget_spent : Status::infeasible);
  }
}

}  // namespace
}  // namespace dfgm::testing
