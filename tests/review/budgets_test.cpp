#include <gmock/gmock.h>

#include <limits>

#include "design/review/review.hpp"
#include "dfgm/solver.hpp"
#include "mpc/common.hpp"
#include "mpc/core.hpp"
#include "support/test_device.hpp"

namespace dfgm::testing {
namespace {

using ::testing::HasSubstr;

/// E dips at K = 20, and a step takes K µs.
std::vector<design::BudgetRow> made_up_rows() {
  return {{.iterations = 10, .worst_error = 1e-1, .worst_time_us = 10},
          {.iterations = 20, .worst_error = 1e-4, .worst_time_us = 20},
          {.iterations = 50, .worst_error = 1e-2, .worst_time_us = 50},
          {.iterations = 100, .worst_error = 1e-4, .worst_time_us = 100},
          {.iterations = 200, .worst_error = 1e-5, .worst_time_us = 200}};
}

design::Specification limited_cart() {
  design::Specification spec{.design = cart_design(),
                             .scenario = {.steps = 12, .reference = {{1}}}};
  spec.design.horizon.steps = 8;
  spec.design.limits.input = {.min = {{-0.5}}, .max = {{0.5}}};
  spec.design.limits.rate = {.min = {{-0.2}}, .max = {{0.2}}};
  return spec;
}

TEST(Recommendation, FollowsTheGoal) {
  const auto choose = [](const design::Goal& goal) {
    return design::recommend(made_up_rows(), {.worst_time_us = 1000}, goal);
  };
  EXPECT_EQ(choose({.accuracy = 1e-3}).iterations, 100);
  EXPECT_EQ(choose({.deadline_us = 99}).iterations, 50);
  EXPECT_EQ(choose({.deadline_us = 500, .accuracy = 1e-3}).iterations, 100);
  for (const design::Goal& goal : {design::Goal{.deadline_us = 9}, design::Goal{.accuracy = 1e-6},
                                   design::Goal{.deadline_us = 99, .accuracy = 1e-3}}) {
    EXPECT_FALSE(choose(goal).meets_goal);
    EXPECT_EQ(choose(goal).iterations, std::nullopt);
    EXPECT_THAT(choose(goal).text, HasSubstr("No budget"));
  }
}

TEST(Recommendation, IsNeverABudgetThatDiverges) {
  std::vector<design::BudgetRow> rows = made_up_rows();
  rows[0].cost_loss = std::numeric_limits<double>::infinity();
  EXPECT_FALSE(design::recommend(rows, {}, {.deadline_us = 15}).meets_goal);
  EXPECT_EQ(design::recommend(rows, {}, {.accuracy = 1}).iterations, 20);
}

TEST(Recommendation, FailsADeadlineThatOnlyAPoorBudgetMeets) {
  std::vector<design::BudgetRow> rows = made_up_rows();
  EXPECT_TRUE(design::recommend(rows, {}, {.deadline_us = 15}).meets_goal);
  rows[0].worst_error = 0.5;
  const design::Recommendation poor = design::recommend(rows, {}, {.deadline_us = 15});
  EXPECT_FALSE(poor.meets_goal);
  EXPECT_EQ(poor.iterations, 10);
  EXPECT_THAT(poor.text, HasSubstr("far from optimal"));
  EXPECT_TRUE(design::recommend(rows, {}, {.deadline_us = 15, .accuracy = 0.5}).meets_goal);
}

TEST(MoveError, IsOverTheRangeOrElseTheScale) {
  Design design = scalar_design(1);
  design.model.B = {{1, 1}};
  design.model.inputs.scale = {2, 5};
  design.weights.input = {{1, 1}};
  design.limits.input = {.min = {{-4, 0}}, .max = {{4, infinite_bound}}};
  const design::MoveError error_of = design::move_error(mpc::make_blueprint(design));
  EXPECT_DOUBLE_EQ(error_of(Vector{12, 4}, Vector{0, 0}), 5 / std::sqrt(2.0));
}

TEST(ReviewBudgets, HaveTheErrorsOfTheBackEndThatIsNamed) {
  DFGM_SKIP_WITHOUT(test_backend());
  const design::Specification spec = limited_cart();
  const Settings settings{.backend = test_backend(), .iterations = 20, .device = test_device()};
  const design::Draws draws(spec, 0);
  const auto blueprint = std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(spec.design));
  const design::MoveError error_of = design::move_error(*blueprint);
  mpc::Core device(blueprint, settings);
  double worst = 0;
  const auto compare = [&] {
    Problem problem = blueprint->condensed.problem;
    problem.parameters->l.offset = copied(device.l());
    problem.parameters->u.offset = copied(device.u());
    worst = std::max(worst, error_of(device.variables(), Solver(problem).solve(device.theta()).x));
  };
  design::replay(draws, 0, device, {.after_step = compare});
  EXPECT_GT(worst, 1e-6);
  EXPECT_NEAR(design::Trial(draws, blueprint, settings, 1, {}).row(20).worst_error, worst, 1e-9);
}

// The same closed loops, with shifted starts and, at the last, early stops.
TEST(ReviewBudgets, HoldOnADevice) {
  DFGM_SKIP_WITHOUT(test_backend());
  const design::Specification spec = limited_cart();
  const design::Draws draws(spec, 0);
  const auto blueprint = std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(spec.design));
  const auto run = [&](const Settings& settings) {
    mpc::Core controller(blueprint, settings);
    Vector plans;
    const auto keep = [&] {
      plans.insert(plans.end(), controller.variables().begin(), controller.variables().end());
      plans.push_back(controller.last().iterations);
    };
    design::replay(draws, 0, controller, {.after_step = keep});
    return plans;
  };
  const int recommended = design::review(spec, {.goal = {.accuracy = 1e-3}, .runs = 2})
                              .recommendation.iterations.value();
  for (const int iterations : {5, 20, 100, recommended, 1001}) {
    Settings settings{.backend = Backend::cpu, .iterations = iterations};
    if (iterations == 1001) settings.tolerance = 1e-5;
    const Vector on_cpu = run(settings);
    settings.backend = Backend::reference;
    EXPECT_THAT(run(settings), ::testing::Pointwise(::testing::DoubleNear(1e-10), on_cpu));
    settings.backend = test_backend();
    settings.device = test_device();
    EXPECT_THAT(run(settings), ::testing::Pointwise(::testing::DoubleNear(1e-10), on_cpu))
        << iterations;
  }
}

TEST(ReviewBudgets, ConvergeToTheExactLoops) {
  const design::Review review = design::review(
      limited_cart(), {.settings = {.iterations = 1}, .goal = {.accuracy = 1e-6}, .runs = 2});
  ASSERT_GT(review.binding_steps, 0U);
  const design::BudgetRow& first = review.budgets.front();
  const design::BudgetRow& last = review.budgets.back();
  EXPECT_EQ(first.iterations, 1);
  EXPECT_GT(first.worst_error, 1e-2);
  EXPECT_GT(first.worst_error, first.mean_error);
  EXPECT_GT(std::abs(first.cost_loss), 1e-4);
  EXPECT_LT(last.worst_error, 1e-6);
  EXPECT_NEAR(last.cost_loss, 0, 1e-6);
  EXPECT_GT(last.worst_time_us, 0);
  ASSERT_TRUE(review.recommendation.meets_goal);
  for (const design::BudgetRow& row : review.budgets) {
    EXPECT_TRUE(row.iterations < review.recommendation.iterations || row.worst_error <= 1e-6);
  }
}

TEST(ReviewBudgets, AreNotJudgedWhereNoLimitBinds) {
  design::Specification spec = limited_cart();
  spec.scenario.reference = {{1e-3}};
  spec.variation.emplace();
  const design::Review review = design::review(spec, {.runs = 1});
  EXPECT_TRUE(review.budgets.empty());
  EXPECT_FALSE(review.passed());
  EXPECT_THAT(review.recommendation.text, HasSubstr("No limit binds"));
}

TEST(ReviewBudgets, ComeFromLargerDrawsIfTheChosenOnesAreTooSmall) {
  design::Specification spec = limited_cart();
  spec.scenario.reference = {{0.01}};
  const design::Review review = design::review(spec, {.runs = 2});
  EXPECT_TRUE(review.recommendation.meets_goal);
  EXPECT_THAT(review.recommendation.text, HasSubstr("times those of a campaign"));
  EXPECT_THAT(review.recommendation.text, HasSubstr("Few steps"));
}

TEST(ReviewBudgets, AreHeldAgainstLoopsWithoutACap) {
  const design::Review review = design::review(
      limited_cart(), {.settings = {.max_steps = 0}, .goal = {.accuracy = 0.1}, .runs = 1});
  EXPECT_TRUE(review.recommendation.meets_goal);
}

TEST(Review, HoldsADesignWithoutLimitsToItsDeadline) {
  const design::Specification spec{.design = cart_design(), .scenario = {.steps = 3}};
  EXPECT_FALSE(design::review(spec, {.goal = {.deadline_us = 1e-6}}).recommendation.meets_goal);
  EXPECT_TRUE(design::review(spec, {.goal = {.deadline_us = 1e9}}).recommendation.meets_goal);
}

TEST(Review, RefusesBadOptionsAndCanBeStopped) {
  EXPECT_THROW(design::review(limited_cart(), {.runs = 0}), Error);
  EXPECT_THROW(design::review(limited_cart(), {.goal = {.deadline_us = -1}}), Error);
  EXPECT_THROW(design::review(limited_cart(), {.goal = {.accuracy = std::nan("")}}), Error);
  const auto stop = [](double) { throw std::range_error("stop"); };
  EXPECT_THROW(design::review(limited_cart(), {.progress = stop}), std::range_error);
}

TEST(Review, KeepsNamesAsTextInItsPage) {
  design::Specification spec = limited_cart();
  spec.design.model.inputs.names = {"<b>force"};
  const std::string page = report::format_page(
      design::page_of("<i>", design::review(spec, {.goal = {.accuracy = 0.1}, .runs = 1})));
  EXPECT_THAT(page, HasSubstr("&lt;b&gt;force"));
  EXPECT_THAT(page, ::testing::Not(HasSubstr("<i>")));
}

}  // namespace
}  // namespace dfgm::testing
