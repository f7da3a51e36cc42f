// Everyday inputs that mislead a solver: round-off entries, large variables, nearly parallel rows,
// costs that are convex only just, and degenerate vertices.
#include <algorithm>
#include <array>
#include <numbers>

#include "qp/dense.hpp"
#include "solver/common.hpp"
#include "support/draws.hpp"
#include "support/kkt.hpp"
#include "support/structured.hpp"

namespace dfgm::testing {
namespace {

using qp::dense::product;

Qp hard_rows(Matrix P, Matrix A, Vector q, Vector l, Vector u) {
  const Vector none(A.rows());
  return {{std::move(P), std::move(A), none, none}, std::move(q), std::move(l), std::move(u)};
}

/// With the equalities declared, and without.
std::array<Result, 2> solve_both_ways(const Qp& given) {
  const Restated declared = with_equalities_declared(unchanged(given));
  Solver first(given.problem);
  Solver second(declared.problem);
  return {solve(first, given), solve(second, declared)};
}

void expect_optimum(const Qp& given, const Vector& x, double error = 1e-12) {
  for (const Result& result : solve_both_ways(given)) EXPECT_TRUE(solved_at(result, x, error));
}

void expect_status(const Qp& given, Status status) {
  for (const Result& result : solve_both_ways(given)) EXPECT_EQ(result.status, status);
}

TEST(RoundOffEntries, ChangeNoAnswer) {
  expect_optimum(hard_rows(Matrix::identity(4), {{0, 1e-17, 1, -1}, {1, 1e-17, 1, 0}}, Vector(4),
                           {1, 2}, {1, 2}),
                 {1, 0, 1, 0});
  expect_optimum(
      hard_rows(Matrix::identity(3), {{1, 1, 0}, {1e-17, 1e-17, 1}}, Vector(3), {1, 2}, {1, 2}),
      {0.5, 0.5, 2});
  const double e = 6e-17;
  const Matrix A{{e, e, 1, 1}, {-1, e, 0, -1}, {1, 0, 1, e}, {1, 0, 0, 0},
                 {0, 1, 0, 0}, {0, 0, 1, 0},   {0, 0, 0, 1}};
  for (const Result& result :
       solve_both_ways(hard_rows(Matrix(4, 4), A, {0, 2, -3, -2},
                                 {-inf, -inf, -inf, -5, -5, -5, -5}, {1, 2, 1, 5, 5, 5, 5}))) {
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_NEAR(result.objective, -14, 1e-12);
  }
}

/// The position Jacobian of a serial arm, by its Denavit–Hartenberg transforms. The tool lies on
/// the last joint's axis, so that column is round-off.
Matrix arm_jacobian(std::size_t joints, Draws& draws) {
  std::vector<Matrix> frames{Matrix::identity(4)};
  for (std::size_t k = 0; k < joints; ++k) {
    const double angle = draws.chance(0.2) ? std::numbers::pi / 2 : draws.between(-3, 3);
    const double twist = std::numbers::pi / 2 * (k == 1 ? 0 : k % 2 == 0 ? 1 : -1);
    const double a = k == 1 || k == 2 ? draws.between(0.2, 0.5) : 0;
    const double d = k == 1 ? 0 : draws.between(0.05, 0.4);
    const double c = std::cos(angle);
    const double s = std::sin(angle);
    frames.push_back(product(frames.back(), {{c, -s * std::cos(twist), s * std::sin(twist), a * c},
                                             {s, c * std::cos(twist), -c * std::sin(twist), a * s},
                                             {0, std::sin(twist), std::cos(twist), d},
                                             {0, 0, 0, 1}}));
  }
  Matrix J(3, joints);
  for (std::size_t k = 0; k < joints; ++k) {
    const auto arm = [&](std::size_t i) { return frames.back()(i % 3, 3) - frames[k](i % 3, 3); };
    for (std::size_t i = 0; i < 3; ++i) {
      J(i, k) = frames[k]((i + 1) % 3, 2) * arm(i + 2) - frames[k]((i + 2) % 3, 2) * arm(i + 1);
    }
  }
  return J;
}

Vector times(const Matrix& M, const Vector& v) {
  const Matrix column = product(M, Matrix::from_strided(v.data(), v.size(), 1, 1, 0));
  return {column.data(), column.data() + M.rows()};
}

// The least joint speeds with Jx = v are those in the range of J'.
TEST(RoundOffEntries, LeaveAThousandArmsRight) {
  int with_round_off_column = 0;
  for (std::uint64_t seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const Matrix J = arm_jacobian(5 + seed % 3, draws);
    const Matrix Jt = qp::dense::transposed(J);
    const Vector x = times(Jt, {draws.between(-1, 1), draws.between(-1, 1), draws.between(-1, 1)});
    const double last = max_abs(Jt.row(J.cols() - 1));
    with_round_off_column += last > 0 && last < 1e-15 ? 1 : 0;
    const Vector v = times(J, x);
    expect_optimum(hard_rows(Matrix::identity(x.size()), J, Vector(x.size()), v, v), x, 1e-9);
  }
  EXPECT_GT(with_round_off_column, 900);
}

/// exp(M) by squaring a Taylor series, which leaves entries of every size down to 1e-40.
Matrix exponential(const Matrix& M) {
  Matrix sum = Matrix::identity(M.rows());
  for (int k = 12; k > 0; --k) {
    sum = product(M, sum);
    std::for_each_n(sum.data(), M.rows() * M.rows(), [k](double& entry) { entry /= 64 * k; });
    for (std::size_t j = 0; j < M.rows(); ++j) sum(j, j) += 1;
  }
  for (int k = 0; k < 6; ++k) sum = product(sum, sum);
  return sum;
}

/// [A B] of a chain of tanks, or of masses and springs, with one input at its head.
Matrix sampled_chain(std::size_t links, bool masses, double period) {
  const std::size_t states = masses ? 2 * links : links;
  const std::size_t rate = masses ? links : 0;
  Matrix M(states + 1, states + 1);
  for (std::size_t k = 0; k < links; ++k) {
    if (masses) M(k, links + k) = period;
    M(rate + k, k) = -2 * period;
    if (k > 0) M(rate + k, k - 1) = M(rate + k - 1, k) = period;
  }
  M(rate, states) = period;
  return Matrix::from_strided(exponential(M).data(), states, states + 1,
                              static_cast<std::ptrdiff_t>(states + 1), 1);
}

/// Over (u₀, x₁, u₁, x₂, …), with q chosen so that a drawn, partly saturated run is the optimum.
Planted chain_problem(const Matrix& AB, std::size_t horizon, Draws& draws) {
  const std::size_t states = AB.rows();
  const std::size_t n = horizon * (states + 1);
  Planted made{
      hard_rows(Matrix(n, n), Matrix(n, n), Vector(n), Vector(n), Vector(n)), {}, Vector(n)};
  const bool weighs_all = draws.chance(0.5);
  Vector stage(states + 1);
  stage[draws.up_to(1)] = draws.between(-1, 1);
  for (std::size_t at = 0; at < n; at += states + 1) {
    stage[states] = std::clamp(draws.between(-1, 1), -0.5, 0.5);
    made.x.push_back(stage[states]);
    made.problem.P(at, at) = 0.01;
    made.problem.A(at, at) = 1;
    made.l[at] = -0.5;
    made.u[at] = 0.5;
    made.y[at] = std::abs(stage[states]) == 0.5 ? stage[states] : 0;
    const Vector next = times(AB, stage);
    for (std::size_t k = 0, i = at + 1; k < states; ++k, ++i) {
      made.x.push_back(stage[k] = next[k]);
      made.problem.P(i, i) = weighs_all || k == 0 ? 1 : 0;
      made.problem.A(i, i) = 1;
      made.problem.A(i, at) = -AB(k, states);
      for (std::size_t j = 0; at > 0 && j < states; ++j)
        made.problem.A(i, at - states + j) = -AB(k, j);
      made.l[i] = made.u[i] = at == 0 ? next[k] - AB(k, states) * made.x[0] : 0;
      made.y[i] = next[k] * draws.between(0, 1);
    }
  }
  const Vector Aty = times(qp::dense::transposed(made.problem.A), made.y);
  for (std::size_t j = 0; j < n; ++j) made.q[j] = -made.problem.P(j, j) * made.x[j] - Aty[j];
  return made;
}

TEST(RoundOffEntries, LeaveSampledChainsRight) {
  for (std::uint64_t seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const bool masses = seed % 2 == 0;
    const Matrix AB =
        sampled_chain(3 + draws.up_to(masses ? 7 : 15), masses, draws.magnitude(-2.5, 0));
    Planted chain = chain_problem(AB, 3 + draws.up_to(7), draws);
    expect_optimum(chain, chain.x, 1e-8);

    // The head cannot get that far in one step, or in two.
    const std::size_t input = (seed % 4 / 2) * (AB.rows() + 1);
    const std::size_t head = input + 1 + (masses ? AB.rows() / 2 : 0);
    chain.problem.A(chain.l.size() - AB.rows() - 1, chain.l.size() - AB.rows() - 1) = 0;
    chain.problem.A(chain.l.size() - AB.rows() - 1, head) = 1;
    chain.l[chain.l.size() - AB.rows() - 1] = 5;
    chain.u[chain.l.size() - AB.rows() - 1] = inf;
    expect_status(chain, Status::infeasible);
  }
}

TEST(ALargeVariable, HidesNoViolation) {
  for (const Result& result :
       solve_both_ways(hard_rows({{1e-26, 0}, {0, 1}}, {{0, 1}}, {-1e-13, -2}, {-inf}, {1}))) {
    EXPECT_TRUE(solved_at(result, {1e13, 1}, 1e-2));
    EXPECT_EQ(result.x[1], 1);
  }
  expect_status(
      hard_rows({{1e-24, 0}, {0, 1}}, {{0, 1}, {0, 1}}, {-1e-12, -2}, {-inf, 1.5}, {1, inf}),
      Status::infeasible);
  for (const double curvature : {1.0, 0.0}) {
    for (const double large : {1e9, 1e13, 1e18}) {
      SCOPED_TRACE(large);
      // Beside it in the cost, in a row that is not active, and against a bound of 0.
      Qp beside = hard_rows({{1, 0, 0}, {0, curvature, 0}, {0, 0, curvature}},
                            {{0, 1, 0}, {1, 1, 1}, {0, 1, 1}, {0, 1, 0}}, {-large, -2, -1},
                            {-inf, -inf, -inf, -inf}, {0.25, 2 * large, 0, inf});
      for (const Result& result : solve_both_ways(beside)) {
        EXPECT_TRUE(solved_at(result, {large, 0.25, -0.25}, 1e-14 * large));
        EXPECT_TRUE(near({result.x[1], result.x[2]}, {0.25, -0.25}, 1e-12));
      }
      beside.l[3] = 0.2501;
      expect_status(beside, Status::infeasible);
    }
  }
}

TEST(NearlyParallelRows, MeetFarAway) {
  expect_optimum(hard_rows({{1, 0.9999999}, {0.9999999, 1}}, {{1, 0}, {1, 2e-10}}, {0, 0},
                           {0, -inf}, {inf, -2e-8}),
                 {0, -100}, 1e-5);
  for (const double angle : {1e-6, 1e-9, 1e-12}) {
    SCOPED_TRACE(angle);
    expect_optimum(hard_rows(Matrix::identity(2), {{1, 0}, {1, angle}}, {0, 0}, {0, -inf},
                             {inf, -100 * angle}),
                   {0, -100}, 1e-5);
    expect_optimum(hard_rows(Matrix::identity(2), {{1, 0}, {1, angle}}, {0, 0}, {0, -100 * angle},
                             {0, -100 * angle}),
                   {0, -100}, 1e-5);
    expect_optimum(
        hard_rows(Matrix(2, 2), {{1, 0}, {1, angle}}, {0, -1}, {0, -inf}, {inf, -100 * angle}),
        {0, -100}, 1e-5);
  }
}

TEST(Convexity, IsNeededOnlyWhereTheEqualitiesLeaveXFree) {
  Solver solver({.P = {{2, 0}, {0, -0.1}}, .A = {{1, -1}}, .equalities = {0}});
  EXPECT_TRUE(solved_at(solver.solve(Vector{-1.9, 0}, Vector{0}, Vector{0}), {1, 1}, 1e-12));
  EXPECT_THROW(Solver({.P = {{2, 0}, {0, -2.1}}, .A = {{1, -1}}, .equalities = {0}}), Error);
  EXPECT_THROW(Solver({.P = {{1, 0}, {0, -1e-4}}}), Error);
  EXPECT_THROW(Solver({.P = {{1, 1.0001}, {1.0001, 1}}}), Error);
}

TEST(Convexity, SurvivesAProductInSinglePrecision) {
  for (std::uint64_t seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const std::size_t n = seed % 4 == 0 ? 30 : 7;
    const Matrix J = draws.matrix(6, n);
    Vector v(6);
    for (double& entry : v) entry = draws.between(-3, 3);
    const Qp exact = hard_rows(qp::dense::gram_of_columns(J), Matrix::identity(n),
                               times(qp::dense::transposed(J), v), Vector(n, -1), Vector(n, 1));
    Qp rounded = exact;
    for (std::size_t entry = 0; entry < n * n; ++entry) {
      float sum = 0;  // (J'·3)J/3 is not symmetric to the last bit
      for (std::size_t k = 0; k < 6; ++k) {
        sum += static_cast<float>(3 * J(k, entry / n)) * static_cast<float>(J(k, entry % n));
      }
      rounded.problem.P.data()[entry] = sum / 3;
    }
    const Result best = solve_both_ways(exact)[0];
    const Result result = solve_both_ways(rounded)[0];
    EXPECT_LE(kkt_residual(exact, best), 1e-8);
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_NEAR(objective_at(exact, result.x), best.objective, 1e-5 * std::abs(best.objective));
  }
}

// Every row passes through the optimum.
TEST(DegenerateProblems, EndWellWithinTheCapOnSteps) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Planted planted = plant({.n = 72,
                             .m = 216,
                             .active = seed % 2 == 0 ? 216U : 100U,
                             .condition = seed % 4 < 2 ? 1e8 : 1e2,
                             .seed = seed});
    if (seed % 3 == 0) {
      const Vector Px = times(planted.problem.P, planted.x);
      for (std::size_t j = 0; j < Px.size(); ++j) planted.q[j] += Px[j];
      planted.problem.P = Matrix(72, 72);
    }
    const Result result = solve_both_ways(planted)[0];
    EXPECT_TRUE(solved_at(result, planted.x, 1e-8));
    EXPECT_LT(result.iterations, 2000);
  }
}

// Each sample comes three times, so that the next one starts from a steady working set.
TEST(WarmStarts, FollowBoundsThatAppearVanishAndMeet) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Draws draws(seed);
    Qp qp{{Matrix::identity(5), draws.matrix(4, 5)}, Vector(5), Vector(4, 1), Vector(4, 1)};
    Solver solver(qp.problem);
    if (seed % 2 == 0) solver.update(qp.problem);
    for (int k = 0; k < 30; ++k) {
      const Result& result = solver.solve(qp.q, qp.l, qp.u);
      ASSERT_EQ(result.status, Status::solved) << seed << ", " << k;
      ASSERT_NEAR(result.objective, dfgm::solve(qp.problem, qp.q, qp.l, qp.u).objective, 1e-7);
      ASSERT_LE(kkt_residual(qp, result), 1e-8) << seed << ", " << k;
      if (k % 3 < 2) continue;
      const std::size_t i = draws.up_to(3);
      const double bound = draws.between(-1, 1);
      qp.l[i] = draws.chance(0.3) ? -inf : bound;
      qp.u[i] = draws.chance(0.3) ? inf : bound + (draws.chance(0.5) ? 0 : 0.5);
    }
  }
}

// The first round takes thousands of steps, so the next one factors the working set again.
TEST(ZeroWeights, LeaveALargeVertexWithinTheCapOnSteps) {
  constexpr std::size_t n = 160;
  Draws draws(1);
  Qp qp{{Matrix(n, n), Matrix(7 * n / 2, n)}};
  Vector inside(n);
  for (std::size_t j = 0; j < n; ++j) {
    qp.problem.P(j, j) = static_cast<double>(j % 3 * (j % 3) * 2);
    qp.q.push_back(draws.between(-500, 500));
    inside[j] = draws.between(-2, 2);
    qp.problem.A(j, j) = 1;
    for (std::size_t i = n; i < qp.problem.A.rows(); ++i) qp.problem.A(i, j) = draws.between(-2, 2);
  }
  for (const double value : times(qp.problem.A, inside)) {
    qp.l.push_back(value - draws.between(0, 2));
    qp.u.push_back(value + draws.between(0, 2));
  }
  const Result result = Solver(qp.problem).solve(qp.q, qp.l, qp.u);
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_LE(kkt_residual(qp, result), 1e-8);
  EXPECT_LT(result.iterations, 7000);
}

TEST(AnUnboundedLp, GetsItsCertificate) {
  expect_status(
      hard_rows(Matrix(2, 2), {{1, -1}, {1, 0}, {0, 1}}, {-1, -1}, {-1, 0, 0}, {1, inf, inf}),
      Status::unbounded);
  expect_status(
      hard_rows(Matrix(3, 3), {{0.1, 0.3, -0.7}, {1, 1, 1}}, {1e-6, 0, -3e-6}, {2, 5}, {2, inf}),
      Status::unbounded);
}

// The rows conflict, so some are violated at every x, and their weights lie far apart.
TEST(AnUnboundedLp, GetsItsCertificateBesideViolatedSoftRows) {
  Qp qp = hard_rows(Matrix(3, 3),
                    {{2.4, -1.6, 0}, {4.3, -1.6, 0}, {1.7, 0.1, 0}, {-2, -1.3, 0}, {-2.2, -1.2, 0}},
                    {5.2, -0.2, -0.7}, {-inf, -5.5, -5.3, 0.5, 0.8}, {-2.7, inf, -1.6, 2.5, 1.8});
  qp.problem.soft_linear = {0, 0.1, 0, 0, 0.1};
  qp.problem.soft_quadratic = {0, 1e5, 1, 0, 1};
  expect_status(qp, Status::unbounded);
}

}  // namespace
}  // namespace dfgm::testing
