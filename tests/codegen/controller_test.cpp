// Closed loops of generated controllers beside the library's, and small ones with known answers.
#include <fmt/core.h>

#include <cmath>

#include "loaded.hpp"
#include "mpc/core.hpp"
#include "sim/scenario.hpp"
#include "tokamak/machines.hpp"
#include "tokamak/study.hpp"

namespace dfgm::testing {
namespace {

/// Each controls a plant of its own. Returns the largest difference of a move, over the largest
/// move.
double loop_error(const Loop& loop, const Settings& settings) {
  mpc::Core core(loop.design, settings);
  const Model& model = core.design().model;
  const sim::Trace trace =
      sim::simulate(core, *sim::make_plant(core.design(), loop.scenario), loop.scenario);
  GeneratedController generated(loop, settings);
  EXPECT_TRUE(generated.reset(loop.scenario.initial_input, loop.scenario.initial_estimate));
  const auto plant = sim::make_plant(core.design(), loop.scenario);
  double error = 0;
  double size = 0;
  std::size_t active = 0;
  for (std::size_t k = 0; k < loop.scenario.steps; ++k) {
    plant->outputs();
    const Vector& move =
        generated.step(plant->measurement(),
                       sim::at_step(loop.scenario.reference, k, model.outputs.operating_point));
    error = std::max(error, distance(move, trace.u.row(k)));
    size = std::max(size, distance(move, model.inputs.operating_point));
    active += trace.active_rows[k].empty() ? 0 : 1;
    if (settings.precision == Precision::f64 || !settings.iterations) {
      EXPECT_EQ(generated.last().status, trace.steps[k].status) << "step " << k;
    }
    if (settings.precision == Precision::f64 && settings.iterations) {
      EXPECT_EQ(generated.last().iterations, trace.steps[k].iterations) << "step " << k;
    }
    plant->advance(move);
  }
  EXPECT_GE(active, 20);
  fmt::print("error {:.1e} in {} steps, {} with active rows\n", error / size, loop.scenario.steps,
             active);
  return error / size;
}

TEST(GeneratedLoop, EqualsTheLibrarysOnAfti16) {
  DFGM_NEED_TOOLS("gcc");
  EXPECT_LT(loop_error(afti16(), {}), 1e-10);
  EXPECT_LT(loop_error(afti16(), {.iterations = 100}), 1e-10);
  EXPECT_LT(loop_error(afti16(), {.precision = Precision::f32}), 1e-4);
  EXPECT_LT(loop_error(afti16(), {.precision = Precision::f32, .iterations = 100}), 1e-3);
}

TEST(GeneratedLoop, EqualsTheLibrarysOnIter) {
  DFGM_NEED_TOOLS("gcc", "clang");
  if (full_iter_is_slow) GTEST_SKIP() << full_iter_reason;
  const tokamak::Study study({.derated = true});
  const tokamak::Export exported = study.exported(study.find("disruption-t580"));
  Loop loop{exported.design, exported.scenario};
  EXPECT_LT(loop_error(loop, {}), 1e-10);
  EXPECT_LT(loop_error(loop, {.precision = Precision::f32}), 1e-3);
  loop.scenario.steps = 50;
  EXPECT_LT(loop_error(loop, {.iterations = 100}), 1e-10);

  const Workshop shop;
  shop.save(generate(loop, "iter", {.precision = Precision::f32, .iterations = 100}));
  shop.succeed(fmt::format("clang {} -fsyntax-only iter.c iter_test.c", strict_flags));
}

/// x⁺ = x + u, y = x, Q = 1, R = 0
Loop integrator(std::size_t steps) {
  return {{.model = {.A = {{1}}, .B = {{1}}, .C = {{1}}, .sample_time = 1}, .horizon = {steps}},
          {}};
}

TEST(GeneratedController, StaysExactOnAnUnstablePlantInFloat32) {
  DFGM_NEED_TOOLS("gcc");
  Loop loop = integrator(30);
  loop.design.model.A = {{2}};
  loop.design.weights.input = {{1}};
  GeneratedController controller(loop, {.precision = Precision::f32});
  EXPECT_NEAR(controller.step(Vector{1}, Vector{0})[0], -1.618034, 1e-6);
  EXPECT_EQ(controller.last().status, Status::solved);
}

TEST(GeneratedController, LosesNoDigitsToALargeOperatingPointAndRanksAmplitudeOverRate) {
  DFGM_NEED_TOOLS("gcc");
  Loop loop = integrator(1);
  loop.design.model.state_operating_point = {1e6};
  loop.design.limits = {.input = {{{-5}}, {{5}}}, .rate = {{{-0.5}}, {{0.5}}}};
  GeneratedController controller(loop, {.precision = Precision::f32, .iterations = 50});
  const Vector x{1e6};
  EXPECT_NEAR(controller.step(x, Vector{1e6 + 0.01})[0], 0.01, 1e-8);

  const Vector far{1e6 + 10};
  ASSERT_TRUE(controller.reset(Vector{3}));
  EXPECT_NEAR(controller.step(x, far)[0], 3.5, 1e-5);
  EXPECT_NEAR(controller.step(x, far, {.applied = Vector{1}})[0], 1.5, 1e-5);
  EXPECT_FALSE(controller.last().rate_relaxed);
  EXPECT_NEAR(controller.step(x, far, {.applied = Vector{7}})[0], 5, 1e-5);
  EXPECT_TRUE(controller.last().rate_relaxed);
}

TEST(GeneratedController, RefusesBadLimitsAndStartsAndChangesNothing) {
  DFGM_NEED_TOOLS("gcc");
  Loop loop = integrator(2);
  loop.design.limits = {.input = {{{-5}}, {{5}}}, .rate = {{{-0.1}}, {{0.1}}}};
  GeneratedController controller(loop, {.iterations = 1});
  const double nan = std::nan("");
  EXPECT_FALSE(controller.set_limits(0, {2}, {1}));
  EXPECT_FALSE(controller.set_limits(0, {nan}, {1}));
  EXPECT_FALSE(controller.set_limits(0, {1e20}, {}));
  EXPECT_FALSE(controller.set_limits(1, {0.01}, {1}));
  EXPECT_FALSE(controller.set_limits(2, {}, {1}));
  EXPECT_FALSE(controller.set_limits(3, {}, {}));
  EXPECT_FALSE(controller.set_limits(-1, {}, {}));
  EXPECT_FALSE(controller.reset(Vector{nan}));
  EXPECT_FALSE(controller.reset({}, Vector{1e20}));

  // One iteration is far from the optimum, and 0.2 + 0.1 rounds to more than 0.1 above 0.2.
  const double move = controller.step(Vector{0}, Vector{100}, {.applied = Vector{0.2}})[0];
  EXPECT_EQ(move, 0.3);
  EXPECT_EQ(controller.last().status, Status::budget_spent);

  ASSERT_TRUE(controller.set_limits(1, {}, {}));
  EXPECT_EQ(controller.step(Vector{0}, Vector{100})[0], 5);
  EXPECT_EQ(controller.step({}, {})[0], 5);
  EXPECT_EQ(controller.last().status, Status::invalid_input);
}

}  // namespace
}  // namespace dfgm::testing
