// The parameter form on the device, against the same samples on the host.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "device/kernel_choice.hpp"
#include "device/tables.hpp"
#include "gpu/fixtures.hpp"
#include "solver/backends.hpp"
#include "solver/common.hpp"
#include "solver/engine.hpp"

namespace dfgm::gpu {
namespace {

using fixtures::random_theta;
using fixtures::relative_error;

class Respond : public ::testing::TestWithParam<fixtures::Variant> {
 protected:
  static bool single() { return std::get<Precision>(GetParam()) == Precision::f32; }

  static Settings budget(int iterations) {
    Settings settings = std::apply(fixtures::device_settings, GetParam());
    settings.iterations = iterations;
    return settings;
  }

  static Settings exact() { return {.backend = Backend::reference, .tolerance = 1e-11}; }

  std::shared_ptr<const qp::Plan> plan_ = qp::make_plan(fixtures::parametric_problem(11, 29));
};

// P = I, q = −θ₀·(1, 1) and x₁ + x₂ ≤ 2 + θ₁.
Problem half_plane() {
  return {.P = Matrix::identity(2),
          .A = {{1, 1}},
          .parameters = ParameterMaps{.q = {{}, {{-1, 0}, {-1, 0}}}, .u = {{2}, {{0, 1}}}}};
}

TEST_P(Respond, SolvesASequenceAsTheHostDoes) {
  solver::Engine device(plan_, budget(600));
  solver::Engine host(plan_, exact());
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Vector theta = random_theta(seed);
    const Result& result = device.respond(theta);
    EXPECT_EQ(result.status, Status::solved) << seed;
    EXPECT_LT(relative_error(result.x, host.solve(theta).x), single() ? 1e-5 : 1e-8) << seed;
  }
}

// Three iterations from a warm start show where it was.
TEST_P(Respond, ChoosesItsStartAsTheHostDoes) {
  std::vector<std::int32_t> shifted(29);
  for (std::size_t i = 0; i < shifted.size(); ++i) shifted[i] = static_cast<std::int32_t>(i);
  shifted[3] = -1;
  std::swap(shifted[7], shifted[8]);  // one has no lower bound and the other no upper one
  std::swap(shifted[9], shifted[12]);
  const auto plan = qp::make_plan(fixtures::parametric_problem(11, 29), shifted);
  solver::Engine device(plan, budget(3));
  solver::Engine host(plan, {.backend = Backend::reference, .iterations = 3});
  for (const unsigned seed : {1, 1, 1, 2, 2, 3, 4, 4, 1, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9}) {
    const Vector theta = random_theta(seed, 2);
    const Result expected = host.solve(theta);
    EXPECT_LT(relative_error(device.respond(theta).x, expected.x), single() ? 1e-4 : 1e-12);
  }
}

TEST_P(Respond, BoundsItsErrorClosely) {
  solver::Engine host(plan_, exact());
  int bounded = 0;
  for (const int iterations : {2, 30, 600}) {
    solver::Engine device(plan_, budget(iterations));
    for (unsigned seed = 0; seed < 4; ++seed) {
      const Result& result = device.respond(random_theta(seed));
      const double error = testing::distance(result.x, host.solve(random_theta(seed)).x);
      EXPECT_GE(result.error_bound, error - 1e-12);
      bounded += result.error_bound < error + 1e-4;
    }
  }
  EXPECT_GT(bounded, 0);
}

TEST_P(Respond, ResetForgetsEarlierSamples) {
  solver::Engine device(plan_, budget(20));
  const Vector cold = device.respond(random_theta(1)).x;
  EXPECT_NE(device.respond(random_theta(1)).x, cold);
  device.reset();
  EXPECT_EQ(device.respond(random_theta(1)).x, cold);
}

TEST_P(Respond, TakesTheShortcutOnlyIfAllowed) {
  for (const bool shortcut : {true, false}) {
    Settings settings = budget(21);
    settings.shortcut = shortcut;
    solver::Engine device(qp::make_plan(half_plane()), settings);
    EXPECT_EQ(device.respond(Vector{2, 0}).iterations, 21);
    const Result& result = device.respond(Vector{0.5, 0});
    EXPECT_EQ(result.iterations, shortcut ? 0 : 21);
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_EQ(result.x, (Vector{0.5, 0.5}));
  }
}

TEST_P(Respond, StopsAtTheTolerance) {
  Settings settings = budget(5000);
  settings.tolerance = 1e-3;
  solver::Engine device(plan_, settings);
  const Result& result = device.respond(random_theta(1));
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_LT(result.iterations, 500);
  EXPECT_EQ(result.iterations % qp::test_interval, 0);
}

TEST_P(Respond, SaysWhenTheBudgetIsTooSmall) {
  EXPECT_EQ(solver::Engine(plan_, budget(2)).respond(random_theta(1)).status, Status::budget_spent);
}

// The answer is (1, 1) however far away x₀ is, but float32 cannot find it from afar.
TEST_P(Respond, NeverCallsALostAnswerSolved) {
  solver::Engine device(qp::make_plan(half_plane()), budget(200));
  int solved = 0;
  for (int k = 0; k < 15; ++k) {
    const double distance = 3 * std::pow(3.7, k);  // up to 3e8
    const Result& result = device.respond(Vector{distance, 0});
    if (result.status != Status::solved) continue;
    ++solved;
    EXPECT_LT(relative_error(result.x, {1, 1}), 2e-5) << distance;
  }
  EXPECT_GT(solved, 0);
}

TEST_P(Respond, RecoversFromOverflow) {
  solver::Engine device(qp::make_plan(half_plane()), budget(50));
  EXPECT_NE(device.respond(Vector{single() ? 1e39 : 1e308, 0}).status, Status::solved);
  const Result& result = device.respond(Vector{2, 0});
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_LT(relative_error(result.x, {1, 1}), 1e-5);
}

TEST_P(Respond, RecoversFromBadInputWithoutTheShortcut) {
  Settings settings = budget(50);
  settings.shortcut = false;
  solver::Engine device(qp::make_plan(half_plane()), settings);
  for (const Vector& theta : {Vector{std::nan(""), 0}, Vector{2}, Vector{2, 0, 0}}) {
    EXPECT_EQ(device.respond(theta).status, Status::invalid_input);
    const Result& result = device.respond(Vector{2, 0});
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_LT(relative_error(result.x, {1, 1}), 1e-5);
  }
}

TEST_P(Respond, FollowsNewOffsets) {
  solver::Engine device(qp::make_plan(half_plane()), budget(50));
  EXPECT_LT(relative_error(device.respond(Vector{2, 1}).x, {1.5, 1.5}), 1e-5);
  device.set_offsets(Vector{-std::numeric_limits<double>::infinity()}, Vector{0});
  EXPECT_LT(relative_error(device.respond(Vector{2, 1}).x, {0.5, 0.5}), 1e-5);
}

TEST_P(Respond, ResumesAfterAFullLaunch) {
  Settings settings = budget(1);
  const KernelChoice choice =
      choose_kernel(shape_of(*plan_), devices().front(), Kernel::general, Precision::f32);
  settings.iterations = choice.launch_iterations + 3;
  solver::Engine device(plan_, settings);
  const Result& result = device.respond(random_theta(1));
  EXPECT_EQ(result.iterations, settings.iterations);
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_LT(relative_error(result.x, solver::Engine(plan_, exact()).solve(random_theta(1)).x),
            1e-5);
}

TEST_P(Respond, FailsWithoutAnOrigin) {
  Settings settings = budget(5);
  Vector x(plan_->n);
  const auto backend = solver::make_backend(*plan_, settings, false);
  backend->parametric()->post(random_theta(1), 5, false);
  EXPECT_FALSE(backend->parametric()->collect(x).device_ok);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Respond, fixtures::every_variant(), fixtures::variant_name);

}  // namespace
}  // namespace dfgm::gpu
