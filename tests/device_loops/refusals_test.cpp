// What a device cannot do, and devices that fail.
#include <gmock/gmock.h>

#include <cstdlib>

#include "device_loops/trials.hpp"
#include "dfgm/error.hpp"
#include "failure/sabotage.hpp"
#include "mpc/common.hpp"

namespace dfgm::testing {
namespace {

void expect_refusal(const design::Specification& spec, design::LoopOptions options,
                    const char* reason) {
  options.count = 1;
  EXPECT_THAT([&] { return Trial(spec).on_device(options); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr(reason)));
}

TEST_F(DeviceLoops, RefuseWhatNeedsTheHost) {
  design::Specification spec = fallback_spec(2);
  expect_refusal(spec, {}, "need a fixed budget");
  expect_refusal(spec, {.settings = {.iterations = -1}}, "iterations is -1");
  expect_refusal(spec, {.settings = {.iterations = 3, .tolerance = 1e-3}}, "tolerance is set");
  expect_refusal(spec, {.settings = {.iterations = 3, .kernel = Kernel::tuned}}, "kernel is set");
  expect_refusal(spec, {.settings = {.iterations = 3, .resident = true}}, "resident is set");
  expect_refusal(spec, {.settings = {.iterations = 3}, .after_step = [](auto&&...) {}},
                 "every step");

  design::Specification hidden = spec;  // a state that no output shows
  hidden.design.model.A = {{1, 0}, {0, 1}};
  hidden.design.model.B = {{1}, {0}};
  hidden.scenario.plant.reset();
  hidden.scenario.initial_state = {0, 9e19};
  hidden.variation = sim::Variation{.measurement_noise = {0, 9e19}};
  hidden.scenario.steps = 20;
  expect_refusal(hidden, {.settings = {.iterations = 0}}, "1e20 or more");

  design::Specification aiming = spec;
  aiming.design = density_design(1);
  aiming.design.weights.target = Target::steady_state;
  aiming.scenario = {.steps = 2};
  aiming.variation.reset();
  expect_refusal(aiming, {.settings = {.iterations = 3}}, "steady_state within hard limits");

  const mpc::Condensed condensed = mpc::make_blueprint(spec.design).condensed;
  const std::size_t rows = condensed.rows.size();
  spec.design.learned_start.layers = {
      {Vector(rows), Matrix(rows, condensed.layout.one - condensed.layout.estimate)}};
  expect_refusal(spec, {.settings = {.iterations = 3}}, "learned start");
}

TEST_F(DeviceLoops, JudgeSizesAfterTheScale) {
  const auto run = [](double unit) {
    design::Specification spec;
    spec.design = density_design(unit);
    spec.scenario = {.steps = 30, .reference = {{15 * unit}}};
    spec.variation = sim::Variation{.reference = {unit}};
    return Trial(spec).on_device({.settings = {.iterations = 50}, .count = 1});
  };
  const design::RunSummary large = run(1e19).runs.front();
  EXPECT_EQ(large.steps, 30);
  EXPECT_NEAR(large.tracking, run(1).runs.front().tracking, 1e-6);
}

TEST_F(DeviceLoops, StopWhenTheProgressThrows) {
  const auto stop = [](double share) { throw share; };  // NOLINT(*-throw-by-value*)
  try {
    std::ignore = Trial(fallback_spec(64))
                      .on_device({.settings = {.iterations = 0}, .count = 1, .progress = stop});
    ADD_FAILURE() << "it ran to its end";
  } catch (const double share) {
    EXPECT_EQ(share, 0.25);
  }
}

// Every 29th call of the driver fails in turn, or with DFGM_EVERY_CALL each.
TEST_F(DeviceLoops, ReportAFailureOrGiveTheRightAnswer) {
  if (test_backend() == Backend::cuda && emulator_control() == nullptr) {
    GTEST_SKIP() << "only the emulator of CUDA can be made to fail";
  }
  const Trial trial(rich_spec(1));
  const design::LoopOptions options{.settings = {.iterations = 3}, .count = 1};
  const Outcome healthy = trial.on_device(options);
  const std::ptrdiff_t objects = live_objects();
  const std::size_t stride = std::getenv("DFGM_EVERY_CALL") != nullptr ? 1 : 29;
  for (const Failure failure : {Failure::one_call, Failure::lost_device}) {
    std::size_t reported = 0;
    for (std::size_t calls = failure == Failure::one_call ? 0 : stride / 2;; calls += stride) {
      const Sabotage sabotage(calls, failure);
      try {
        EXPECT_TRUE(trial.on_device(options) == healthy) << "call " << calls;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), ::testing::ContainsRegex("memory|ECC|error -5"));
        ++reported;
      }
      ASSERT_EQ(live_objects(), objects) << "call " << calls;
      if (Sabotage::victim() == nullptr) break;
    }
    EXPECT_GT(reported, 2U);
  }
}

}  // namespace
}  // namespace dfgm::testing
