// Sampling, reduction, Riccati equations, and the controller against the regulator.
#include <random>

#include <numeric>
#include "mpc/blueprint.hpp"
#include "mpc/common.hpp"
#include "mpc/complete.hpp"

#include "mpc/reduction.hpp"
#include "mpc/riccati.hpp"
#include "mpc/sampling.hpp"
#include "mpc/uncondensed.hpp"

namespace dfgm::testing {
namespace {

using mpc::identity;
using mpc::inner;
using mpc::MatrixXd;
using mpc::times;
using mpc::zeros;

MatrixXd scalar(double value) { return MatrixXd::Constant(1, 1, value); }

TEST(Sampling, HoldsTheInputOverASample) {
  const Model model{.A = {{-1}}, .B = {{1}}, .C = {{1}}, .sample_time = 0.1, .continuous = true};
  const mpc::Sampled sampled = mpc::sample(mpc::completed(model));
  EXPECT_NEAR(sampled.A(0, 0), 0.904837, 1e-6);
  EXPECT_NEAR(sampled.B(0, 0), 0.095163, 1e-6);
}

TEST(Kalman, TheGainIsTheFiltersNotThePredictors) {
  // With R = 0 and r = 0 the move is −A·x̂(k|k), which is the predictor's gain times y.
  Design design = scalar_design(1, 0.5);
  design.estimator = {{1}, {1}, {0}, {0}};
  EXPECT_NEAR(mpc::make_blueprint(design).observer.filter_gain(0, 0), 0.531129, 1e-6);
  EXPECT_NEAR(Controller(design).step(Vector{1}, Vector{0})[0], -0.265564, 1e-6);
}

TEST(Riccati, LeavesNoResidual) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    std::mt19937_64 random(seed);
    const MatrixXd C = random_matrix(3, 6, random);
    const MatrixXd D = seed % 3 == 0 ? random_matrix(3, 2, random) : zeros(3, 2);
    const MatrixXd R = inner(D, D) + (seed % 2 == 0 ? 0.1 : 0.0) * identity(2);
    const mpc::Regulator p{random_matrix(6, 6, random), random_matrix(6, 2, random), inner(C, C), R,
                           inner(C, D)};
    const auto solution = mpc::solve_riccati(p);
    ASSERT_TRUE(solution) << seed;
    const MatrixXd& X = solution->X;
    const MatrixXd residual =
        p.Q + inner(p.A, times(X, p.A)) - X - times(inner(p.A, times(X, p.B)) + p.N, solution->K);
    EXPECT_LT(residual.norm(), 1e-10 * X.norm()) << seed;
    EXPECT_LT(mpc::spectral_radius(p.A - times(p.B, solution->K)), 1);
  }
}

TEST(Riccati, StabilisesAModeThatTheCostMisses) {
  const auto solution = mpc::solve_riccati({scalar(2), scalar(1), scalar(0), scalar(1), scalar(0)});
  ASSERT_TRUE(solution);
  EXPECT_NEAR(solution->X(0, 0), 3, 1e-12);
}

/// The gain of the endless problem, by plain value iteration.
MatrixXd regulator_gain(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C,
                        const MatrixXd& D) {
  MatrixXd X = zeros(A.rows(), A.rows());
  MatrixXd K;
  for (int k = 0; k < 300; ++k) {
    K = mpc::solve(identity(B.cols()) + inner(D, D) + inner(B, times(X, B)),
                   inner(B, times(X, A)) + inner(D, C));
    const MatrixXd closed = A - times(B, K);
    const MatrixXd seen = C - times(D, K);
    X = inner(seen, seen) + inner(K, K) + inner(closed, times(X, closed));
  }
  return K;
}

TEST(Regulator, EqualsTheUnconstrainedController) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    std::mt19937_64 random(seed);
    const MatrixXd A = random_matrix(4, 4, random);
    const MatrixXd B = random_matrix(4, 2, random);
    const MatrixXd C = random_matrix(3, 4, random);
    const MatrixXd D = seed % 2 == 0 ? random_matrix(3, 2, random) : zeros(3, 2);
    const Vector x{1, -2, 0.5, 3};
    const MatrixXd expected = -times(regulator_gain(A, B, C, D), view(x));
    Design design{.model = {.A = to_matrix(A),
                            .B = to_matrix(B),
                            .C = to_matrix(C),
                            .D = to_matrix(D),
                            .sample_time = 1},
                  .weights = {.input = {{1, 1}}, .terminal = Terminal::lqr}};
    for (const std::size_t steps : {1U, 7U, 80U}) {
      design.horizon.steps = steps;
      if (steps == 80 && D.isZero(0)) design.weights.terminal = Terminal::none;
      EXPECT_TRUE(
          near(copied(Controller(design).step(x, Vector(3))), {expected(0), expected(1)}, 1e-8))
          << "seed " << seed << ", " << steps << " steps";
    }
  }
}

TEST(Reduction, KeepsIntegratorsAndUnstableModesAndItsErrorBound) {
  std::mt19937_64 random(1);
  MatrixXd modes = zeros(24, 24);
  modes.topLeftCorner(3, 3) << 1, 0.1, 0, 0, 1, 0, 0, 0, 1.05;
  for (Eigen::Index i = 3; i < 24; ++i) modes(i, i) = 0.98 - 0.04 * static_cast<double>(i - 3);
  MatrixXd T = identity(24) + 0.2 * random_matrix(24, 24, random);
  T.topRows(5) *= 1e4;
  const MatrixXd A = times(times(T, modes), mpc::solve(T, identity(24)));
  const MatrixXd B = times(T, random_matrix(24, 1, random));
  const MatrixXd C = times(random_matrix(1, 24, random), mpc::solve(T, identity(24)));

  const mpc::Coordinates p = mpc::balanced_truncation(A, B, C, 9);
  EXPECT_LT((times(p.left, p.right) - identity(9)).norm(), 1e-8);
  // Twice the sum of the Hankel values that are cut. The stable modes' Gramians have a closed form.
  const MatrixXd b = mpc::solve(T, B).bottomRows(21);
  const MatrixXd c = times(C, T).rightCols(21).transpose();
  const MatrixXd poles = modes.diagonal().tail(21);
  const MatrixXd sums = (1 - times(poles, poles.transpose()).array()).inverse();
  const MatrixXd cross = times(b, c.transpose()).cwiseProduct(sums);
  std::vector<double> hankel;
  for (const auto value : mpc::eigenvalues(cross)) hankel.push_back(std::abs(value));
  std::ranges::sort(hankel);
  const double error_bound = 2 * std::accumulate(hankel.begin(), hankel.end() - 6, 0.0);
  EXPECT_LT(error_bound, 0.05);
  const MatrixXd reduced = times(p.left, times(A, p.right));
  EXPECT_NEAR(mpc::spectral_radius(reduced.topLeftCorner(3, 3)), 1.05, 1e-9);
  EXPECT_NEAR(reduced.topLeftCorner(3, 3).trace(), 3.05, 1e-7);
  EXPECT_LT(mpc::spectral_radius(reduced.bottomRightCorner(6, 6)), 1);
  MatrixXd x = zeros(24, 1);
  MatrixXd z = zeros(9, 1);
  for (int k = 0; k < 150; ++k) {  // the step responses grow together
    x = times(A, x) + B;
    z = times(reduced, z) + times(p.left, B);
    ASSERT_LT(std::abs(times(C, x - times(p.right, z))(0)), error_bound) << k;
  }
}

// The slower the mode, the more it makes of the rounding that links it to the input.
TEST(Reduction, LeavesOutAModeThatNoInputReachesInAnyCoordinates) {
  std::mt19937_64 random(2);
  for (int draw = 0; draw < 60; ++draw) {
    const double pole = 1 - std::pow(10.0, -1 - draw % 3);
    MatrixXd modes = (0.2 * random_matrix(4, 4, random)).triangularView<Eigen::StrictlyUpper>();
    modes.diagonal() << (draw % 2 == 0 ? 1 : 0.8), 0.6, 0.3, pole;
    const mpc::VectorXd units = (18 * random_matrix(4, 1, random)).array().exp();
    const MatrixXd turn = identity(4) + 0.2 * random_matrix(4, 4, random);
    const MatrixXd T = units.asDiagonal() * turn;
    const MatrixXd back = mpc::solve(turn, identity(4)) * units.cwiseInverse().asDiagonal();
    const mpc::Coordinates p = mpc::balanced_truncation(
        times(times(T, modes), back), times(T.leftCols(3), random_matrix(3, 2, random)),
        times(random_matrix(2, 4, random), back), 4);
    EXPECT_EQ(p.left.rows(), 3) << draw;
  }
}

TEST(Tracking, TheSteadyStateTargetRemovesTheOffsetOfAnInputWeight) {
  const auto final_output = [](Target target) {
    Design design = scalar_design(5, 0.5, 0.5);
    design.weights = {.input = {{1}}, .target = target};
    design.estimator.emplace();
    Controller controller(design);
    double x = 0;
    for (int k = 0; k < 200; ++k)
      x = 0.5 * x + 0.6 * controller.step(Vector{x}, Vector{2})[0] + 0.1;
    return x;
  };
  EXPECT_NEAR(final_output(Target::steady_state), 2, 1e-9);
  EXPECT_LT(final_output(Target::fixed), 1.5);
}

TEST(Tracking, AnIntegratingPlantGetsItsDisturbanceAtTheInput) {
  Design design = cart_design();
  design.weights.target = Target::disturbance;
  design.estimator.emplace();
  Controller controller(design);
  Vector x{0, 0};
  for (int k = 0; k < 400; ++k) {
    move_on(design.model, x, Vector{controller.step(Vector{x[0]}, Vector{1})[0] + 0.5});
  }
  EXPECT_NEAR(x[0], 1, 1e-9);
}

}  // namespace
}  // namespace dfgm::testing
