// Short runs through every barrier of every kernel, for `oclgrind --data-races`. They also check
// the answers, so they are of use on any device.
#include <gtest/gtest.h>

#include "gpu/fixtures.hpp"
#include "solver/engine.hpp"

namespace dfgm::gpu {
namespace {

// Both entry points, cold and warm, with a stopping test and a last block that is not full.
void expect_short_runs_agree(Kernel kernel, Precision precision, std::size_t n, std::size_t m,
                             int iterations) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(n, m));
  Settings settings = fixtures::device_settings(kernel, precision);
  settings.iterations = iterations;
  settings.tolerance = 1e-14;
  solver::Engine device(plan, settings);
  solver::Engine host(
      plan, {.backend = Backend::reference, .iterations = iterations, .tolerance = 1e-14});
  const double tolerance = 1e-3;

  Vector theta = fixtures::random_theta(1);
  EXPECT_LT(fixtures::relative_error(device.solve(theta).x, host.solve(theta).x), tolerance);
  device.reset();
  host.reset();
  for (int sample = 0; sample < 2; ++sample) {
    theta[1] += 0.05;
    const Result& result = device.respond(theta);
    EXPECT_GT(result.iterations, 0);
    EXPECT_LT(fixtures::relative_error(result.x, host.solve(theta).x), tolerance);
  }
}

TEST(KernelRaces, Tuned) { expect_short_runs_agree(Kernel::tuned, Precision::f32, 7, 37, 43); }

TEST(KernelRaces, TunedWithTilesInMemory) {
  expect_short_runs_agree(Kernel::tuned, Precision::f64, 7, 61, 43);
}

TEST(KernelRaces, General) { expect_short_runs_agree(Kernel::general, Precision::f32, 7, 37, 17); }

TEST(KernelRaces, GeneralWithVectorsInGlobalMemory) {
  expect_short_runs_agree(Kernel::general, Precision::f64, 3, 421, 3);
}

TEST(KernelRaces, PaperGlobal) {
  expect_short_runs_agree(Kernel::paper_global, Precision::f64, 13, 5, 19);
}

TEST(KernelRaces, PaperLocal) {
  expect_short_runs_agree(Kernel::paper_local, Precision::f32, 7, 31, 19);
}

}  // namespace
}  // namespace dfgm::gpu
