// Matrices that change: an updated solver is as good as a fresh one, and allocates nothing.
#include <algorithm>
#include <functional>

#include "qp/entries.hpp"
#include "solver/changing.hpp"
#include "solver/common.hpp"
#include "support/allocations.hpp"
#include "support/instruction_sets.hpp"
#include "support/kkt.hpp"

namespace dfgm::testing {
namespace {

constexpr int samples = 24;

void expect_like_a_fresh_solver(Qp qp, const Result& result, Status status) {
  Solver fresh(qp.problem);
  const Result& expected = solve(fresh, qp);
  ASSERT_EQ(expected.status, status);
  ASSERT_EQ(result.status, status);
  if (status != Status::solved) return;
  for (std::size_t i = 0; i < qp.q.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) qp.problem.P(i, j) = qp.problem.P(j, i);  // if a triangle
  }
  const double best = objective_at(qp, expected.x);
  EXPECT_LE(kkt_residual(qp, result), 1e-7);
  EXPECT_NEAR(objective_at(qp, result.x), best, 1e-7 * (1 + std::abs(best)));
}

class Updates : public ::testing::TestWithParam<Kind> {};

INSTANTIATE_TEST_SUITE_P(, Updates, ::testing::ValuesIn(all_kinds()),
                         ::testing::PrintToStringParamName());

TEST_P(Updates, AgreeWithAFreshSolverOnEveryInstructionSet) {
  std::uint64_t seed = 0;
  for (const std::int64_t target : instruction_sets()) {
    use_instruction_set(target);
    for (const std::size_t n : {5U, 19U}) {
      Sequence sequence(GetParam(), n, ++seed);
      Solver solver(sequence.next().problem);
      for (int k = 0; k < samples; ++k) {
        SCOPED_TRACE(instruction_set_name(target) + ", seed " + std::to_string(seed) + ", sample " +
                     std::to_string(k));
        const bool conflicts = k % 7 == 3;
        const Qp qp = sequence.next(conflicts);
        solver.update(qp.problem);
        expect_like_a_fresh_solver(qp, solve(solver, qp),
                                   conflicts ? Status::infeasible : Status::solved);
      }
    }
  }
  use_instruction_set(0);
}

// Bounds on the variables alone, so that a feasible point is always found.
TEST(CappedUpdates, BoundTheErrorWithoutAllocating) {
  constexpr std::size_t n = 21;
  Sequence sequence({"definite"}, n, 1);
  const auto next = [&] {
    Qp qp = sequence.next();
    qp.problem = {qp.problem.P, Matrix::identity(n)};
    qp.l.assign(n, -1e-3);
    qp.u.assign(n, 1e-3);
    return qp;
  };
  Solver solver(next().problem, {.max_steps = 2});
  int capped = 0;
  for (int k = 0; k < samples; ++k) {
    const Qp qp = next();
    solver.reset();
    const std::size_t before = allocations();
    solver.update(qp.problem);
    const Result& result = solve(solver, qp);
    EXPECT_EQ(allocations(), before);
    if (result.status != Status::budget_spent) continue;
    ++capped;
    Solver exact(qp.problem);
    const double error = distance(result.x, solve(exact, qp).x);
    EXPECT_GE(result.error_bound, error);
    EXPECT_LT(result.error_bound, 100 * error);
  }
  EXPECT_GT(capped, samples / 2);
}

TEST_P(Updates, AllocateNothing) {
  if (!can_count_allocations()) GTEST_SKIP() << "a sanitizer owns the allocator";
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Sequence sequence(GetParam(), 5 + 2 * seed, seed);
    Solver solver(sequence.next().problem);
    int allocating = 0;
    for (int k = 0; k < samples; ++k) {
      const Qp qp = sequence.next(k % 7 == 3);
      const std::size_t before = allocations();
      GetParam().reweighs || k % 2 == 0 ? solver.update(qp.problem)
                                        : solver.update(qp.problem.P, qp.problem.A);
      solve(solver, qp);
      allocating += allocations() == before ? 0 : 1;
    }
    EXPECT_EQ(allocating, 0) << "seed " << seed;
  }
}

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::vector<Problem> spoilt_copies(const Problem& problem) {
  std::vector<Problem> all;
  const auto add = [&]() -> Problem& { return all.emplace_back(problem); };
  for (const double bad : {nan, inf, -inf}) {
    add().P(1, 1) = bad;
    add().P(1, 4) = bad;
    add().A(3, 2) = bad;
    Matrix& P = add().P;
    P(1, 4) = P(4, 1) = bad;
  }
  for (double& entry : entries(add().P = Matrix::identity(problem.P.rows()))) entry = -entry;
  Matrix& indefinite = add().P;
  for (std::size_t i = 0; i < indefinite.rows(); ++i) {
    for (std::size_t j = 0; j < indefinite.rows(); ++j) indefinite(i, j) = i == j ? 1 : 3;
  }
  Matrix& asymmetric = add().P = Matrix::identity(problem.P.rows());
  asymmetric(0, 1) = 0.1;
  asymmetric(1, 0) = 0.2;
  add().P = Matrix(problem.P.rows(), 3);
  add().P = {};
  add().A = Matrix(problem.A.rows(), 3);
  return all;
}

TEST_P(Updates, AreRefusedAsBySetUpAndThenChangeNothing) {
  Sequence sequence(GetParam(), 9, 1);
  Qp qp = sequence.next();
  Solver solver(qp.problem);
  Solver undisturbed(qp.problem);
  for (int round = 0; round < 2; ++round) {  // before any update, and after one
    for (Problem& bad : spoilt_copies(sequence.next().problem)) {
      const std::string message = refusal([&] { const Solver fresh(bad); });
      ASSERT_NE(message, "");
      EXPECT_EQ(refusal([&] { solver.update(bad); }), message);
      EXPECT_EQ(refusal([&] { solver.update(bad.P, bad.A); }), message);
      EXPECT_EQ(refusal([&] { dfgm::solve(bad, qp.q, qp.l, qp.u); }), message);
      bad = sequence.next().problem;
      bad.soft_linear.assign(qp.l.size(), -1);
      EXPECT_EQ(refusal([&] { solver.update(bad); }), refusal([&] { const Solver fresh(bad); }));
      qp.q[0] += 0.1;
      ASSERT_TRUE(solved_at(solve(solver, qp), solve(undisturbed, qp).x, 0)) << message;
    }
    qp = sequence.next();
    solver.update(qp.problem);
    undisturbed.update(qp.problem);
  }
}

Solver updated_to(const Problem& problem, const Settings& settings = {}) {
  Problem before = problem;
  before.P = Matrix::identity(problem.P.rows());
  for (double& entry : entries(before.A)) entry *= 2;
  Solver solver(before, settings);
  solver.update(problem.P, problem.A);
  return solver;
}

TEST(AfterAnUpdate, AStartIsTakenAndForgotten) {
  const Planted qp = plant({.n = 20, .m = 40, .active = 12});
  Solver solver = updated_to(qp.problem);
  const int cold = solve(solver, qp).iterations;
  solver.reset();
  EXPECT_EQ(solve(solver, qp).iterations, cold);
  solver.reset();
  solver.warm_start(qp.y);
  const Result& warm = solve(solver, qp);
  EXPECT_TRUE(solved_at(warm, qp.x, 1e-10));
  EXPECT_LT(warm.iterations, cold / 4);
  EXPECT_THROW(solver.warm_start(Vector(39)), Error);
  EXPECT_THROW(solver.warm_start(Vector(40, nan)), Error);
  EXPECT_EQ(solver.solve(Vector(3), qp.l, qp.u).status, Status::invalid_input);
}

TEST(AfterAnUpdate, BatchesBudgetsAndCopiesAreOfTheNewProblem) {
  const Planted qp = plant({.n = 6, .m = 12, .active = 4, .soft = 3, .equalities = 2});
  const Settings settings{.tolerance = 1e-9, .warm_start = false};
  Solver solver = updated_to(qp.problem, settings);
  const Solver fresh(qp.problem, settings);
  EXPECT_TRUE(near(copy_of(solver.solve_batch(qp.q, qp.l, qp.u).x.row(0)), qp.x, 1e-10));
  const Vector y_bound(12, 2);
  EXPECT_EQ(solver.iterations_for(0.5, y_bound), fresh.iterations_for(0.5, y_bound).value_or(-1));
  EXPECT_EQ(solver.settings().backend, Backend::cpu);
  EXPECT_EQ(solver.settings().tolerance, 1e-9);
  Solver copy(solver.problem());
  EXPECT_TRUE(solved_at(solve(copy, qp), qp.x, 1e-10));

  solver.update(Matrix::identity(6), Matrix(12, 6));  // the batch above must not linger
  const BatchResult batch = solver.solve_batch(Vector(6, -1), Vector(12), Vector(12));
  EXPECT_TRUE(near(copy_of(batch.x.row(0)), Vector(6, 1), 1e-12));
}

TEST(AfterAnUpdate, ThetaFollowsThePresentMaps) {
  Problem problem = base_problem().problem;
  problem.parameters = {.q = {.offset = {-2, -2}}, .u = {{0}, {{1}}}};
  Solver solver(problem);
  const Vector theta{2};
  problem.A = {{1, 3}};
  const std::size_t before = allocations();
  solver.update(problem);
  const Result& result = solver.solve(theta);
  EXPECT_EQ(allocations(), before);
  EXPECT_TRUE(solved_at(result, {1.4, 0.2}, 1e-12));
  EXPECT_EQ(solver.solve(Vector{nan}).status, Status::invalid_input);
  problem.parameters->u.gain(0, 0) = 2;
  solver.update(problem);
  EXPECT_TRUE(solved_at(solver.solve(theta), {1.6, 0.8}, 1e-12));
  problem.parameters.reset();
  solver.update(problem);
  EXPECT_EQ(solver.solve(theta).status, Status::invalid_input);
}

TEST(OneCall, KeepsTheLimitOnRows) {
  const Vector bounds(max_rows + 1);
  EXPECT_THROW(dfgm::solve({.P = {{1}}, .A = Matrix(max_rows + 1, 1)}, Vector{1}, bounds, bounds),
               Error);
}

}  // namespace
}  // namespace dfgm::testing
