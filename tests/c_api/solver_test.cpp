#include <array>
#include <cmath>
#include <cstdint>

#include "common.hpp"
#include "support/allocations.hpp"

namespace dfgm::testing {
namespace {

constexpr std::array base_q{-2.0, -2.0};

dfgm_code solve_below(dfgm_solver* solver, double limit) {
  const double l = -inf;
  return dfgm_solver_solve(solver, base_q.data(), 2, &l, &limit, 1);
}

/// The base problem, with θ for its limit.
Config parametric_problem() {
  Config config = base_problem();
  config.set("parameters.q.offset", {{-2, -2}});
  config.set("parameters.u.offset", {{0}});
  config.set("parameters.u.gain", {{1}});
  return config;
}

TEST(CSolver, SolvesAndOutlivesItsConfig) {
  const auto solver = base_problem().solver();
  const dfgm_result& result = *dfgm_solver_result(solver.get());
  EXPECT_EQ(result.status, DFGM_INVALID_INPUT);
  ASSERT_EQ(solve_below(solver.get(), 2), DFGM_OK);
  EXPECT_STREQ(dfgm_status_name(result.status), "solved");
  EXPECT_EQ(result.n, 2U);
  EXPECT_EQ(result.m, 1U);
  EXPECT_NEAR(result.x[1], 1, 1e-12);
  EXPECT_NEAR(result.y[0], 1, 1e-12);
  EXPECT_NEAR(result.objective, -3, 1e-12);
  EXPECT_STREQ(dfgm_solver_message(solver.get()), "");
}

TEST(CSolver, TakesMatricesRowByRow) {
  const Config config = base_problem();
  config.set("A", {{1, 2}, {0, 1}});
  const auto solver = config.solver();
  const std::array l{-inf, -inf}, u{1.0, 5.0};
  ASSERT_EQ(dfgm_solver_solve(solver.get(), base_q.data(), 2, l.data(), u.data(), 2), DFGM_OK);
  EXPECT_NEAR(dfgm_solver_result(solver.get())->x[0], 1, 1e-12);
  EXPECT_NEAR(dfgm_solver_result(solver.get())->x[1], 0, 1e-12);
}

TEST(CSolver, NeedsNoRows) {
  const Config config;
  config.set("P", Matrix::identity(2));
  const auto solver = config.solver();
  ASSERT_EQ(dfgm_solver_solve(solver.get(), base_q.data(), 2, nullptr, nullptr, 0), DFGM_OK);
  EXPECT_NEAR(dfgm_solver_result(solver.get())->x[0], 2, 1e-12);
  const std::array q{1.0, 2.0, 3.0, 4.0};
  ASSERT_EQ(dfgm_solver_solve_batch(solver.get(), 2, q.data(), 2, nullptr, nullptr, 0), DFGM_OK);
  EXPECT_NEAR(dfgm_solver_batch_result(solver.get())->x[3], -4, 1e-12);
}

TEST(CSolver, GivesAnOutcomeAsAStatusAndNotAsAnError) {
  const auto solver = base_problem().solver();
  const double l = 3, u = 2;
  EXPECT_EQ(dfgm_solver_solve(solver.get(), base_q.data(), 2, &l, &u, 1), DFGM_OK);
  EXPECT_EQ(dfgm_solver_result(solver.get())->status, DFGM_INFEASIBLE);
  EXPECT_EQ(solve_below(solver.get(), missing), DFGM_OK);
  EXPECT_EQ(dfgm_solver_result(solver.get())->status, DFGM_INVALID_INPUT);
}

TEST(CSolver, LeavesNoOldAnswerAfterABadCall) {
  const auto owner = base_problem().solver();
  dfgm_solver* solver = owner.get();
  const auto expect_refusal = [solver](dfgm_code code, const char* message) {
    const dfgm_result& result = *dfgm_solver_result(solver);
    EXPECT_EQ(code, DFGM_ERROR_ARGUMENT);
    EXPECT_STREQ(dfgm_solver_message(solver), message);
    EXPECT_EQ(result.status, DFGM_INVALID_INPUT);
    EXPECT_TRUE(std::isnan(result.x[1]) && std::isnan(result.y[0]) && std::isnan(result.objective));
    solve_below(solver, 2);
    EXPECT_EQ(result.status, DFGM_SOLVED);
  };
  const double* a = base_q.data();
  expect_refusal(dfgm_solver_solve(solver, a, 1, a, a, 1), "q has 1 entries, but must have 2");
  expect_refusal(dfgm_solver_solve(solver, a, 2, a, a, 2), "l has 2 entries, but must have 1");
  expect_refusal(dfgm_solver_solve(solver, nullptr, 2, a, a, 1), "q is NULL");
  expect_refusal(dfgm_solver_solve(solver, a, 2, nullptr, a, 1), "l is NULL");
  expect_refusal(dfgm_solver_solve(solver, a, 2, a, nullptr, 1), "u is NULL");
  expect_refusal(dfgm_solver_solve_theta(solver, a, 1),
                 "theta is given, but the problem has no parameters");
}

TEST(CSolver, StartsWarmUntilReset) {
  const Config config = base_problem();
  config.set("iterations", {{0}});
  const auto solver = config.solver();
  const dfgm_result& result = *dfgm_solver_result(solver.get());
  const double y = 1;
  ASSERT_EQ(dfgm_solver_warm_start(solver.get(), &y, 1), DFGM_OK);
  solve_below(solver.get(), 2);
  EXPECT_NEAR(result.x[0], 1, 1e-12);
  ASSERT_EQ(dfgm_solver_reset(solver.get()), DFGM_OK);
  solve_below(solver.get(), 2);
  EXPECT_EQ(result.status, DFGM_BUDGET_SPENT);
  EXPECT_NEAR(result.violation, 2, 1e-12);

  EXPECT_EQ(dfgm_solver_warm_start(solver.get(), nullptr, 1), DFGM_ERROR_ARGUMENT);
  EXPECT_EQ(dfgm_solver_warm_start(solver.get(), &missing, 1), DFGM_ERROR_ARGUMENT);
  EXPECT_THAT(dfgm_solver_message(solver.get()), HasSubstr("must be finite"));
}

TEST(CSolver, SolvesBatches) {
  const Config config = parametric_problem();
  config.set("threads", {{2}});
  const auto owner = config.solver();
  dfgm_solver* solver = owner.get();
  const dfgm_batch_result& batch = *dfgm_solver_batch_result(solver);
  const std::array q{-2.0, -2.0, -2.0, -2.0, -4.0, -2.0};
  const std::array l{-inf, 3.0, -inf}, u{2.0, 2.0, 4.0};
  ASSERT_EQ(dfgm_solver_solve_batch(solver, 3, q.data(), 2, l.data(), u.data(), 1), DFGM_OK);
  ASSERT_EQ(batch.count, 3U);
  EXPECT_EQ(batch.status[1], DFGM_INFEASIBLE);
  EXPECT_EQ(batch.status[2], DFGM_SOLVED);
  EXPECT_NEAR(batch.x[4], 3, 1e-12);
  EXPECT_NEAR(batch.y[2], 1, 1e-12);
  EXPECT_NEAR(batch.objective[0], -3, 1e-12);

  ASSERT_EQ(dfgm_solver_solve_batch_theta(solver, 2, &u[1], 1), DFGM_OK);
  ASSERT_EQ(batch.count, 2U);
  EXPECT_NEAR(batch.x[0], 1, 1e-12);
  EXPECT_NEAR(batch.x[2], 2, 1e-12);

  EXPECT_EQ(dfgm_solver_solve_batch_theta(solver, 1, u.data(), 2), DFGM_ERROR_ARGUMENT);
  EXPECT_EQ(batch.count, 0U);
  EXPECT_EQ(dfgm_solver_solve_batch(solver, 3, q.data(), 2, nullptr, u.data(), 1),
            DFGM_ERROR_ARGUMENT);
  EXPECT_EQ(dfgm_solver_solve_batch_theta(solver, SIZE_MAX, u.data(), 1), DFGM_ERROR_MEMORY);
  EXPECT_EQ(dfgm_solver_solve_batch_theta(solver, 0, nullptr, 1), DFGM_OK);
}

TEST(CSolver, NeverAllocatesInASolveThatSucceedsOrFails) {
  if (!can_count_allocations()) GTEST_SKIP() << "a sanitizer has its own allocator";
  const auto solver = parametric_problem().solver();
  const double theta = 3;
  const std::size_t before = allocations();
  const std::array codes{solve_below(solver.get(), 2),
                         dfgm_solver_solve_theta(solver.get(), &theta, 2),
                         dfgm_solver_solve_theta(solver.get(), &theta, 1)};
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(codes, (std::array{DFGM_OK, DFGM_ERROR_ARGUMENT, DFGM_OK}));
  EXPECT_NEAR(dfgm_solver_result(solver.get())->x[0], 1.5, 1e-12);
}

TEST(CSolver, TakesNewMatricesWithoutAllocating) {
  const auto solver = parametric_problem().solver();
  const dfgm_result& result = *dfgm_solver_result(solver.get());
  const std::array P{2.0, 0.0, 0.0, 2.0};
  const std::array A{1.0, 3.0};
  const double theta = 2;
  solve_below(solver.get(), 2);
  const std::size_t before = allocations();
  const dfgm_code code = dfgm_solver_update(solver.get(), P.data(), 4, A.data(), 2);
  const dfgm_status between = result.status;
  dfgm_solver_solve_theta(solver.get(), &theta, 1);
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(code, DFGM_OK);
  EXPECT_EQ(between, DFGM_INVALID_INPUT);
  EXPECT_NEAR(result.x[0], 0.8, 1e-12);
  EXPECT_NEAR(result.x[1], 0.4, 1e-12);
}

TEST(CSolver, ARefusedUpdateChangesNothing) {
  const auto owner = base_problem().solver();
  dfgm_solver* solver = owner.get();
  const std::array P{1.0, 0.0, 0.0, -1.0};
  const double* A = base_q.data();
  solve_below(solver, 2);
  EXPECT_EQ(dfgm_solver_update(solver, P.data(), 3, A, 2), DFGM_ERROR_ARGUMENT);
  EXPECT_STREQ(dfgm_solver_message(solver), "P has 3 entries, but must have 4");
  EXPECT_EQ(dfgm_solver_update(solver, P.data(), 4, nullptr, 2), DFGM_ERROR_ARGUMENT);
  EXPECT_STREQ(dfgm_solver_message(solver), "A is NULL");
  EXPECT_EQ(dfgm_solver_update(solver, P.data(), 4, A, 2), DFGM_ERROR_SETUP);
  EXPECT_STREQ(dfgm_solver_message(solver),
               "P is not convex: P(1, 1) is -1, but must not be negative");
  EXPECT_NEAR(dfgm_solver_result(solver)->x[0], 1, 1e-12);
  solve_below(solver, 1);
  EXPECT_NEAR(dfgm_solver_result(solver)->x[0], 0.5, 1e-12);
}

TEST(CSolver, RefusesANullHandle) {
  const double* a = base_q.data();
  for (const dfgm_code code :
       {solve_below(nullptr, 2), dfgm_solver_solve_theta(nullptr, a, 1),
        dfgm_solver_solve_batch(nullptr, 1, a, 2, a, a, 1),
        dfgm_solver_solve_batch_theta(nullptr, 1, a, 1), dfgm_solver_warm_start(nullptr, a, 1),
        dfgm_solver_update(nullptr, a, 1, a, 1), dfgm_solver_reset(nullptr),
        dfgm_solver_create(base_problem(), nullptr)}) {
    EXPECT_EQ(code, DFGM_ERROR_ARGUMENT);
  }
  EXPECT_EQ(dfgm_solver_result(nullptr), nullptr);
  EXPECT_EQ(dfgm_solver_batch_result(nullptr), nullptr);
  EXPECT_STREQ(dfgm_solver_message(nullptr), "solver is NULL");
  dfgm_solver_free(nullptr);
}

}  // namespace
}  // namespace dfgm::testing
