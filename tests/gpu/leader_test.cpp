// CUDA's tuned kernel changes between two products, and throws blocks away. None of that may show
// in its iterates.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "gpu/fixtures.hpp"
#include "qp/instance.hpp"
#include "qp/momentum.hpp"
#include "solver/backends.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu {
namespace {

// The plain iteration, with a restart after every eighth step if the fifth called for one.
Vector block_iterate(const qp::Plan& plan, const qp::Sample& sample, int iterations) {
  const Vector beta = qp::momentum_table<double>();
  Vector lambda(plan.m), v(plan.m), next(plan.m);
  bool restart = false;
  for (int step = 0, k = 0; step < iterations; ++step) {
    double opposition = 0;
    for (std::size_t i = 0; i < plan.m; ++i) {
      double p = v[i];
      for (std::size_t j = 0; j < plan.m; ++j) p -= plan.gram(i, j) * v[j];
      const double delta = p - std::clamp(p, sample.lo[i], sample.hi[i]);
      const double cap = plan.rows.cap_offset[i] + plan.rows.cap_slope[i] * std::abs(delta);
      next[i] = std::clamp(delta, -cap, cap);
      opposition += (v[i] - next[i]) * (next[i] - lambda[i]);
    }
    if (step % 8 == 4) restart = opposition > 0;
    const bool now = restart && step % 8 == 7;
    for (std::size_t i = 0; i < plan.m; ++i)
      v[i] = next[i] + (now ? 0 : beta[k]) * (next[i] - lambda[i]);
    k = now ? 0 : k + 1;
    lambda = next;
  }
  return lambda;
}

void expect_plain_iterates(std::size_t n, std::size_t m, Precision precision, double tolerance) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(n, m));
  Settings settings{.backend = Backend::cuda, .precision = precision, .kernel = Kernel::tuned};
  const auto backend = solver::make_backend(*plan, settings, false);
  qp::Instance instance(*plan);
  for (unsigned seed = 0; seed < 24; ++seed) {
    const Vector theta = fixtures::random_theta(seed, 0.3 + 0.05 * seed);
    instance.load(instance.expand(theta));
    for (const int iterations : {8, 16, 43}) {
      Vector lambda(m);
      ASSERT_TRUE(backend->iterate(instance.sample(), {iterations}, lambda).device_ok);
      EXPECT_LT(
          fixtures::relative_error(lambda, block_iterate(*plan, instance.sample(), iterations)),
          tolerance)
          << "seed " << seed << ", K = " << iterations;
    }
  }
}

TEST(LeadingWarp, KeepsThePlainIteratesInFloat64) {
  DFGM_SKIP_WITHOUT(Backend::cuda);
  expect_plain_iterates(47, 63, Precision::f64, 1e-11);
}

TEST(LeadingWarp, KeepsThePlainIteratesInFloat32) {
  DFGM_SKIP_WITHOUT(Backend::cuda);
  expect_plain_iterates(33, 99, Precision::f32, 1e-4);
}

}  // namespace
}  // namespace dfgm::gpu
