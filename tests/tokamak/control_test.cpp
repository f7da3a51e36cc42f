// ITER under control. Deriving the plants is the slow part, so few tests hold many checks.
#include <map>

#include "dfgm/solver.hpp"
#include "mpc/core.hpp"
#include "tokamak/common.hpp"

namespace dfgm::tokamak {
namespace {

/// The most that the gap errors may be, in mm.
struct Allowed {
  double peak, last;
};
Allowed allowed_for(const Case& chosen) {
  if (chosen.name == "transition-t580") return {79, 17.9};  // CS1 sits on its limit
  const std::map<std::string, Allowed> by_event{{"disruption", {90, 4.3}},
                                                {"elm", {19, 1.6}},
                                                {"transition", {79, 1.1}},
                                                {"vde", {250, 0.01}}};
  return by_event.at(chosen.event);
}

void expect_the_papers_sizes(const mpc::Blueprint& blueprint) {
  const mpc::Layout& layout = blueprint.condensed.layout;
  EXPECT_EQ(layout.references - layout.estimate, 81);
  EXPECT_EQ(layout.previous_input - layout.references, 21);
  EXPECT_EQ(blueprint.condensed.problem.P.rows(), 33);
  EXPECT_EQ(blueprint.condensed.problem.A.rows(), 99);
  EXPECT_FALSE(blueprint.condensed.prestabilised);
}

/// Voltages hold exactly. Currents are bounded only at some steps of a reduced model's plan.
void expect_within_limits(const Run& run, double current_slack) {
  const Limits& limits = run.blueprint->design.limits;
  double voltage_excess = -1;
  double current_excess = -1;
  for (std::size_t k = 0; k < run.trace.u.rows(); ++k) {
    for (std::size_t j = 0; j < run.trace.u.cols(); ++j) {
      voltage_excess =
          std::max(voltage_excess, std::abs(run.trace.u(k, j)) - limits.input.max(0, j));
      current_excess = std::max({current_excess, run.trace.y(k, j) - limits.output.max(0, j),
                                 limits.output.min(0, j) - run.trace.y(k, j)});
    }
  }
  EXPECT_LE(voltage_excess, 0);
  EXPECT_LT(current_excess, current_slack);
}

void expect_good_control(const Case& chosen, const Run& run) {
  ASSERT_EQ(run.gap_errors.rows(), 300);
  ASSERT_EQ(run.gap_errors.cols(), 30);
  EXPECT_EQ(steps_with(run, Status::solved), 300);
  EXPECT_GT(1e3 * run.peak_gap_error, 10);
  EXPECT_LE(1e3 * run.peak_gap_error, allowed_for(chosen).peak);
  EXPECT_LE(1e3 * run.final_gap_error, allowed_for(chosen).last);
  EXPECT_LT(run.peak_vs_current, 60e3);
  expect_within_limits(run, 0.2);
}

/// The paper's E for each sample of a run, cold and in float32. The variables are fractions of
/// their limits, so each has the range 2.
void add_errors(const Run& run, int iterations, Vector& errors) {
  const Problem& problem = run.blueprint->condensed.problem;
  Solver exact(problem);
  Solver rough(problem,
               {.precision = Precision::f32, .iterations = iterations, .warm_start = false});
  const sim::Trace& trace = run.trace;
  for (std::size_t k = 0; k < trace.q.rows(); ++k) {
    const Result& reference = exact.solve(trace.q.row(k), trace.l.row(k), trace.u_bound.row(k));
    const Result& result = rough.solve(trace.q.row(k), trace.l.row(k), trace.u_bound.row(k));
    ASSERT_EQ(reference.status, Status::solved);
    double sum = 0;
    for (std::size_t j = 0; j < 33; ++j) sum += std::pow((result.x[j] - reference.x[j]) / 2, 2);
    errors.push_back(std::sqrt(sum / 33));
  }
}

void expect_the_papers_accuracy(const Vector& errors) {
  ASSERT_EQ(errors.size(), 3600);
  double mean = 0;
  for (const double error : errors) mean += error / 3600;
  ::testing::Test::RecordProperty("mean_error_e6", std::to_string(1e6 * mean));
  ::testing::Test::RecordProperty("max_error_e6", std::to_string(1e6 * std::ranges::max(errors)));
  EXPECT_LE(mean, 8.7e-5);
  EXPECT_LE(std::ranges::max(errors), 3.0e-3);
}

/// The export's fast loop is continuous, so the two runs differ a little.
void expect_the_export_to_repeat(const Study& study, const std::string& name) {
  const Run run = study.run(study.find(name));
  const Export exported = study.exported(study.find(name));
  mpc::Core controller(exported.design, {});
  sim::check_scenario(controller.design(), exported.scenario);
  const sim::Trace trace = sim::simulate(
      controller, *sim::make_plant(controller.design(), exported.scenario), exported.scenario);
  const Model& model = controller.design().model;
  EXPECT_LT(largest_difference(trace.u, run.trace.u, model.inputs.scale), 1e-3);
  EXPECT_LT(largest_difference(trace.y, run.trace.y, model.outputs.scale), 1e-2);
}

void expect_a_plasma_inside_the_wall(const CrossSection& section) {
  EXPECT_EQ(section.coils.size(), 14);
  ASSERT_EQ(section.gaps.size(), 30);
  for (const Gap& gap : section.gaps) {
    EXPECT_NEAR(length(gap.normal), 1, 1e-12);
    EXPECT_GT(dot(gap.normal, gap.boundary - section.axis), 0);
    EXPECT_GT(dot(gap.normal, gap.wall - gap.boundary), 0.05);
  }
  EXPECT_NEAR(std::ranges::max(section.boundary, {}, &Point::R).R, 8.2, 0.05);
}

TEST(IterControl, HoldsAllTwelveScenarios) {
  if (testing::full_iter_is_slow) GTEST_SKIP() << testing::full_iter_reason;
  const Study study;
  ASSERT_EQ(study.cases().size(), 12);
  Vector errors;
  std::size_t voltage_steps = 0;
  std::size_t current_steps = 0;
  for (const Case& chosen : study.cases()) {
    SCOPED_TRACE(chosen.name);
    const tokamak::Run run = study.run(chosen, {}, {.problems = true});
    expect_the_papers_sizes(*run.blueprint);
    expect_good_control(chosen, run);
    expect_a_plasma_inside_the_wall(study.cross_section(chosen));
    add_errors(run, 1000, errors);
    voltage_steps += run.voltage_steps;
    current_steps += run.current_steps;
  }
  EXPECT_GT(voltage_steps, 50);
  EXPECT_GT(current_steps, 300);
  expect_the_papers_accuracy(errors);
  expect_the_export_to_repeat(study, "disruption-t168");
  EXPECT_THAT(refusal_of([&] { return study.find("elm"); }),
              HasSubstr("no scenario 'elm'; choose from disruption-t75, elm-t75, "));
}

TEST(IterControl, DeratedHardLimitsBindManyRowsAndStayFeasible) {
  ScratchFolder folder;
  const Study study({.machine = folder.write("coarse.toml", coarse_iter_text()),
                     .hard_limits = true,
                     .derated = true,
                     .fast_transition = true});
  for (const char* name : {"disruption-t580", "transition-t168", "vde-t75"}) {
    SCOPED_TRACE(name);
    const tokamak::Run run = study.run(study.find(name));
    EXPECT_THAT(run.blueprint->condensed.problem.soft_quadratic, ::testing::Each(0));
    EXPECT_GE(run.most_active_rows, 25);
    EXPECT_EQ(steps_with(run, Status::solved), 300);
    EXPECT_LT(run.final_gap_error, run.peak_gap_error / 5);
    expect_within_limits(run, 0.2);
  }
}

// The transition leaves βp changed for good, at an equilibrium that the design has not seen.
TEST(IterControl, LeavesNoOffsetWhileNoLimitBinds) {
  ScratchFolder folder;
  const std::string text = replaced(coarse_iter_text(), "steps = 300", "steps = 1000");
  const Study study({.machine = folder.write("long.toml", text)});
  const tokamak::Run run = study.run(study.find("transition-t168"));
  ASSERT_TRUE(run.trace.active_rows.back().empty());
  EXPECT_GT(run.peak_gap_error, 0.05);
  for (std::size_t j = 11; j < 21; ++j) {
    EXPECT_NEAR(run.trace.y(999, j), run.trace.reference(999, j), 1e-6) << j;
  }
}

}  // namespace
}  // namespace dfgm::tokamak
