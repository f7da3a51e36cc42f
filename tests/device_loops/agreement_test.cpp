// The device against the host, on the same seeds. With a budget of three iterations the moves
// depend strongly on the warm start.
#include "device_loops/trials.hpp"

namespace dfgm::testing {
namespace {

using design::LoopOptions;
using design::RunSummary;

/// Returns the host's.
Outcome expect_like_the_host(const design::Specification& spec, const LoopOptions& options,
                             double tolerance = 1e-9) {
  const Trial trial(spec);
  Outcome expected = trial.on_host(options);
  expect_agreement(trial.on_device(options), expected, tolerance);
  return expected;
}

// Short enough for `oclgrind --data-races`, with a second group that is not full.
TEST(KernelRaces, ClosedLoops) {
  DFGM_SKIP_WITHOUT(test_backend());
  expect_like_the_host(
      rich_spec(4), {.settings = {.iterations = 3}, .first = design::max_runs - 35, .count = 35});
}

TEST_F(DeviceLoops, RunTheHostsController) {
  const Outcome warm =
      expect_like_the_host(rich_spec(37), {.settings = {.iterations = 3}, .count = 37});
  EXPECT_EQ(warm.total(&RunSummary::troubled_steps), 37U);  // the first rate limit gives way
  EXPECT_GT(warm.total(&RunSummary::violating_steps), 37U);
  EXPECT_GT(warm.total(&RunSummary::binding_steps), 37U);
  EXPECT_LT(warm.total(&RunSummary::binding_steps), 37U * 37U);

  const Outcome cold = expect_like_the_host(
      rich_spec(37),
      {.settings = {.iterations = 3, .warm_start = false, .shortcut = false}, .count = 37});
  EXPECT_GT(std::abs(cold.runs[0].cost() / warm.runs[0].cost() - 1), 1e-4);

  // No rate takes the first input from step 1 to step 2, and the second starts too far from there.
  design::Specification torn = rich_spec(9);
  Limit& limit = torn.design.limits.input;
  limit.steps = {0, 1, 2};
  limit.min = {{0.4, 44}, {1.5, 44}, {0.4, 44}};
  limit.max = {{1.6, 55}, {1.6, 55}, {0.9, 44.5}};
  torn.scenario.initial_input = {1, 54.5};
  const Outcome relaxed = expect_like_the_host(torn, {.settings = {.iterations = 3}, .count = 3});
  EXPECT_EQ(relaxed.total(&RunSummary::troubled_steps), 3U * 9U);

  const Outcome backed =
      expect_like_the_host(fallback_spec(21), {.settings = {.iterations = 3}, .count = 33});
  EXPECT_GT(backed.total(&RunSummary::troubled_steps), 33U);
  EXPECT_LT(backed.total(&RunSummary::troubled_steps), 33U * 20U);
}

TEST_F(DeviceLoops, RestartWhenTheHostDoes) {
  const Trial trial(rich_spec(9));
  const LoopOptions options{.settings = {.iterations = 30}, .count = 9};
  const Outcome host = trial.on_host(options);
  expect_agreement(trial.on_device(options), host, 1e-9);
  EXPECT_GT(std::abs(host.runs[0].cost() / trial.on_host({.count = 1}).runs[0].cost() - 1), 1e-7);
}

TEST_F(DeviceLoops, TakeAReducedModelAndNoLimits) {
  design::Specification spec = rich_spec(11);
  spec.design.reduce_to = 2;
  spec.design.estimator.reset();
  spec.design.limits = {};
  spec.design.horizon.preview = false;
  spec.variation->measurement_noise = {0.01, 0.02, 0.001};
  const Outcome outcome = expect_like_the_host(spec, {.settings = {.iterations = 3}, .count = 1});
  EXPECT_GT(outcome.runs[0].tracking, 0);
}

TEST_F(DeviceLoops, EndTheRunsThatDiverge) {
  const design::Specification unstable{
      {.model = {.A = {{3}}, .B = {{1}}, .C = {{1}}, .sample_time = 1},
       .horizon = {.steps = 5},
       .weights = {.input = {{0.1}}},
       .limits = {.input = {.min = {{-1}}, .max = {{1}}}}},
      {.steps = 60},
      sim::Variation{.initial_state = {1}}};
  const Outcome outcome =
      expect_like_the_host(unstable, {.settings = {.iterations = 3}, .count = 19}, 1e-7);
  EXPECT_GT(outcome.envelopes.alive.back(), 0);
  EXPECT_LT(outcome.envelopes.alive.back(), 19);
}

TEST_F(DeviceLoops, ConvergeOnTheExactControllerInFloat32) {
  const Trial trial(rich_spec(9));
  const Outcome exact = trial.on_host({.count = 5});
  const Outcome found =
      trial.on_device({.settings = {.precision = Precision::f32, .iterations = 1001}, .count = 5});
  expect_agreement(found, exact, 1e-4);
}

TEST_F(DeviceLoops, GiveTheSameBitsInAnyPiecesAndShards) {
  const Trial trial(rich_spec(7));
  Settings settings{.iterations = 21};
  const Outcome whole = trial.on_device({.settings = settings, .first = 5, .count = 70});

  std::vector<double> shares;
  const auto progress = [&](double share) { shares.push_back(share); };
  Outcome parts =
      trial.on_device({.settings = settings, .first = 5, .count = 39, .progress = progress}, 17);
  EXPECT_EQ(shares, (std::vector{1.0 / 3, 2.0 / 3, 1.0}));
  const Outcome rest = trial.on_device({.settings = settings, .first = 44, .count = 31});
  parts.runs.insert(parts.runs.end(), rest.runs.begin(), rest.runs.end());
  parts.envelopes.merge(rest.envelopes);
  EXPECT_TRUE(parts == whole);

  settings.backend = test_backend();
  settings.device = test_device();
  EXPECT_EQ(
      run_loops(trial.draws, trial.blueprint, {.settings = settings, .first = 74, .count = 1}),
      std::vector{whole.runs.back()});
}

}  // namespace
}  // namespace dfgm::testing
