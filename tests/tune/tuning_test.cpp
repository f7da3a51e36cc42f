#include <algorithm>
#include <cmath>

#include "common.hpp"
#include "design/tune/evaluator.hpp"
#include "design/tune/tune.hpp"

namespace dfgm::testing {
namespace {

using design::Specification;
using design::TuneOptions;
using design::TuneReport;
using ::testing::Contains;
using ::testing::HasSubstr;

/// x⁺ = ax + u, looking one step ahead. With a > 1 it diverges once the input costs too much.
Specification first_order(double a, double input_weight) {
  return {.design = {.model = {.A = {{a}}, .B = {{1}}, .C = {{1}}, .sample_time = 1},
                     .horizon = {1},
                     .weights = {.output = {{1}}, .input = {{input_weight}}}},
          .scenario = {.steps = 40},
          .variation = sim::Variation{.initial_state = {1}}};
}

TuneOptions small_budget() {
  return {.search = {"input"}, .evaluations = 60, .runs = 4, .unseen = 16, .threads = 1};
}

TEST(Tuning, FindsTheKnownOptimum) {
  // For Q = R = 1 and a = 1 the regulator's gain is 1/φ, and this controller's is 1/(1 + R).
  TuneOptions options = small_budget();
  options.priorities.yardstick = Weights{.output = {{1}}, .input = {{1}}};
  const TuneReport report = tune(first_order(1, 50), options);
  EXPECT_TRUE(report.gain.holds);
  EXPECT_NEAR(report.spec.design.weights.input(0, 0), 0.618, 0.03);
  EXPECT_EQ(report.history.size(), 60U);
  EXPECT_EQ(std::ranges::min(report.history), report.seen_after.score);
  EXPECT_NE(report.after.score, report.seen_after.score);

  options.priorities.effort = 10;
  EXPECT_NEAR(tune(first_order(1, 50), options).weights[0].after, 2.70, 0.15);
}

TEST(Tuning, FromPoorWeightsReachesTheShippedAircraft) {
  const Specification shipped = example_spec("afti16.toml");
  Specification poor = shipped;
  poor.design.weights = {.output = {{1000, 1}}, .input = {{1, 1}}};
  const TuneOptions options{.evaluations = 80, .runs = 3, .unseen = 12, .threads = 1};
  const TuneReport report = tune(poor, options);
  const double goal =
      design::score_of(
          design::Evaluator(shipped, options).run(shipped.design, design::RunSet::unseen), {})
          .score;
  EXPECT_GT(report.before.score, 1.1 * goal);
  EXPECT_LT(report.after.score, goal);
  EXPECT_THAT(verdict(report), HasSubstr("Better: on 12 unseen runs, the score fell by"));
}

TEST(Tuning, KeepsWeightsThatItCannotBetter) {
  TuneOptions options = small_budget();
  options.priorities.yardstick = Weights{.output = {{1}}, .input = {{1}}};
  Specification best = first_order(1, 0.618034);
  best.design.learned_start.layers.resize(1);
  const TuneReport report = tune(best, options);
  EXPECT_FALSE(report.gain.holds);
  EXPECT_EQ(report.spec.design.weights.input, best.design.weights.input);
  EXPECT_EQ(report.spec.design.learned_start.layers.size(), 1U);
  EXPECT_THAT(verdict(report), HasSubstr("No gain, so the given weights stay"));
}

TEST(Tuning, RescuesAControllerThatDiverges) {
  Specification spec = first_order(2, 30);
  spec.design.learned_start.layers.resize(1);
  const TuneReport report = tune(spec, small_budget());
  EXPECT_EQ(report.before.diverged, 16U);
  EXPECT_EQ(report.after.diverged, 0U);
  EXPECT_THAT(report.history, Contains(INFINITY));
  EXPECT_EQ(verdict(report), "Better: on 16 unseen runs, 16 diverged before and 0 after.");
  EXPECT_TRUE(report.spec.design.learned_start.layers.empty());
  EXPECT_THAT(notes(report), Contains(HasSubstr("learned start")));
  EXPECT_THAT(to_json(report), HasSubstr(R"("improved":true,"gain":null)"));
  EXPECT_THAT(page_of("t", report).body.markup, ::testing::Not(HasSubstr("nan")));
}

TEST(Tuning, NeverTradesStabilityForAShortRunsScore) {
  // Effort is so dear that doing nothing scores best. The pole is 1.001·R/(1 + R).
  TuneOptions options = small_budget();
  options.priorities = {.effort = 1e6, .yardstick = Weights{.output = {{1}}, .input = {{1}}}};
  const TuneReport report = tune(first_order(1.001, 10), options);
  EXPECT_TRUE(report.gain.holds);
  EXPECT_TRUE(report.stable);
  EXPECT_LT(report.spec.design.weights.input(0, 0), 1002);

  options.range = 0.5;
  EXPECT_THAT(notes(tune(first_order(1.001, 1e4), options)), Contains(HasSubstr("is unstable")));
}

TEST(Tuning, SaysWhenNothingHelpsOrNothingVaries) {
  TuneOptions options = small_budget();
  options.range = 0.1;
  const TuneReport lost = tune(first_order(2, 30), options);
  EXPECT_FALSE(lost.gain.holds);
  EXPECT_THAT(notes(lost), Contains(HasSubstr("diverge even with the best")));
  EXPECT_THAT(page_of("t", lost).body.markup, HasSubstr("60 failed"));

  Specification same = first_order(1, 50);
  same.scenario.initial_state = {1};
  same.variation = sim::Variation{};
  const TuneReport report = tune(same, options);
  EXPECT_THAT(verdict(report), HasSubstr("identical runs"));
  EXPECT_THAT(notes(report), Contains(HasSubstr("none is unseen")));
  EXPECT_THAT(notes(report), Contains(HasSubstr("'input' ended at the edge")));
}

TEST(Tuning, ACandidateThatCannotBeSetUpOnlyScoresBadly) {
  const Specification spec = first_order(1, 1);
  const TuneOptions options = small_budget();
  const auto runs =
      design::Evaluator(spec, options)
          .seen_by_each(3, [](std::size_t i) { return first_order(1, i == 1 ? -1 : 1).design; },
                        {});
  EXPECT_EQ(runs[0].size(), 4U);
  EXPECT_TRUE(runs[1].empty());
  EXPECT_EQ(runs[2], runs[0]);
}

TEST(Tuning, DependsOnTheSeedAndNotOnThreads) {
  TuneOptions options = small_budget();
  const std::string alone = to_json(tune(first_order(1, 50), options));
  options.threads = 3;
  EXPECT_EQ(to_json(tune(first_order(1, 50), options)), alone);
  options.seed = 1;
  EXPECT_NE(to_json(tune(first_order(1, 50), options)), alone);
}

TEST(Tuning, ProgressRisesToOneAndCanStopTheWork) {
  TuneOptions options = small_budget();
  options.threads = 2;
  Vector shares;
  options.progress = [&](double share) { shares.push_back(share); };
  tune(first_order(1, 50), options);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
  const auto stop = [](double share) {
    if (share > 0.5) throw Error("stopped");
  };
  options.progress = stop;
  EXPECT_THAT([&] { tune(first_order(1, 50), options); }, refuses_with("stopped"));
}

TEST(Tuning, RefusesBadOptions) {
  const auto tuning = [](const TuneOptions& options) {
    return [options] { tune(first_order(1, 1), options); };
  };
  EXPECT_THAT(tuning({.range = NAN}), refuses_with("range is nan"));
  EXPECT_THAT(tuning({.priorities = {.effort = -1}}), refuses_with("effort is -1"));
  EXPECT_THAT(tuning({.method = "luck"}), refuses_with("method is 'luck'"));
  EXPECT_THAT(tuning({.evaluations = 0}), refuses_with("evaluations is 0"));
  EXPECT_THAT(tuning({.unseen = 1}), refuses_with("unseen is 1"));
  EXPECT_THAT(tuning({.priorities = {.yardstick = Weights{.output = {{1, 1}}}}}),
              refuses_with("the yardstick does not fit this controller: weights.output"));
}

TEST(Reweigher, GivesTheBlueprintOfAFreshSetUp) {
  Design design = example_spec("quadrotor.toml").design;
  const mpc::Reweigher reweigher(design);
  design.weights.rate = {{3, 4, 5, 6}};
  design.limits.output.soft_quadratic.assign(6, 7);
  const mpc::Blueprint reused = reweigher.blueprint(design);
  const mpc::Blueprint fresh = mpc::make_blueprint(design);
  EXPECT_EQ(reused.condensed.problem.P, fresh.condensed.problem.P);
  EXPECT_EQ(reused.condensed.problem.soft_quadratic, fresh.condensed.problem.soft_quadratic);
  EXPECT_EQ(reused.condensed.outputs, fresh.condensed.outputs);
  EXPECT_EQ(reused.observer.filter_gain, fresh.observer.filter_gain);
}

}  // namespace
}  // namespace dfgm::testing
