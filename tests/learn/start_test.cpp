// The solver with a network, good or bad.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "dfgm/error.hpp"
#include "dfgm/solver.hpp"
#include "qp/network.hpp"
#include "solver/engine.hpp"
#include "support/allocations.hpp"
#include "support/draws.hpp"
#include "support/planted.hpp"
#include "support/test_device.hpp"

namespace dfgm {
namespace {

/// Has its planted optimum at θ = 0. Some rows are soft, and some bounds infinite.
class WithNetwork : public ::testing::Test {
 protected:
  static constexpr std::size_t m = 24;

  [[nodiscard]] Problem problem(const LearnedStart& start = {}) const {
    Problem problem = planted.problem;
    problem.parameters = {
        {planted.q, testing::Draws(2).matrix(10, 2)}, {planted.l}, {planted.u}, start};
    return problem;
  }
  static LearnedStart always(const Vector& y) { return {{{y, Matrix(y.size(), 2)}}}; }
  [[nodiscard]] Vector optimum_times(double factor) const {
    Vector y = planted.y;
    for (double& entry : y) entry *= factor;
    return y;
  }
  /// Wrong signs, noise, huge values, and an overflow to ∞ and NaN.
  [[nodiscard]] std::vector<LearnedStart> hostile_networks() const {
    testing::Draws draws(3);
    Matrix huge = draws.matrix(m, 4);
    std::for_each_n(huge.data(), m * 4, [](double& entry) { entry *= 1e300; });
    return {always(optimum_times(-1)),
            always(optimum_times(1e150)),
            always(Vector(m, 1e4)),
            {{{Vector(4, 1e3), draws.matrix(4, 2)}, {{}, draws.matrix(m, 4)}}},
            {{{Vector(4, 1e300), draws.matrix(4, 2)}, {{}, huge}}}};
  }
  void expect_refusal(const LearnedStart& start, const std::string& cause) const {
    EXPECT_THAT([&] { const Solver solver(problem(start)); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause)));
  }

  testing::Planted planted = testing::plant({.n = 10, .m = m, .active = 9, .soft = 12});
  Vector origin{0, 0};
};

TEST(Network, RectifiesAllLayersButTheLast) {
  qp::Network network({{{{0, 1}, {{1, -1}, {2, 0}}}, {{-1}, {{3, -2}}}, {{-5, 0}, {{1}, {-1}}}}});
  EXPECT_THAT(network(Vector{-1, -3}), ::testing::ElementsAre(0, -5));
  EXPECT_THAT(network(Vector{1, 3}), ::testing::ElementsAre(-5, 0));
}

TEST_F(WithNetwork, APerfectGuessNeedsNoIteration) {
  for (const std::optional<int> iterations : {std::optional(0), std::optional<int>()}) {
    Solver solver(problem(always(planted.y)), {.iterations = iterations});
    const Result& result = solver.solve(origin);
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_LT(testing::distance(result.x, planted.x), 1e-9);
    EXPECT_LT(result.iterations, Solver(problem()).solve(origin).iterations);
  }
}

TEST_F(WithNetwork, TheStartWithTheBestDualValueWins) {
  Solver solver(problem(always(optimum_times(0.5))), {.iterations = 0});
  const auto start_after = [&](double factor) {
    solver.warm_start(optimum_times(factor));
    return solver.solve(origin).y;
  };
  EXPECT_LT(testing::distance(start_after(0.9), optimum_times(0.9)), 1e-12);
  EXPECT_LT(testing::distance(start_after(0.1), optimum_times(0.5)), 1e-12);
  EXPECT_LT(testing::distance(start_after(-1), optimum_times(0.5)), 1e-12);
}

TEST_F(WithNetwork, AHostileNetworkChangesNoAnswer) {
  for (const LearnedStart& start : hostile_networks()) {
    for (const Settings& settings : {Settings{}, Settings{.iterations = 20},
                                     Settings{.precision = Precision::f32, .iterations = 20}}) {
      Solver plain(problem(), settings);
      Solver hostile(problem(start), settings);
      testing::Draws draws(4);
      for (int sample = 0; sample < 10; ++sample) {
        const Vector theta{draws.between(-0.3, 0.3), draws.between(-0.3, 0.3)};
        const Result& expected = plain.solve(theta);
        const Result& result = hostile.solve(theta);
        ASSERT_LT(testing::distance(result.x, expected.x), 1e-14);
        ASSERT_EQ(result.iterations, expected.iterations);
      }
    }
  }
}

// x = 0 twice over: any y₁ + y₂ = 1 is optimal, but float32 cannot iterate on this one.
TEST_F(WithNetwork, HugeMultipliersThatCancelAreNotTaken) {
  const ParameterMaps maps{{{-1}, Matrix(1, 2)}, {{0, 0}}, {{0, 0}}, always({1e12, 1 - 1e12})};
  Solver solver({.P = {{1}}, .A = {{1}, {1}}, .parameters = maps},
                {.precision = Precision::f32, .iterations = 50});
  EXPECT_NEAR(solver.solve(origin).x[0], 0, 1e-6);
}

TEST_F(WithNetwork, AGuessIsCutToTheBoundsAndWeights) {
  const ParameterMaps maps{{{-5, -5}, Matrix(2, 2)}, {}, {{1, HUGE_VAL}}, always({100, 7})};
  Solver solver({.P = Matrix::identity(2),
                 .A = Matrix::identity(2),
                 .soft_linear = {2, 0},
                 .parameters = maps},
                {.iterations = 0});
  EXPECT_LT(testing::distance(solver.solve(origin).y, Vector{2, 0}), 1e-12);
}

TEST_F(WithNetwork, ColdSolvesBatchesAndPlainVectorsIgnoreIt) {
  const Problem learned = problem(always(planted.y));
  const Vector from_zero = Solver(problem(), {.iterations = 5}).solve(origin).x;
  ASSERT_GT(testing::distance(from_zero, planted.x), 1e-3);
  EXPECT_EQ(Solver(learned, {.iterations = 5, .warm_start = false}).solve(origin).x, from_zero);
  Solver solver(learned, {.iterations = 5});
  EXPECT_LT(testing::distance(solver.solve_batch(Matrix(1, 2)).x.row(0), from_zero), 1e-12);
  solver.solve(origin);
  solver.reset();
  EXPECT_EQ(solver.solve(planted.q, planted.l, planted.u).x, from_zero);
}

TEST_F(WithNetwork, ADeviceStartsFromTheGuessToo) {
  DFGM_SKIP_WITHOUT(testing::test_backend());
  solver::Engine engine(qp::make_plan(problem()), {.backend = testing::test_backend(),
                                                   .precision = Precision::f32,
                                                   .iterations = 2,
                                                   .device = testing::test_device()});
  engine.supply_starts(qp::Network(always(planted.y)));
  EXPECT_LT(testing::distance(engine.respond(origin).x, planted.x), 1e-4);
}

TEST_F(WithNetwork, BoundsOnTheMultipliersGiveNoCertainBudget) {
  const Vector y_bound(m, 10);
  EXPECT_TRUE(Solver(problem()).iterations_for(1, y_bound));
  EXPECT_FALSE(Solver(problem(always(planted.y))).iterations_for(1, y_bound));
}

TEST_F(WithNetwork, SolvingAllocatesNothing) {
  if (!testing::can_count_allocations()) GTEST_SKIP() << "a sanitizer has its own allocator";
  for (const LearnedStart& start : {always(planted.y), hostile_networks().back()}) {
    for (const Settings& settings : {Settings{}, Settings{.iterations = 20}}) {
      Solver solver(problem(start), settings);
      const std::size_t before = testing::allocations();
      for (const double entry : {0.0, 1.0, 0.0}) solver.solve(std::array{entry, -entry});
      EXPECT_EQ(testing::allocations(), before);
    }
  }
}

TEST_F(WithNetwork, WrongShapesAreRefused) {
  expect_refusal(always(Vector(3)),
                 "from 2 parameters to 3 multipliers, but this problem has 2 and 24");
  expect_refusal({{{{}, Matrix(m, 5)}}}, "from 5 parameters to 24 multipliers");
  expect_refusal({{{{}, Matrix(3, 2)}, {{}, Matrix(m, 4)}}},
                 "layers[1].gain has 4 columns, but the layer before has 3 rows");
  expect_refusal({{{Vector(2), Matrix(m, 2)}}}, "layers[0].offset has 2 entries, but must have 24");
  expect_refusal({{{Vector(m), {}}}}, "layers[0].gain is missing");
  expect_refusal(always(Vector(m, NAN)), "layers[0].offset[0] is nan");
  expect_refusal({{{{}, {{1, HUGE_VAL}}}}}, "layers[0].gain(0, 1) is inf");
}

}  // namespace
}  // namespace dfgm
