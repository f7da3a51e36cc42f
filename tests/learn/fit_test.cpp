#include "design/learn/fit.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "design/learn/training.hpp"
#include "design/vectors.hpp"
#include "support/draws.hpp"

namespace dfgm::design::learning {
namespace {

/// max(0, a − b) and |a| + max(0, b)/2, on the square.
Examples known_function(std::size_t count, std::uint64_t seed, double knee) {
  Examples examples{testing::Draws(seed).matrix(count, 2), Matrix(count, 2),
                    Matrix{{1, 0}, {0.3, 0.8}}, knee};
  for (std::size_t n = 0; n < count; ++n) {
    const double a = examples.inputs(n, 0);
    const double b = examples.inputs(n, 1);
    examples.targets(n, 0) = std::max(0.0, a - b);
    examples.targets(n, 1) = std::abs(a) + std::max(0.0, b) / 2;
  }
  return examples;
}

Vector some_weights(const Perceptron& network, std::uint64_t seed = 1) {
  std::mt19937_64 generator(seed);
  return network.random_weights(generator);
}

Vector unit_vector(std::size_t size, std::size_t k) {
  Vector unit(size);
  unit[k] = 1;
  return unit;
}

constexpr double difference_step = 1e-6;

TEST(Fit, TheGradientMatchesFiniteDifferences) {
  const Perceptron network{{2, 5, 4, 2}};
  for (const double knee : {0.05, HUGE_VAL}) {
    const Examples examples = known_function(20, 1, knee);
    Fit fit(network, examples);
    const Point point = fit.at(some_weights(network));
    const Vector gradient = fit.gradient(point);
    ASSERT_GT(dot(gradient, gradient), 1e-6);
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      const Vector unit = unit_vector(gradient.size(), k);
      const double rise = fit.at(plus(point.weights, difference_step, unit)).loss -
                          fit.at(plus(point.weights, -difference_step, unit)).loss;
      EXPECT_NEAR(gradient[k], rise / (2 * difference_step), 1e-9) << k << ", knee " << knee;
    }
  }
}

TEST(Fit, TheJacobianAndItsTransposeMatchFiniteDifferences) {
  const Perceptron network{{2, 5, 4, 2}};
  const Examples examples = known_function(12, 2, HUGE_VAL);
  Fit fit(network, examples);
  const Point point = fit.at(some_weights(network));
  const Matrix probe = testing::Draws(3).matrix(12, 2);
  const Vector transposed = fit.times_transpose(point, probe);
  for (std::size_t k = 0; k < network.weight_count(); ++k) {
    const Vector unit = unit_vector(network.weight_count(), k);
    const Matrix column = fit.times_jacobian(point, unit);
    const Matrix above = fit.at(plus(point.weights, difference_step, unit)).residuals;
    const Matrix below = fit.at(plus(point.weights, -difference_step, unit)).residuals;
    for (std::size_t i = 0; i < entries(column).size(); ++i) {
      const double slope = (above.data()[i] - below.data()[i]) / (2 * difference_step);
      EXPECT_NEAR(column.data()[i], slope, 1e-9) << "residual " << i << ", weight " << k;
    }
    EXPECT_NEAR(transposed[k], dot(entries(column), entries(probe)), 1e-12) << k;
  }
}

TEST(Fit, TheNormalEquationsHoldAndPredictTheFall) {
  const Perceptron network{{2, 4, 2}};
  const Examples examples = known_function(40, 4, HUGE_VAL);
  Fit fit(network, examples);
  const Point point = fit.at(some_weights(network));
  NormalEquations equations(fit, point);
  const double damping = 1e-2;
  const NormalEquations::Solution solution = equations.solve(damping);
  const Matrix image = fit.times_jacobian(point, solution.change);
  const Vector& gradient = equations.gradient();
  const Vector miss =
      plus(plus(fit.times_transpose(point, image), damping, solution.change), 1, gradient);
  EXPECT_LT(dot(miss, miss), 1e-3 * dot(gradient, gradient));
  EXPECT_NEAR(solution.predicted_fall,
              -dot(gradient, solution.change) - dot(entries(image), entries(image)) / 2, 1e-10);
}

class EachTrainer : public ::testing::TestWithParam<std::string> {};

TEST_P(EachTrainer, FitsAKnownFunction) {
  const Perceptron network{{2, 12, 2}};
  const Trained trained = train(network, known_function(96, 5, 1), known_function(32, 6, 1),
                                {.trainer = GetParam(), .epochs = 1000, .starts = 2});
  const Examples unseen = known_function(200, 7, HUGE_VAL);
  Fit fit(network, unseen);
  EXPECT_LT(fit.at(trained.weights).loss, 2e-3 * fit.at(Vector(network.weight_count())).loss);
}

INSTANTIATE_TEST_SUITE_P(Training, EachTrainer,
                         ::testing::Values("momentum", "steepest-descent", "delta-bar-delta",
                                           "quickprop", "gauss-newton", "levenberg-marquardt"));

TEST(Training, StopsEarlyAndKeepsTheWeightsThatValidateBest) {
  const Perceptron network{{2, 12, 2}};
  Examples noisy = known_function(10, 8, 1);
  testing::Draws draws(9);
  for (double& target : entries(noisy.targets)) target += draws.between(0, 0.5);
  const Examples validation = known_function(40, 10, 1);
  const Trained trained = train(network, noisy, validation, {.trainer = "momentum", .epochs = 800});
  EXPECT_TRUE(trained.stopped_early);
  EXPECT_LT(trained.history.back().training, trained.best.training);
  EXPECT_EQ(trained.best.validation,
            std::ranges::min(trained.history, {}, &Checkpoint::validation).validation);
  Fit check(network, validation);
  EXPECT_DOUBLE_EQ(check.at(trained.weights).loss / check.at(Vector(network.weight_count())).loss,
                   trained.best.validation);
}

TEST(Training, TheBestOfSeveralStartsGoesOn) {
  const Perceptron network{{2, 3, 2}};
  const Examples examples = known_function(30, 11, 1);
  const auto loss_after_trial = [&](std::size_t starts, std::uint64_t seed) {
    const Schedule schedule{.trainer = "momentum", .epochs = 80, .starts = starts, .seed = seed};
    const std::vector<Checkpoint> history = train(network, examples, examples, schedule).history;
    return std::ranges::find(history, 10, &Checkpoint::epoch)->validation;
  };
  double gain = 0;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const double alone = loss_after_trial(1, seed);
    const double best = loss_after_trial(6, seed);
    EXPECT_LE(best, alone);
    gain += alone - best;
  }
  EXPECT_GT(gain, 0);
}

}  // namespace
}  // namespace dfgm::design::learning
