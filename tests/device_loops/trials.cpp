#include "device_loops/trials.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/loops.hpp"

namespace dfgm::testing {
namespace {

Model rich_model() {
  return {.A = {{-0.5, 1, 0}, {-1, -0.3, 0.2}, {0, 0.1, -2}},
          .B = {{0.2, 0}, {1, 0.03}, {0, 0.2}},
          .C = {{1, 0, 0}, {0, 0.5, 10}},
          .D = {{0, 0}, {0, 0.02}},
          .E = {{0.3}, {0}, {0.05}},
          .F = {{0.1}, {0}},
          .sample_time = 0.2,
          .continuous = true,
          .input_delay = {0.3, 0},
          .inputs = {.operating_point = {1, 50}, .scale = {0.5, 10}},
          .outputs = {.operating_point = {2, -3}, .scale = {2, 5}},
          .disturbances = {.operating_point = {4}, .scale = {3}},
          .state_operating_point = {0.1, 0.2, 0.3},
          .offset = {0.05, -0.1, 0.02}};
}

void expect_near(double found, double expected, double tolerance) {
  if (found != expected) {
    EXPECT_NEAR(found, expected, tolerance * std::max(1.0, std::abs(expected)));
  }
}

void expect_runs_agree(const design::RunSummary& found, const design::RunSummary& expected,
                       double tolerance) {
  using design::RunSummary;
  for (const auto number : {&RunSummary::tracking, &RunSummary::effort, &RunSummary::violation,
                            &RunSummary::mean_violation}) {
    expect_near(found.*number, expected.*number, tolerance);
  }
  EXPECT_EQ(found.steps, expected.steps);
  EXPECT_EQ(found.violating_steps, expected.violating_steps);
  EXPECT_EQ(found.troubled_steps, expected.troubled_steps);
  EXPECT_EQ(found.binding_steps, expected.binding_steps);
  EXPECT_EQ(found.diverged, expected.diverged);
}

}  // namespace

design::Specification rich_spec(std::size_t steps) {
  const Design design{
      .model = rich_model(),
      .horizon = {.steps = 7, .blocks = {1, 1, 2, 3}, .preview = true},
      .weights = {.output = {{3, 0.5}, {0.5, 1}},
                  .input = {{0.01, 0.02}},
                  .rate = {{0.1, 0.05}},
                  .input_target = {1.1, 49}},
      .limits = {.input = {.min = {{0.4, 44}}, .max = {{1.6, 55}}},
                 .rate = {.min = {{-0.25, -3}}, .max = {{0.3, 2}}},
                 .output = {.max = {{2.3, 1}}, .soft_linear = {2, 0}, .soft_quadratic = {0, 30}},
                 .combinations = {{.input = {{1, 0.02}},
                                   .state = {{0, 1, 0}},
                                   .limit = {.max = {{2.6}}, .soft_quadratic = {10}}}}},
      .estimator = Estimator{}};
  return {design,
          {.steps = steps,
           .initial_state = {0.4, 0.1, 0.3},
           .initial_input = {2.3, 51},
           .initial_estimate = {0.2, 0.2, 0.35},
           .reference = {{2, -3}, {2.2, -2}, {2.4, -1}, {2.5, 0}},
           .disturbance = {{4}, {4.5}, {3}},
           .input_disturbance = {{0.05, -1}},
           .output_disturbance = {{0, 0}, {0.1, -0.3}}},
          sim::Variation{.amplitude = 0.5,
                         .changes = 3,
                         .reference = {0.5, 2},
                         .disturbance = {1},
                         .input_disturbance = {0.1, 1},
                         .output_disturbance = {0.1, 0.4},
                         .initial_state = {0.2, 0.2, 0.05},
                         .measurement_noise = {0.02, 0.1},
                         .process_noise = {0.01, 0, 0.002},
                         .input_gain = {0.2, 0.1},
                         .output_gain = {0.05, 0.1},
                         .input_lag = {0.2, 0.1}}};
}

design::Specification fallback_spec(std::size_t steps) {
  const Model model{.A = {{1, 0.2}, {0, 1}}, .B = {{0}, {0.2}}, .C = {{1, 0}}, .sample_time = 0.2};
  Model plant = model;
  plant.state_operating_point = {0.01, 0};
  return {{.model = model,
           .horizon = {.steps = 5},
           .weights = {.input = {{0.01}}},
           .limits = {.input = {.min = {{-2}}, .max = {{2}}}, .output = {.max = {{1}}}}},
          {.steps = steps, .plant = plant, .initial_state = {0.9, 0.2}, .reference = {{1.1}}},
          sim::Variation{.initial_state = {0.15, 0.3},
                         .measurement_noise = {0.01, 0.02},
                         .process_noise = {0.02, 0.02}}};
}

std::size_t Outcome::total(std::uint32_t design::RunSummary::*count) const {
  std::size_t sum = 0;
  for (const design::RunSummary& run : runs) sum += run.*count;
  return sum;
}

Trial::Trial(const design::Specification& spec)
    : draws(spec, 0x123456789ABCDEF),
      blueprint(std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(spec.design))) {}

Outcome Trial::on_host(design::LoopOptions options) const {
  design::Envelopes envelopes(draws.testbed());
  options.settings.backend = Backend::cpu;
  options.envelopes = &envelopes;
  options.threads = 1;
  auto runs = run_loops(draws, blueprint, options);
  return {std::move(runs), std::move(envelopes)};
}

Outcome Trial::on_device(design::LoopOptions options, std::size_t most_in_piece) const {
  design::Envelopes envelopes(draws.testbed());
  options.settings.backend = test_backend();
  options.settings.device = test_device();
  options.envelopes = &envelopes;
  auto runs = most_in_piece == design::max_runs
                  ? run_loops(draws, blueprint, options)
                  : run_loops_on_device(draws, blueprint, options, most_in_piece);
  return {std::move(runs), std::move(envelopes)};
}

void expect_agreement(const Outcome& found, const Outcome& expected, double tolerance) {
  ASSERT_EQ(found.runs.size(), expected.runs.size());
  for (std::size_t i = 0; i < found.runs.size() && !::testing::Test::HasFailure(); ++i) {
    SCOPED_TRACE(i);
    expect_runs_agree(found.runs[i], expected.runs[i], tolerance);
  }
  const design::Envelopes& ours = found.envelopes;
  const design::Envelopes& theirs = expected.envelopes;
  EXPECT_EQ(ours.alive, theirs.alive);
  EXPECT_EQ(ours.violating, theirs.violating);
  EXPECT_EQ(ours.offenders, theirs.offenders);
  for (std::size_t i = 0; i < ours.worst.size(); ++i) {
    expect_near(ours.worst[i], theirs.worst[i], tolerance);
  }
  // Each run's term of a sum may round the other way.
  const double rounding =
      static_cast<double>(found.runs.size()) * (1 + tolerance * design::sum_resolution);
  for (std::size_t i = 0; i < ours.sum.size() && !::testing::Test::HasFailure(); ++i) {
    expect_near(ours.least.data()[i], theirs.least.data()[i], tolerance);
    expect_near(ours.most.data()[i], theirs.most.data()[i], tolerance);
    EXPECT_LE(std::abs(ours.sum[i] - theirs.sum[i]), rounding);
  }
}

}  // namespace dfgm::testing
