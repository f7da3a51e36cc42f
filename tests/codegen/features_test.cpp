// Designs with many features at once, under faults and changes of limits, beside the library.
// DFGM_CODEGEN_SWEEP=N adds N designs with features drawn at random.
#include <array>
#include <cmath>

#include "loaded.hpp"
#include "mpc/bounds.hpp"
#include "mpc/common.hpp"
#include "mpc/core.hpp"
#include "support/draws.hpp"

namespace dfgm::testing {
namespace {

/// Every key of a controller file, with tight limits, some of which are hard limits on outputs.
Design crowded_design() {
  Design design = load_loop("tests/io/data/every_key.toml").design;
  design.limits.input = {{{-1, 0}}, {{3, 4}, {3, 4}, {2.5, 3.5}, {2, 4}}};
  design.limits.output = {{{2, 2}}, {{4, 6}}, {1, 0}, {0, 100}};
  design.limits.combinations[0].limit.max = {{7}};
  design.limits.combinations[1].limit = {{{20}}, {{22}}};
  return design;
}

/// Prestabilised, with a measured state that is reduced, and no limit that can fail to hold.
Design unstable_design() {
  Design design = crowded_design();
  design.model.A(0, 0) = 4;
  design.horizon = {.steps = 14, .blocks = {1, 1, 2, 4, 6}};
  design.estimator.reset();
  design.limits.input.max = {{3, 4}};
  design.limits.combinations.pop_back();
  design.limits.combinations[0].limit.soft_quadratic = {10};
  return design;
}

Design drawn_design(Draws& draws) {
  Design design = draws.chance(0.5) ? crowded_design() : unstable_design();
  if (draws.chance(0.5)) design.estimator.reset();
  if (draws.chance(0.5)) design.reduce_to.reset();
  if (draws.chance(0.5)) design.model.input_delay.clear();
  if (draws.chance(0.5)) design.model.D = {};
  if (draws.chance(0.5)) design.horizon.blocks.clear();
  if (draws.chance(0.5)) design.horizon.preview = !design.horizon.preview;
  if (draws.chance(0.3)) design.limits.output.soft_linear = {0, 0};
  if (draws.chance(0.3)) design.limits.output.soft_linear = {30, 5};
  if (draws.chance(0.3)) design.limits.input.soft_quadratic = {0, 3};
  if (draws.chance(0.3)) design.limits.rate.steps = {1, 2};
  return design;
}

class Duel {
 public:
  Duel(const Design& design, const Settings& settings, std::uint64_t seed)
      : core_(design, settings), generated_({design, {}}, settings), draws_(seed) {}

  std::size_t fallbacks = 0, relaxations = 0, faults = 0, iterating = 0;
  double plan_error = 0;

  /// Returns the largest difference of a move.
  double run(std::size_t steps) {
    const Model& model = core_.design().model;
    const Vector input = around(model.inputs.operating_point, 1, 0.5);
    const Vector state = around(model.state_operating_point, 1, 0.1);
    core_.reset(input, state);
    EXPECT_TRUE(generated_.reset(input, state));
    double error = 0;
    for (std::size_t k = 0; k < steps; ++k) {
      SCOPED_TRACE("step " + std::to_string(k));
      if (k == steps / 2) change_limits();
      if (k == 3 * steps / 4) vary_limits();
      error = std::max(error, step());
    }
    return error;
  }
  [[nodiscard]] bool is_prestabilised() const { return core_.blueprint().condensed.prestabilised; }

 private:
  Vector around(const Vector& centre, std::size_t steps, double spread) {
    Vector values;
    for (std::size_t k = 0; k < steps; ++k) {
      for (const double value : centre) values.push_back(value + draws_.between(-spread, spread));
    }
    return values;
  }
  Vector faulty(Vector values) {
    if (draws_.chance(0.04)) {
      values[draws_.up_to(values.size() - 1)] = draws_.chance(0.5) ? std::nan("") : -1e20;
    }
    return values;
  }

  void change_limits() {
    Limits limits = core_.limits();
    const auto change = [&](int group, const Vector& min, const Vector& max) {
      Limit& limit = mpc::limit_of(limits, group);
      limit.min = Matrix::from_strided(min.data(), 1, min.size(), 0, 1);
      limit.max = Matrix::from_strided(max.data(), 1, max.size(), 0, 1);
      EXPECT_TRUE(generated_.set_limits(group, min, max));
    };
    change(mpc::input_group, {0, 1}, {2, 1e20});
    change(mpc::rate_group, {-0.3, -1}, {0.4, 0.5});
    change(mpc::output_group, {2.5, 1}, {3.5, 7});
    change(mpc::first_combination, {-3}, {6});
    core_.set_limits(limits);
  }

  /// Each bound moves by another amount at each step of the horizon.
  void vary_limits() {
    Limits limits = core_.limits();
    for (int group = 0; group <= int{mpc::first_combination}; ++group) {
      Limit& limit = mpc::limit_of(limits, group);
      for (Matrix* bounds : {&limit.min, &limit.max}) {
        for (double& bound : std::span(bounds->data(), bounds->rows() * bounds->cols())) {
          bound += draws_.between(-0.2, 0.2);
        }
      }
      EXPECT_TRUE(generated_.set_limits_by_step(group, limit.min, limit.max));
    }
    core_.set_limits(limits);
  }

  double step() {
    const Model& model = core_.design().model;
    const mpc::Layout& layout = core_.blueprint().condensed.layout;
    const Vector measurement = faulty(around(
        core_.design().estimator ? model.outputs.operating_point : model.state_operating_point, 1,
        draws_.chance(0.2) ? 1.5 : 0.2));
    const Vector reference =
        faulty(around(model.outputs.operating_point, layout.reference_steps, 4));
    const Vector disturbance =
        faulty(around(model.disturbances.operating_point, layout.disturbance_steps, 1));
    const Vector applied =
        draws_.chance(0.2) ? faulty(around(model.inputs.operating_point, 1, 5)) : Vector{};
    const auto expected = core_.step(measurement, reference, {applied, disturbance});
    const Vector& move = generated_.step(measurement, reference, {applied, disturbance});

    const Step& step = core_.last();
    // Huge multipliers can leave float32 just short of the tolerance.
    const bool falls_short = core_.settings().precision == Precision::f32 &&
                             generated_.last().status == Status::budget_spent;
    EXPECT_EQ(falls_short ? Status::solved : generated_.last().status, step.status);
    EXPECT_EQ(generated_.last().fallback,
              step.fallback || (falls_short && !core_.settings().iterations));
    EXPECT_EQ(generated_.last().rate_relaxed, step.rate_relaxed);
    fallbacks += step.fallback ? 1 : 0;
    relaxations += step.rate_relaxed ? 1 : 0;
    faults += step.status == Status::invalid_input ? 1 : 0;
    iterating += step.iterations > 0 ? 1 : 0;
    const Prediction plan = generated_.prediction();
    EXPECT_EQ(plan.inputs.empty(), std::isnan(core_.prediction().inputs(0, 0)));
    const auto compare = [&](const Matrix& mine, const Matrix& theirs) {
      for (std::size_t k = 0; k < mine.rows(); ++k) {
        plan_error = std::max(plan_error, distance(mine.row(k), theirs.row(k)));
      }
    };
    compare(plan.inputs, core_.prediction().inputs);
    compare(plan.outputs, core_.prediction().outputs);
    return distance(move, expected);
  }

  mpc::Core core_;
  GeneratedController generated_;
  Draws draws_;
};

void expect_eventful(const Duel& duel) {
  EXPECT_GE(duel.relaxations, 5);
  EXPECT_GE(duel.faults, 5);
  EXPECT_GE(duel.iterating, 50);
  EXPECT_LT(duel.plan_error, 1e-7);
}

TEST(GeneratedFeatures, AllComeThroughTogether) {
  DFGM_NEED_TOOLS("gcc");
  Duel exact(crowded_design(), {}, 1);
  EXPECT_LT(exact.run(300), 1e-8);
  expect_eventful(exact);
  EXPECT_GE(exact.fallbacks, 5);
  Duel narrow(crowded_design(), {.precision = Precision::f32}, 1);
  EXPECT_LT(narrow.run(300), 2e-3);
  Duel fixed(crowded_design(), {.iterations = 200, .tolerance = 1e-6}, 1);
  EXPECT_LT(fixed.run(300), 1e-8);
}

TEST(GeneratedFeatures, ComeThroughOnAnUnstablePlant) {
  DFGM_NEED_TOOLS("gcc");
  Duel duel(unstable_design(), {}, 2);
  EXPECT_TRUE(duel.is_prestabilised());
  EXPECT_LT(duel.run(300), 1e-8);
  expect_eventful(duel);
}

// x⁺ = x + u heads for 10, with two steps in the second block.
TEST(GeneratedFeatures, PlanWithinLimitsThatVaryAlongTheHorizon) {
  DFGM_NEED_TOOLS("gcc");
  const Design design{.model = {.A = {{1}}, .B = {{1}}, .C = {{1}}, .sample_time = 1},
                      .horizon = {.steps = 3, .blocks = {1, 2}},
                      .limits = {.input = {{{-5}}, {{5}}}, .output = {.max = {{20}}}}};
  GeneratedController controller({design, {}}, {});
  EXPECT_TRUE(controller.prediction().inputs.empty());
  ASSERT_TRUE(controller.set_limits_by_step(mpc::input_group, {}, {{3}, {2}, {1}}));
  ASSERT_TRUE(controller.set_limits_by_step(mpc::output_group, {}, {{2}, {20}, {20}}));
  const auto refuses = [&](int group, const Matrix& min, const Matrix& max) {
    return !controller.set_limits_by_step(group, min, max);
  };
  EXPECT_TRUE(refuses(mpc::input_group, {}, {{0}, {0}}));
  EXPECT_TRUE(refuses(mpc::input_group, {}, {{0}, {0}, {std::nan("")}}));
  EXPECT_TRUE(refuses(mpc::input_group, {{0}, {0}, {2}}, {{0}, {1}, {3}}));
  EXPECT_TRUE(refuses(mpc::rate_group, {}, {{1}, {1}, {1}}));
  EXPECT_NEAR(controller.step(Vector{0}, Vector{10})[0], 2, 1e-12);
  const Prediction plan = controller.prediction();
  EXPECT_LT(distance(std::span(plan.inputs.data(), 3), Vector{2, 1, 1}), 1e-12);
  EXPECT_LT(distance(std::span(plan.outputs.data(), 3), Vector{2, 3, 4}), 1e-12);
}

TEST(GeneratedFeatures, LargeUnitsAreJudgedAfterTheScale) {
  DFGM_NEED_TOOLS("gcc");
  const Design design = density_design(1e19);
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    GeneratedController controller({design, {}}, {.precision = precision});
    Vector x{0};
    EXPECT_NEAR(controller.step(x, Vector{9e19})[0], 2e20, 1e16);
    for (int k = 0; k < 30; ++k) move_on(design.model, x, controller.step(x, Vector{1.5e20}));
    EXPECT_NEAR(x[0], 1.1e20, 1e16);
    EXPECT_EQ(controller.last().status, Status::solved);
    EXPECT_FALSE(controller.set_limits(mpc::input_group, {0}, {2e30}));
    EXPECT_TRUE(controller.set_limits(mpc::input_group, {-1e30}, {1e20}));
    EXPECT_NEAR(controller.step(x, Vector{1.5e20})[0], 1e20, 1e16);
  }
}

TEST(GeneratedFeatures, ComeThroughInDrawnDesigns) {
  DFGM_NEED_TOOLS("gcc");
  for (int seed = 0; seed <= sweep_size(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draws draws(seed);
    const std::array choices{Settings{.iterations = 30, .warm_start = false}, Settings{},
                             Settings{.iterations = 30}, Settings{.precision = Precision::f32}};
    const bool narrow = seed % 4 == 3;
    Design design = drawn_design(draws);
    // The generator warns of hard limits on an unstable plant in float32.
    if (narrow && design.model.A(0, 0) > 0) design.limits.output.soft_linear[0] += 1;
    EXPECT_LT(Duel(design, choices.at(seed % 4), seed).run(200), narrow ? 1e-2 : 1e-6);
  }
}

}  // namespace
}  // namespace dfgm::testing
