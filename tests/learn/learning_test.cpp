// From a controller to its learned start and the report.
#include <gmock/gmock.h>

#include <algorithm>

#include "design/learn/budget_meter.hpp"
#include "design/learn/learn.hpp"
#include "design/vectors.hpp"
#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "mpc/engines.hpp"
#include "report/numbers.hpp"
#include "support/files.hpp"

namespace dfgm::design {
namespace {

using ::testing::HasSubstr;

Specification aircraft() {
  return io::read_for_loops(testing::source_dir() / "examples/afti16.toml");
}

LearnOptions brief_training() {
  return {.runs = 40, .samples = 200, .hidden = {12}, .epochs = 200, .starts = 1, .threads = 1};
}

const Learned& learned_aircraft() {
  static const Learned learned = learn(aircraft(), brief_training());
  return learned;
}

TEST(Learn, TheNetworkSavesIterationsOnUnseenRuns) {
  const Learned& learned = learned_aircraft();
  const Contest& contest = learned.comparison.to_accuracy;
  EXPECT_EQ(learned.comparison.steps, 200);
  EXPECT_GT(4 * learned.comparison.taken, learned.unseen_set.samples);
  EXPECT_LT(report::spread_of(contest.with.iterations).mean,
            0.9 * report::spread_of(contest.without.iterations).mean);
  EXPECT_THAT(contest.with.error, ::testing::Each(::testing::Le(learning::accuracy)));
  EXPECT_THAT(learned.comparison.as_set.with.error, ::testing::Each(::testing::Le(1e-6)));
  EXPECT_GT(learned.comparison.goodness_of_fit, 0.5);
}

TEST(Learn, ANetworkDoesNotDependOnTheSignsOfReducedStates) {
  const Design design{.model = {.A = {{0.9, 0, 0}, {0, 0.6, 0}, {0, 0, 0.1}},
                                .B = {{0.1}, {0.1}, {0.01}},
                                .C = {{1, -0.5, 0.1}},
                                .sample_time = 1},
                      .reduce_to = 2,
                      .horizon = {5},
                      .weights = {.input = {{0.01}}},
                      .limits = {.input = {{{-1}}, {{1}}}}};
  const Specification spec{design, {.steps = 10, .initial_state = {3, -2, 0}}};
  mpc::Blueprint blueprint = mpc::make_blueprint(learn(spec, brief_training()).spec.design);
  const Matrix here = mpc::start_of(blueprint).layers.front().gain;
  for (std::size_t i = 0; i < 3; ++i) blueprint.observer.to_model(i, 0) *= -1;
  const Matrix there = mpc::start_of(blueprint).layers.front().gain;
  ASSERT_EQ(here.cols(), 4);  // two states, the reference and the previous input
  EXPECT_NE(here(0, 0), 0);
  EXPECT_EQ(there(0, 0), -here(0, 0));
  EXPECT_EQ(there(0, 1), here(0, 1));

  const auto last_input = [](const Design& chosen, const Settings& settings) {
    mpc::Core controller(chosen, settings);
    controller.step(Vector{3, -2, 0}, Vector{0});
    return controller.prediction().inputs(4, 0);
  };
  Design learned = design;
  learned.learned_start = blueprint.design.learned_start;
  const double exact = last_input(design, {});
  EXPECT_LT(std::abs(last_input(learned, {.iterations = 0}) - exact),
            std::abs(last_input(design, {.iterations = 0}) - exact) / 2);
}

TEST(Learn, TheControllerUsesItsNetwork) {
  const auto first_move = [](const Design& design, const Settings& settings) {
    return mpc::Core(design, settings).step(Vector(4), Vector{0, 10})[0];
  };
  const Design& learned = learned_aircraft().spec.design;
  const Design plain = aircraft().design;
  const double exact = first_move(plain, {});
  EXPECT_NEAR(first_move(learned, {}), exact, 1e-8);
  const auto steps = [](const Design& design) {
    mpc::Core controller(design, {});
    controller.step(Vector(4), Vector{0, 10});
    return controller.last().iterations;
  };
  EXPECT_LT(2 * steps(learned), steps(plain));
}

// The meter's budget must be one at which the real solver has the same error.
TEST(Learn, TheMeterAgreesWithTheSolver) {
  const Design& design = learned_aircraft().spec.design;
  mpc::Core exact(design, {});
  exact.step(Vector(4), Vector{0, 10});
  const auto copy = [](std::span<const double> values) {
    return Vector(values.begin(), values.end());
  };
  const RecordedStep step{copy(exact.theta()), copy(exact.l()), copy(exact.u()),
                          copy(exact.variables()), copy(exact.multipliers())};
  learning::BudgetMeter meter(exact.engine().plan(),
                              mpc::network_of(exact.blueprint().condensed, design.learned_start));
  const learning::BudgetMeter::Needs needs = meter.measure(step, {});
  ASSERT_TRUE(needs.guess_is_taken);
  const auto error_of = [&](const Design& used, int iterations) {
    mpc::Core controller(used, {.iterations = iterations});
    controller.step(Vector(4), Vector{0, 10});
    return largest_gap(copy(controller.variables()), step.x);
  };
  EXPECT_NEAR(error_of(design, needs.with.iterations), needs.with.error, 1e-9);
  EXPECT_NEAR(error_of(aircraft().design, needs.without.iterations), needs.without.error, 1e-9);
  EXPECT_GT(error_of(aircraft().design, needs.without.iterations / 2), learning::accuracy);
}

TEST(Learn, TheSeedAloneDecides) {
  LearnOptions options = brief_training();
  options.runs = 12;
  options.epochs = 10;
  const auto first_gain = [&] {
    return learn(aircraft(), options).spec.design.learned_start.layers.front().gain;
  };
  const Matrix alone = first_gain();
  options.threads = 3;
  EXPECT_EQ(first_gain(), alone);
  options.seed = 1;
  EXPECT_NE(first_gain(), alone);
}

TEST(Learn, ProgressRisesAndCanStopTheWork) {
  LearnOptions options = brief_training();
  double last = 0;
  options.progress = [&last](double share) {
    EXPECT_GE(share, last);
    last = share;
    if (share > 0.3) throw std::range_error("stop");
  };
  EXPECT_THROW(learn(aircraft(), options), std::range_error);
}

TEST(Learn, WhatCannotBeLearnedIsRefused) {
  const auto expect_refusal = [](const Specification& spec, const LearnOptions& options,
                                 const char* cause) {
    EXPECT_THAT([&] { learn(spec, options); }, ::testing::ThrowsMessage<Error>(HasSubstr(cause)));
  };
  Specification free = aircraft();
  free.design.limits = {};
  expect_refusal(free, brief_training(), "no limit binds in the 40 training runs");
  expect_refusal(aircraft(), {.runs = 0}, "runs is 0");
  expect_refusal(aircraft(), {.hidden = {}}, "the number of hidden layers is 0");
  expect_refusal(aircraft(), {.trainer = "adam"},
                 "trainer is 'adam', but must be one of delta-bar-delta, ");
  expect_refusal(aircraft(), {.settings = {.warm_start = false}}, "never takes a learned start");
  expect_refusal(aircraft(), {.runs = 100, .hidden = std::vector<std::size_t>(8, 1024)},
                 "too much to train");
}

TEST(Learn, TheReportSaysWhereItDoesNotPay) {
  Learned learned = learned_aircraft();
  const Costs before{{100}, {10}, {1e-4}};
  const auto pays = [&](const Costs& after) {
    learned.comparison.to_accuracy = learned.comparison.as_set = {before, after};
    return std::pair(budget_verdict(learned).pays, settings_verdict(learned).pays);
  };
  EXPECT_EQ(pays({{50}, {6}, {1e-4}}), std::pair(true, true));
  EXPECT_THAT(page_of("x", learned).body.markup, ::testing::Not(HasSubstr("does not pay")));
  EXPECT_EQ(pays({{95}, {9.5}, {1e-4}}), std::pair(false, false));
  EXPECT_EQ(pays({{50}, {11}, {1e-5}}),
            std::pair(false, false));  // the network costs more than it saves
  EXPECT_THAT(page_of("x", learned).body.markup, HasSubstr("the learned start does not pay"));
  learned.options.settings.iterations = 100;
  EXPECT_EQ(pays({{200}, {11}, {1e-5}}), std::pair(false, true));
  EXPECT_THAT(notes(learned), ::testing::Contains(HasSubstr("The worst sample needs more")));
}

}  // namespace
}  // namespace dfgm::design
