#include <gmock/gmock.h>

#include "design/review/linear_loop.hpp"
#include "design/review/review.hpp"
#include "mpc/common.hpp"
#include "mpc/core.hpp"

namespace dfgm::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

design::Review review_of(const Design& design, sim::Scenario scenario = {.steps = 10}) {
  return design::review({.design = design, .scenario = std::move(scenario)},
                        {.goal = {.accuracy = 0.1}, .runs = 1});
}

/// A line for each finding of a topic.
std::string said(const design::Review& review, std::string_view topic) {
  std::string lines;
  for (const design::Finding& finding : review.findings) {
    if (finding.topic != topic) continue;
    lines +=
        std::string(to_string(finding.level)) + ": " + finding.text + " " + finding.advice + "\n";
  }
  return lines;
}

/// u = a(r/a − x)/(1 + R)
Design weighted_scalar(double a, double R) {
  Design design = scalar_design(1, a);
  design.weights.input = {{R}};
  return design;
}

TEST(ReviewPoles, AreThoseOfTheControlLaw) {
  const design::Review stable = review_of(weighted_scalar(1, 1));
  EXPECT_NEAR(stable.poles.front().real(), 0.5, 1e-12);
  EXPECT_THAT(said(stable, "poles"), HasSubstr("time constant of 1.44 s"));
  EXPECT_TRUE(stable.passed());

  const design::Review unstable = review_of(weighted_scalar(2, 10));
  EXPECT_NEAR(unstable.poles.front().real(), 20.0 / 11, 1e-12);
  EXPECT_THAT(said(unstable, "poles"), HasSubstr("warning: The loop is unstable"));
  EXPECT_FALSE(unstable.passed());
}

TEST(ReviewPoles, AreThoseOfTheRealPlant) {
  const Design design = scalar_design(1);  // dead-beat on its model
  Model plant = design.model;
  plant.B = {{2.5}};
  const design::Review review = review_of(design, {.steps = 10, .plant = plant});
  EXPECT_NEAR(review.poles.front().real(), -1.5, 1e-12);
  EXPECT_THAT(said(review, "poles"), HasSubstr("The plant differs too much"));
  plant.B = {{1.9}};
  EXPECT_THAT(said(review_of(design, {.steps = 10, .plant = plant}), "poles"),
              HasSubstr("alternates"));
}

TEST(ReviewPoles, FindsADelayPastTheHorizon) {
  Design design = weighted_scalar(0.5, 1);
  design.model.input_delay = {1};
  const design::Review open = review_of(design);
  EXPECT_THAT(said(open, "poles"), HasSubstr("warning: No output responds to u1"));
  EXPECT_THAT(said(open, "offset"), Not(HasSubstr("ok:")));
  design.horizon.steps = 2;
  EXPECT_THAT(said(review_of(design), "poles"), Not(HasSubstr("responds")));
}

TEST(ReviewPoles, OfSpareInputsComeBackWithAWeight) {
  Design design = scalar_design(1, 0.5);
  design.model.B = {{1, 2}};
  design.weights.rate = {{1, 1}};
  EXPECT_THAT(said(review_of(design), "poles"), HasSubstr("a small weights.input"));
  design.weights.input = {{0.01, 0.01}};
  EXPECT_THAT(said(review_of(design), "poles"), ::testing::StartsWith("ok:"));
}

TEST(ReviewOffset, GoesAwayWhenTheAdviceIsTaken) {
  Design design = weighted_scalar(0.5, 1);  // y settles at 2r/3
  std::string offset = said(review_of(design), "offset");
  EXPECT_THAT(offset,
              HasSubstr("warning: A step of 1 in the reference of y1 leaves y1 off by 0.333"));
  EXPECT_THAT(offset, HasSubstr("steady_state"));

  design.weights.target = Target::steady_state;
  offset = said(review_of(design), "offset");
  EXPECT_THAT(offset, Not(HasSubstr("reference")));
  EXPECT_THAT(offset,
              HasSubstr("added unmeasured to u1 leaves y1 off by 1.33. Add an [estimator]"));

  design.estimator.emplace();
  EXPECT_THAT(said(review_of(design), "offset"), ::testing::StartsWith("ok:"));
}

TEST(ReviewOffset, LeavesOutWhatNoInputCanMend) {
  Design design = cart_design();
  design.model.C = Matrix::identity(2);  // no steady speed
  design.weights.output = {{1, 1}};
  design.weights.target = Target::steady_state;
  const std::string offset = said(review_of(design), "offset");
  EXPECT_THAT(offset, HasSubstr("cover 2 directions of the outputs, and steady inputs can hold 1"));
  EXPECT_THAT(offset, Not(HasSubstr("reference of y1")));
}

TEST(ReviewOffset, IsOnlyOfReferencesThatCanBeHeld) {
  const Design tall{.model = {.A = {{0.9, 0}, {0, 0.5}},
                              .B = {{0.1}, {0.5}},
                              .C = Matrix::identity(2),
                              .sample_time = 1},
                    .horizon = {.steps = 3},
                    .weights = {.rate = {{0.1}}},
                    .estimator = Estimator{}};
  EXPECT_THAT(said(review_of(tall), "offset"), HasSubstr("ok: No step"));
  Design no_gain = tall;
  no_gain.model.C = {{1, -1}};
  no_gain.weights.input = {{1}};
  EXPECT_THAT(said(review_of(no_gain), "offset"),
              ::testing::StartsWith("note: In the steady state, no output follows"));
}

TEST(ReviewOffset, DoesNotDependOnTheUnitsOfOutputs) {
  const Design design{.model = {.A = {{0.5, 0}, {0, 0.5}},
                                .B = Matrix::identity(2),
                                .C = {{1e6, 0}, {0, 1e-3}},
                                .sample_time = 1},
                      .horizon = {.steps = 1},
                      .weights = {.output = {{1e-12, 1e6}}, .input = {{1, 0}}}};
  EXPECT_THAT(said(review_of(design), "offset"),
              HasSubstr("warning: A step of 1 in the reference of y1 leaves y1 off by 0.333"));
}

TEST(ReviewOffset, CountsThePlantsOperatingPoint) {
  const Design design = scalar_design(1, 0.5);
  Model plant = design.model;
  plant.outputs.operating_point = {0.25};
  EXPECT_THAT(said(review_of(design, {.steps = 10, .plant = plant}), "offset"),
              HasSubstr("operating point leaves y1 off by 0.25. Add an [estimator]"));
}

TEST(ReviewLoop, SettlesWhereTheSimulationDoes) {
  Design design{.model = {.A = {{-1, 0.5}, {0, -2}},
                          .B = {{0.3}, {1}},
                          .C = {{1, 0.2}},
                          .D = {{0.1}},
                          .E = {{1}, {0.5}},
                          .F = {{0.2}},
                          .sample_time = 0.2,
                          .continuous = true,
                          .input_delay = {0.3},
                          .inputs = {.scale = {4}},
                          .outputs = {.scale = {0.5}},
                          .disturbances = {.scale = {3}}},
                .horizon = {.steps = 6, .preview = true},
                .weights = {.input = {{5}}, .rate = {{1}}, .input_target = {0.7}}};
  Model plant = design.model;
  plant.B = {{0.4}, {1.1}};
  plant.inputs.operating_point = {0.3};
  plant.state_operating_point = {0.1, -0.2};
  const sim::Scenario scenario{.steps = 400,
                               .plant = plant,
                               .reference = {{2 * 0.5}},
                               .disturbance = {{-1 * 3}},
                               .input_disturbance = {{0.25 * 4}},
                               .output_disturbance = {{3 * 0.5}}};
  for (const auto& estimator : {std::optional<Estimator>(), std::optional(Estimator{})}) {
    design.estimator = estimator;
    mpc::Core core(design, {});
    const sim::Trace trace =
        sim::simulate(core, *sim::make_plant(core.design(), scenario), scenario);
    const design::LinearLoop loop =
        design::linear_loop(core.blueprint(), design::Draws({design, scenario}, 0).testbed());
    const auto sum = [&](Matrix design::Settled::*signal) {
      return 2 * (loop.reference.*signal)(0, 0) - (loop.disturbance.*signal)(0, 0) +
             0.25 * (loop.input_disturbance.*signal)(0, 0) +
             3 * (loop.output_disturbance.*signal)(0, 0) + (loop.bias.*signal)(0, 0);
    };
    EXPECT_NEAR(0.5 * sum(&design::Settled::y), trace.y(399, 0), 1e-6);
    EXPECT_NEAR(4 * sum(&design::Settled::u), trace.u(399, 0), 1e-6);
  }
}

TEST(ReviewConditioning, FindsUndeterminedMoves) {
  Design design = scalar_design(2);
  EXPECT_THAT(said(review_of(design), "conditioning"), ::testing::StartsWith("ok:"));
  design.model.B = {{1, 1}};
  EXPECT_THAT(said(review_of(design), "conditioning"),
              HasSubstr("warning: The Hessian is singular"));
}

TEST(ReviewConditioning, BlamesTheLimitThatCanBeEased) {
  Design design = cart_design();
  design.horizon.steps = 20;
  design.limits.input = {.min = {{-1}}, .max = {{1}}};
  design.limits.output = {.max = {{1}}, .soft_quadratic = {1e6}};
  const sim::Scenario too_fast{.steps = 3, .initial_state = {0.9, 1.5}, .reference = {{1}}};
  EXPECT_THAT(said(review_of(design, too_fast), "conditioning"), HasSubstr("those on y1"));
  design.limits.output.soft_quadratic = {10};
  EXPECT_THAT(said(review_of(design, too_fast), "conditioning"), Not(HasSubstr("note")));
}

TEST(ReviewLimits, NamesOnlyThoseThatConflict) {
  Design design = weighted_scalar(0.5, 1);
  design.model.B = {{1, 1}};
  design.weights.input = {{1, 1}};
  design.limits.input = {.min = {{-1, -1}}, .max = {{1, 1}}};
  design.limits.output = {.max = {{50}}, .soft_quadratic = {1}};
  EXPECT_THAT(said(review_of(design), "limits"), ::testing::StartsWith("ok:"));
  design.limits.combinations = {{.input = {{1, 1}}, .limit = {.min = {{3}}}, .names = {"total"}}};
  const std::string limits = said(review_of(design), "limits");
  EXPECT_THAT(limits, HasSubstr("warning: In no state can these limits all hold: total, u1, u2."));
  EXPECT_THAT(limits, HasSubstr("The hard limits conflict in 100 %"));
}

TEST(ReviewLimits, FindsReferencesOutOfReach) {
  Design design = scalar_design(1, 0.5);  // u settles at r/2
  design.limits.input = {.min = {{-1}}, .max = {{1}}};
  EXPECT_THAT(said(review_of(design, {.steps = 10, .reference = {{1.9}}}), "limits"),
              ::testing::StartsWith("ok:"));
  EXPECT_THAT(said(review_of(design, {.steps = 10, .reference = {{0}, {2.1}}}), "limits"),
              HasSubstr("Holding the references for good would break the limits on u1."));
}

TEST(ReviewLimits, LeaveASpareInputToTheSteadyStateTarget) {
  const Design design{.model = {.A = {{0.5}}, .B = {{0.5, 0.5}}, .C = {{1}}, .sample_time = 1},
                      .horizon = {5},
                      .weights = {.input = {{1, 1}}, .target = Target::steady_state},
                      .limits = {.input = {{{-0.5, -5}}, {{0.5, 5}}}}};
  EXPECT_THAT(said(review_of(design, {.steps = 10, .reference = {{3}}}), "limits"),
              ::testing::StartsWith("ok:"));
}

TEST(ReviewLimits, OnInputsAloneDoNotFearDisturbances) {
  Design design = scalar_design(1, 0.5);
  design.limits.combinations = {{.input = {{2}}, .limit = {.max = {{50}}}}};
  EXPECT_THAT(said(review_of(design), "limits"), ::testing::StartsWith("ok:"));
  design.limits.combinations = {{.output = {{2}}, .limit = {.max = {{50}}}}};
  EXPECT_THAT(said(review_of(design), "limits"), HasSubstr("after a larger disturbance"));
}

TEST(ReviewRounding, FindsWhatFloat32CannotHold) {
  Design design = weighted_scalar(0.5, 1);
  design.model.outputs.operating_point = {1e6};
  EXPECT_THAT(said(review_of(design), "float32"), HasSubstr("float32 resolves y1 only to 0.12"));

  // The unconstrained move is a million ranges away.
  design = scalar_design(2, 0.5);
  design.limits.input = {.min = {{-1e-6}}, .max = {{1e-6}}};
  const design::Specification spec{.design = design,
                                   .scenario = {.steps = 3, .reference = {{1.7}}},
                                   .variation = sim::Variation{}};
  const design::Review single =
      design::review(spec, {.settings = {.precision = Precision::f32}, .runs = 1});
  EXPECT_THAT(said(single, "float32"), ::testing::ContainsRegex("^warning: .*rounding alone"));
  EXPECT_FALSE(single.recommendation.meets_goal);
  EXPECT_TRUE(design::review(spec, {.runs = 1}).passed());
}

}  // namespace
}  // namespace dfgm::testing
