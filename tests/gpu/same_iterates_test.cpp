// A budget gives the same iterates on every back end. The tuned kernels change between two
// products, bet against restarts and throw work away, and none of that may show.
#include <gtest/gtest.h>

#include <algorithm>

#include "dfgm/solver.hpp"
#include "gpu/fixtures.hpp"
#include "qp/gradient/reference.hpp"
#include "qp/instance.hpp"
#include "solver/backends.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu {
namespace {

// From few active rows to many. Half of the runs may stop early.
void expect_plain_iterates(std::size_t n, std::size_t m, Settings settings, double tolerance) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(n, m));
  const auto backend = solver::make_backend(*plan, settings, false);
  const auto plain = reference::make_backend(*plan, Precision::f64);
  qp::Instance instance(*plan);
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Vector theta = fixtures::random_theta(seed, 0.3 + 0.05 * seed);
    instance.load(instance.expand(theta));
    for (const int iterations : {5, 8, 20, 43, 100}) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", K = " << iterations);
      const qp::Budget budget{iterations, seed % 2 == 1, 1e-3, 1e-4};
      Vector lambda(m), expected(m);
      const qp::Progress progress = backend->iterate(instance.sample(), budget, lambda);
      ASSERT_TRUE(progress.device_ok);
      EXPECT_EQ(progress.iterations,
                plain->iterate(instance.sample(), budget, expected).iterations);
      EXPECT_LT(fixtures::relative_error(lambda, expected), tolerance);
    }
  }
}

void expect_plain_iterates_of(Settings settings) {
  settings.precision = Precision::f64;
  expect_plain_iterates(47, 63, settings, 1e-11);
  settings.precision = Precision::f32;
  expect_plain_iterates(33, 99, settings, 1e-4);
}

TEST(SameIterates, OnTheCpu) { expect_plain_iterates_of({.backend = Backend::cpu}); }

TEST(SameIterates, InTheTunedKernel) {
  expect_plain_iterates_of(fixtures::device_settings(Kernel::tuned, Precision::f64));
}

TEST(SameIterates, InTheTunedKernelWithMoreRows) {
  expect_plain_iterates(9, 160, fixtures::device_settings(Kernel::tuned, Precision::f64), 1e-11);
  expect_plain_iterates(9, 150, fixtures::device_settings(Kernel::tuned, Precision::f32), 1e-4);
}

TEST(SameIterates, InTheGeneralKernel) {
  expect_plain_iterates(47, 63, fixtures::device_settings(Kernel::general, Precision::f64), 1e-11);
}

TEST(SameIterates, InTheSpreadKernel) {
  expect_plain_iterates(7, 21, fixtures::device_settings(Kernel::spread, Precision::f64), 1e-11);
}

// Each problem starts from the multipliers of the batch before.
TEST(SameIterates, InBatches) {
  const Problem problem = fixtures::parametric_problem(7, 21);
  Matrix theta(24, fixtures::parameter_count);
  for (unsigned k = 0; k < theta.rows(); ++k) {
    std::ranges::copy(fixtures::random_theta(k, 0.5 + 0.2 * k), theta.row(k).begin());
  }
  Settings settings = fixtures::device_settings(Kernel::automatic, Precision::f64);
  Matrix start(theta.rows(), problem.A.rows());
  for (const int iterations : {5, 20, 100}) {
    settings.iterations = iterations;
    settings.tolerance = iterations == 100 ? std::optional(1e-6) : std::nullopt;
    const Settings host{
        .backend = Backend::cpu, .iterations = iterations, .tolerance = settings.tolerance};
    const BatchResult expected = Solver(problem, host).solve_batch(theta, {.warm_start = start});
    const BatchResult found = Solver(problem, settings).solve_batch(theta, {.warm_start = start});
    EXPECT_EQ(found.iterations, expected.iterations);
    EXPECT_EQ(found.status, expected.status);
    for (std::size_t k = 0; k < theta.rows(); ++k) {
      const auto row = [&](const Matrix& x) { return Vector(x.row(k).begin(), x.row(k).end()); };
      EXPECT_LT(fixtures::relative_error(row(found.x), row(expected.x)), 1e-11) << k;
    }
    start = expected.y;
  }
}

}  // namespace
}  // namespace dfgm::gpu
