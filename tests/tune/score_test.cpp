#include "design/tune/score.hpp"

#include <cmath>

#include "common.hpp"
#include "design/tune/search.hpp"
#include "mpc/complete.hpp"

namespace dfgm::testing {
namespace {

using design::gain_of;
using design::Priorities;
using Summaries = std::vector<design::RunSummary>;

/// NaN stands for a run that diverged.
Summaries tracking(const Vector& values) {
  Summaries runs;
  for (const double value : values) {
    runs.push_back({.tracking = value, .steps = 10, .diverged = std::isnan(value)});
  }
  return runs;
}

TEST(Score, FollowsItsFormula) {
  const Summaries runs{
      {.tracking = 2, .effort = 0.5, .mean_violation = 0.1, .steps = 10, .troubled_steps = 2},
      {.tracking = 1e9, .diverged = true}};
  EXPECT_DOUBLE_EQ(design::score_of(runs, {3, 10}).score, 2 * 2.5 * 4);
  EXPECT_DOUBLE_EQ(design::score_of(runs, {3, 10, Weights{}}).score, 3.5 * 4);
  EXPECT_EQ(design::score_of(runs, {}).diverged, 1U);
}

TEST(Score, ThePlainYardstickIgnoresTheSizeOfTheWeights) {
  Design design = example_spec("quadrotor.toml").design;
  const Weights plain = design::plain_yardstick(mpc::completed(design));
  for (std::size_t i = 0; i < 6; ++i) EXPECT_EQ(plain.output(i, i), i == 3 || i == 4 ? 0 : 1);
  EXPECT_DOUBLE_EQ(plain.input(0, 2), 1 / (1.25 * 1.25) / 4);
  design.weights = {.output = {{7, 1e-3, 2, 0, 0, 50}}};
  const Weights other = design::plain_yardstick(mpc::completed(design));
  EXPECT_EQ(other.output, plain.output);
  EXPECT_EQ(other.input, plain.input);
  EXPECT_EQ(other.rate, plain.rate);
}

TEST(Score, DivergingIsWorseThanAnyScoreAndWorstAtOnce) {
  const auto objective = [](const Summaries& runs) { return design::objective_of(runs, {}, 20); };
  EXPECT_LT(objective(tracking({0, 0})), objective(tracking({1e30, 1e30})));
  EXPECT_LT(objective(tracking({1e30, 1e30})), objective(tracking({1e-30, NAN})));
  EXPECT_LT(objective(tracking({1e30, NAN})), objective(tracking({NAN, NAN})));
  EXPECT_LT(objective(tracking({NAN, NAN})), objective(Summaries(2, {.diverged = true})));
}

TEST(Gain, ItsIntervalCoversTheTruthNineteenTimesInTwenty) {
  design::search::Random random(3);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Vector before(40);
    Vector after(40);
    for (std::size_t i = 0; i < before.size(); ++i) {
      before[i] = random.uniform(1, 5);
      after[i] = before[i] * random.uniform(0.3, 1.3);
    }
    const design::Gain gain = gain_of(tracking(before), tracking(after), {});
    covered += gain.low < 0.2 && gain.high > 0.2 ? 1 : 0;
  }
  EXPECT_NEAR(covered, 950, 25);
}

TEST(Gain, HoldsOnlyBeyondDoubt) {
  const auto holds = [](const Vector& before, const Vector& after) {
    return gain_of(tracking(before), tracking(after), {}).holds;
  };
  const Vector ones(5, 1.0);
  EXPECT_TRUE(holds(ones, {0.5, 0.6, 0.5, 0.4, 0.5}));
  EXPECT_FALSE(holds(ones, {0.2, 1.5, 0.3, 1.4, 0.9}));
  EXPECT_FALSE(holds(ones, ones));
  EXPECT_FALSE(holds(Vector(5), Vector(5)));
  EXPECT_FALSE(holds(ones, {0.5, 0.5, 0.5, 0.5, NAN}));
  EXPECT_FALSE(holds({1, 1, 1, 1, NAN}, Vector(5, 2.0)));
  EXPECT_TRUE(holds(Vector(5, NAN), ones));
  EXPECT_FALSE(holds(Vector(5, NAN), Vector(5, NAN)));
}

}  // namespace
}  // namespace dfgm::testing
