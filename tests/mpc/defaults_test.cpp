// What a design does when it says little: feed-through, conserved modes, noise levels and drift.
#include <algorithm>
#include <cmath>

#include "mpc/common.hpp"
#include "mpc/core.hpp"
#include "mpc/linalg.hpp"
#include "mpc/reweigher.hpp"
#include "qp/eigen.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::testing {
namespace {

sim::Trace closed_loop(const Design& design, const sim::Scenario& scenario) {
  mpc::Core controller(design, {});
  return sim::simulate(controller, *sim::make_plant(controller.design(), scenario), scenario);
}

double final_output(const sim::Trace& trace) { return trace.y(trace.y.rows() - 1, 0); }
double peak_of(const Matrix& series) { return view(series).cwiseAbs().maxCoeff(); }

/// (as + 1)/(s + 1)
Design lead_lag(double a) {
  return {.model = {.A = {{-1}},
                    .B = {{1}},
                    .C = {{1 - a}},
                    .D = {{a}},
                    .sample_time = 0.2,
                    .continuous = true},
          .horizon = {30}};
}

/// Σ (y − 1)² over the horizon, from rest.
double tracking_cost(const Model& model, const Matrix& inputs) {
  Vector x(model.A.rows());
  double cost = 0;
  for (std::size_t k = 0; k < inputs.rows(); ++k) {
    move_on(model, x, inputs.row(k));
    cost += std::pow(view(model.C).row(0).dot(view(x)) - 1, 2);
  }
  return cost;
}

/// With the default weights, inputs cost nothing. No change of one planned input may do better.
void expect_best_plan_for_free_inputs(const Model& model) {
  Controller controller({.model = model, .horizon = {30}, .limits = {.input = {{{-4}}, {{4}}}}});
  controller.step(Vector(model.A.rows()), Vector{1});
  ASSERT_EQ(controller.last().status, Status::solved);
  const Matrix plan = controller.prediction().inputs;
  const double best = tracking_cost(model, plan);
  for (std::size_t k = 0; k < plan.rows(); ++k) {
    for (const double change : {-0.1, -1e-4, 1e-4, 0.1}) {
      Matrix other = plan;
      other(k, 0) = std::clamp(plan(k, 0) + change, -4.0, 4.0);
      EXPECT_GE(tracking_cost(model, other), best - 1e-8) << "step " << k;
    }
  }
}

TEST(FreeInputs, MayMeetAZeroOutsideTheUnitCircle) {
  for (const double pole : {0.9, 1.0, 1.2}) {
    for (const double zero : {-3.7, 4.0, -1e3, 1e8}) {
      SCOPED_TRACE(std::to_string(pole) + ", " + std::to_string(zero));
      expect_best_plan_for_free_inputs(
          {.A = {{pole, 0}, {1, 0.5}}, .B = {{1}, {0}}, .C = {{-1 / zero, 1}}, .sample_time = 1});
    }
  }
}

// The optimum tracks exactly, by an input that grows four times in each step.
TEST(FreeInputs, WithoutLimitsExplodeAsTheOptimumDoesOrAreRefused) {
  Design design{
      .model = {.A = {{0.9, 0}, {1, 0.5}}, .B = {{1}, {0}}, .C = {{-0.3, 1.1}}, .sample_time = 1},
      .horizon = {12}};
  EXPECT_NEAR(Controller(design).step(Vector{0, 0}, Vector{1})[0], -1 / 0.3, 1e-6);
  design.horizon.steps = 60;
  EXPECT_THAT(design_refusal(design), ::testing::HasSubstr("input 1 free to grow without bound"));
}

// The faster input can undo all that the slower one does.
TEST(FreeInputs, ThatAreRedundantStayModest) {
  for (const std::size_t steps : {5, 6, 10, 20, 40}) {
    Controller controller({.model = {.A = {{-1 / 50.0, 0}, {0, -1 / 60.0}},
                                     .B = {{5.39 / 50, 0}, {0, 5.72 / 60}},
                                     .C = {{1, 1}},
                                     .sample_time = 1,
                                     .continuous = true,
                                     .input_delay = {4, 3}},
                           .horizon = {steps}});
    const auto move = controller.step(Vector{0, 0}, Vector{1});
    EXPECT_EQ(controller.last().status, Status::solved) << steps;
    EXPECT_NEAR(move[1], 1 / (5.72 * (1 - std::exp(-1 / 60.0))), 1e-6) << steps;
    EXPECT_LT(std::abs(move[0]), 20) << steps;
  }
}

// Three lags in a row, in states that mix them, so that CB and CAB are round-off.
TEST(FreeInputs, MayActAfterADeadTimeThatRoundingHides) {
  const Matrix A{{0.9, 0, 0}, {0.3, 0.7, 0}, {0, 0.4, 0.8}};
  for (const double entry : {0.1, 0.7, -1.3, 2.9}) {
    const Eigen::MatrixXd T = view(Matrix{{1, entry, 0.3}, {-0.7, 1.1, entry}, {0.2, -0.9, 1.7}});
    const Eigen::MatrixXd back = mpc::solve(T, mpc::identity(3));
    expect_best_plan_for_free_inputs({.A = to_matrix(T * view(A) * back),
                                      .B = to_matrix(T.col(0)),
                                      .C = to_matrix(back.row(2)),
                                      .sample_time = 1});
  }
}

TEST(FeedThrough, IsWeighedAtTheFirstStep) {
  Design plain{.model = {.A = {{0}}, .B = {{0}}, .C = {{0}}, .D = {{1}}, .sample_time = 1},
               .horizon = {5},
               .weights = {.input = {{1e-6}}}};
  Design lead = lead_lag(2);
  for (const Terminal terminal : {Terminal::automatic, Terminal::none}) {
    plain.weights.terminal = lead.weights.terminal = terminal;
    EXPECT_NEAR(Controller(plain).step(Vector{0}, Vector{1})[0], 1, 1e-5);
    const sim::Trace trace = closed_loop(lead, {.steps = 200, .reference = {{1}}});
    EXPECT_NEAR(trace.u(0, 0), 0.5, 1e-4);
    EXPECT_LT(peak_of(trace.y), 1.06);  // y moves on while the input is held
    EXPECT_NEAR(final_output(trace), 1, 1e-6);
  }
}

TEST(FeedThrough, SettlesAnInverseResponseOrIsRefused) {
  Design design = lead_lag(-2);
  design.weights.rate = {{0.1}};
  EXPECT_NEAR(final_output(closed_loop(design, {.steps = 300, .reference = {{1}}})), 1, 1e-6);
  design.weights.terminal = Terminal::none;
  EXPECT_NE(design_refusal(design).find("unstable, with a pole at z = 1.04"), std::string::npos)
      << design_refusal(design);
}

TEST(FeedThrough, RunsWhereTheWeightsLeaveAnInputFree) {
  Design design = lead_lag(-2);
  design.model.B = {{1, 2}};
  design.model.D = {{-2, -4}};
  design.weights.rate = {{0.1, 0.1}};
  EXPECT_NEAR(final_output(closed_loop(design, {.steps = 300, .reference = {{1}}})), 1, 1e-6);
  design.model.D = {{2, 4}};
  design.model.C = {{-1}};
  design.weights.rate = {};
  EXPECT_NEAR(final_output(closed_loop(design, {.steps = 200, .reference = {{1}}})), 1, 1e-5);
}

/// A mass of 12 kg, whose third state is gravity.
Design held_body() {
  return {.model = {.A = {{1, 0.03, -0.00045}, {0, 1, -0.03}, {0, 0, 1}},
                    .B = {{3.75e-5}, {0.0025}, {0}},
                    .C = {{1, 0, 0}},
                    .sample_time = 0.03},
          .horizon = {10},
          .weights = {.output = {{1000}}, .rate = {{1e-3}}, .terminal = Terminal::lqr}};
}

TEST(ConstantStates, HaveTheTerminalCostOfAnOffset) {
  Design design = held_body();
  design.weights.input = {{1e-3}};
  Design with_offset = design;
  with_offset.model = {.A = {{1, 0.03}, {0, 1}},
                       .B = {{3.75e-5}, {0.0025}},
                       .C = {{1, 0}},
                       .sample_time = 0.03,
                       .offset = {-0.00045 * 9.81, -0.03 * 9.81}};
  const double expected = Controller(with_offset).step(Vector{0.1, 0.2}, Vector{0.3})[0];
  for (const double round_off : {0.0, 1e-19}) {
    design.model.B(2, 0) = round_off;
    EXPECT_NEAR(Controller(design).step(Vector{0.1, 0.2, 9.81}, Vector{0.3})[0], expected, 1e-4);
  }
}

TEST(ConstantStates, AreHeldWithTheTerminalCostAndTheTarget) {
  Design design = held_body();
  design.weights.rate = {};
  design.weights.input = {{1e-3}};
  design.weights.target = Target::steady_state;
  const sim::Scenario fall{.steps = 600, .initial_state = {0.3, 0, 9.81}, .reference = {{0.3}}};
  EXPECT_NEAR(final_output(closed_loop(design, fall)), 0.3, 1e-9);
}

TEST(ConstantStates, AreLearnedByTheFilter) {
  Design design = held_body();
  for (const Estimator& noise : {Estimator{}, Estimator{.process_noise = {1e-4, 1e-3, 0}}}) {
    design.estimator = noise;
    const sim::Scenario fall{.steps = 900, .initial_state = {0.3, 0, 9.81}, .reference = {{0.3}}};
    EXPECT_NEAR(final_output(closed_loop(design, fall)), 0.3, 1e-6);
  }
}

TEST(ConservedModes, Run) {
  const Model flux{.A = {{-1, 1}, {0, 0}}, .B = {{1}, {0}}, .C = {{1, 0}, {0, 1}}};
  // The currents of a coil and of a plasma with no resistance, whose flux is 0.6·i₁ + i₂.
  const Model currents{.A = {{-1, 0}, {0.6, 0}}, .B = {{1}, {-0.6}}, .C = {{1, 0}, {0, 1}}};
  Model coil_alone = currents;
  coil_alone.C = {{1, 0}};
  Model with_round_off = flux;
  with_round_off.B(1, 0) = 1e-17;
  for (const Model& model : {flux, currents, coil_alone, with_round_off}) {
    Design design{.model = model, .horizon = {10}, .weights = {.rate = {{0.1}}}};
    design.model.sample_time = 0.1;
    design.model.continuous = true;
    design.estimator.emplace();
    // i = (1, 0.1) has the flux that the plant starts with, and x₂ stays as it is.
    const Matrix reference = model.C.rows() == 1 ? Matrix{{1}} : Matrix{{1, model.B(1, 0) + 0.7}};
    const sim::Trace trace =
        closed_loop(design, {.steps = 600, .initial_state = {0, 0.7}, .reference = reference});
    EXPECT_NEAR(final_output(trace), 1, 1e-6);
    EXPECT_LT(peak_of(trace.u), 10);
  }
}

TEST(UnstableModes, AreNotReachedOrSeenThroughRoundOff) {
  Design design = cart_design();
  design.model = {.A = {{0.5, 0}, {0, 1.2}}, .B = {{1}, {1e-17}}, .C = {{1, 1}}, .sample_time = 1};
  EXPECT_EQ(design_refusal(design),
            "model is not stabilisable: no input reaches its unstable mode at z = 1.2");
  std::swap(design.model.B(1, 0), design.model.C(0, 1));
  design.weights.terminal = Terminal::lqr;
  Vector x{0, 1};
  Controller controller(design);
  for (int k = 0; k < 200; ++k) move_on(design.model, x, controller.step(x, Vector{0}));
  EXPECT_NEAR(x[1], 0, 1e-9);
  design.estimator.emplace();
  EXPECT_EQ(design_refusal(design),
            "estimator is not detectable: the outputs do not show the mode at z = 1.2");
}

/// Volts in and metres out, with the units in the weights.
Design coil_and_gap() {
  return {.model = {.A = {{1}}, .B = {{1e-6}}, .C = {{1}}, .sample_time = 0.01},
          .horizon = {40},
          .weights = {.output = {{1e4}}, .rate = {{1e-6}}},
          .estimator = Estimator{}};
}

TEST(DefaultFilter, RejectsADisturbanceInAnyUnits) {
  Design scaled = coil_and_gap();
  scaled.model.inputs.scale = {1e3};
  scaled.model.outputs.scale = {0.01};
  scaled.weights = {.output = {{1}}, .rate = {{1}}};
  Design limited = coil_and_gap();
  limited.limits = {.input = {{{-1e9}}, {{1e9}}}, .output = {{{-10}}, {{10}}}};
  for (const Design& design : {coil_and_gap(), scaled, limited}) {
    const sim::Trace trace = closed_loop(design, {.steps = 1000, .input_disturbance = {{100}}});
    EXPECT_LT(peak_of(trace.y), 2e-3);
    EXPECT_NEAR(final_output(trace), 0, 1e-9);
  }
}

/// A chain of integrators at 1 kHz, whose loop responds in about a second: fifty horizons.
Design fast_sampled_chain(std::size_t order, double unit) {
  Design design{.model = {.A = Matrix(order, order),
                          .B = Matrix(order, 1),
                          .C = Matrix(1, order),
                          .sample_time = 1e-3,
                          .continuous = true},
                .horizon = {20},
                .weights = {.output = {{1 / (unit * unit)}}, .input = {{1}}},
                .estimator = Estimator{}};
  design.weights.terminal = Terminal::lqr;
  for (std::size_t i = 0; i + 1 < order; ++i) design.model.A(i, i + 1) = 1;
  design.model.B(order - 1, 0) = 1;
  design.model.C(0, 0) = unit;
  return design;
}

TEST(DefaultFilter, IsNoFasterThanItsLoopNeeds) {
  for (const std::size_t order : {2U, 4U}) {
    const auto input_noise = [order](double unit) {
      return peak_of(closed_loop(fast_sampled_chain(order, unit),
                                 {.steps = 1000, .measurement_noise = {1e-3 * unit}})
                         .u);
    };
    EXPECT_LT(input_noise(1), 0.2);
    EXPECT_NEAR(input_noise(1e-4), input_noise(1), 1e-6);
  }
}

// Release 23ae44e reduced this model without regard to the sizes of its outputs.
TEST(TypicalSizes, LeaveTheNetworkOfAReleaseItsOwnStates) {
  const Matrix released_basis{
      {3.157469e-4, 7.240336e-5}, {7.755127e-6, -8.751501e-4}, {7.612793e-6, 7.018887e-5}};
  Design design{.model = {.A = {{0.9, 0, 0}, {0, 0.6, 0}, {0, 0, 0.3}},
                          .B = {{1, 0}, {0, 1}, {0.1, -0.1}},
                          .C = {{1e7, 2e6, 0}, {0, 1, 1}},
                          .sample_time = 1},
                .reduce_to = 2,
                .horizon = {1},
                .weights = {.output = {{1e-14, 1}}, .rate = {{0.5, 0.5}}}};
  design.learned_start.layers = {{Vector(6), Matrix::identity(6)}};
  const mpc::Blueprint blueprint = mpc::make_blueprint(design);
  const mpc::MatrixXd gain = view(mpc::start_of(blueprint).layers.front().gain).topLeftCorner(2, 2);
  const mpc::MatrixXd seen =
      mpc::times(gain, mpc::times(view(blueprint.observer.from_model), view(released_basis)));
  EXPECT_LT((seen - mpc::identity(2)).norm(), 0.05);
}

TEST(DefaultFilter, FollowsNewWeightsInATuning) {
  Design design = fast_sampled_chain(2, 1);
  const mpc::Reweigher reweigher(design);
  design.weights.input = {{1e-4}};
  EXPECT_EQ(reweigher.blueprint(design).observer.filter_gain,
            mpc::make_blueprint(design).observer.filter_gain);
}

TEST(DefaultFilter, SeesPastADeadTimeThatOutlastsTheHorizon) {
  const auto first_move = [](double unit) {
    Design design{.model = {.A = Matrix(15, 15), .B = Matrix(15, 1), .C = Matrix(1, 15)},
                  .horizon = {3},
                  .weights = {.output = {{1 / (unit * unit)}}, .terminal = Terminal::lqr},
                  .estimator = Estimator{}};
    design.weights.rate = {{1}};
    Model& model = design.model;
    model.sample_time = model.A(0, 0) = model.B(14, 0) = 1;
    for (std::size_t i = 0; i < 14; ++i) model.A(i, i + 1) = 1;
    model.C(0, 0) = unit;
    return Controller(design).step(Vector{unit}, Vector{0})[0];
  };
  EXPECT_LT(first_move(1), -0.1);
  EXPECT_NEAR(first_move(1e-6), first_move(1), 1e-8);
}

TEST(DefaultFilter, SizesInputsByTheirLimits) {
  Design design = coil_and_gap();
  design.model.B = {{1e-6, 1e-6}};
  design.weights.rate = {{1e-6, 1e-6}};
  design.limits.input = {{{-100, -300}}, {{100, 300}}};
  Design stated = design;
  stated.estimator = {.input_noise = {1, 3}};
  const auto gain = [](const Design& d) {
    return mpc::make_blueprint(d).observer.filter_gain(1, 0);
  };
  EXPECT_NEAR(gain(design), gain(stated), 1e-9 * gain(stated));
  stated.estimator = {.input_noise = {1, 1}};
  EXPECT_GT(gain(stated), 1.5 * gain(design));
}

TEST(DefaultFilter, FollowsTheLevelsThatAreGiven) {
  Design pendulum{.model = {.A = {{0, 1}, {20, 0}},
                            .B = {{0}, {2}},
                            .C = {{1, 0}},
                            .sample_time = 0.01,
                            .continuous = true},
                  .horizon = {50},
                  .weights = {.output = {{100}}, .rate = {{0.1}}, .terminal = Terminal::lqr},
                  .estimator = Estimator{}};
  const auto force_noise = [&](const Estimator& noise) {
    pendulum.estimator = noise;
    return view(closed_loop(pendulum, {.steps = 500, .measurement_noise = {1e-4}}).u).norm();
  };
  const double usual = force_noise({});
  EXPECT_NEAR(force_noise({.measurement_noise = {1e-4}}), usual, 1e-6 * usual);
  EXPECT_NEAR(force_noise({.output_disturbance = {50}}), usual, 1e-6 * usual);
  const double small = force_noise({.process_noise = {0, 1e-6}});
  EXPECT_NEAR(force_noise({.process_noise = {0, 1e3}}), small, 1e-6 * small);
  pendulum.model.inputs.scale = {5};
  pendulum.model.outputs.scale = {0.2};
  const double scaled = force_noise({});
  EXPECT_NEAR(force_noise({.measurement_noise = {1e-4}}), scaled, 1e-6 * scaled);
}

TEST(Reduction, ResumesAnEstimateThatWasStoredWithoutItsMap) {
  Design design{.model = {.A = {{0.9, 0, 0}, {0, 0.6, 0}, {0, 0, 0.1}},
                          .B = {{1}, {1}, {0.1}},
                          .C = {{100, -50, 1}},
                          .sample_time = 1},
                .reduce_to = 2,
                .horizon = {5},
                .estimator = Estimator{
                    .measurement_noise = {1}, .output_disturbance = {1}, .input_noise = {0.1}}};
  mpc::Core loaded(design, {});
  design.model.inputs.scale = design.model.outputs.scale = {1};
  mpc::Core stored(design, {});
  for (const double y : {0, 40, 70}) stored.step(Vector{y}, Vector{100}, {});
  mpc::Memory memory = stored.memory();
  memory.to_model = {};
  loaded.resume(memory);
  EXPECT_NEAR(loaded.step(Vector{90}, Vector{100}, {})[0],
              stored.step(Vector{90}, Vector{100}, {})[0], 1e-9);
}

TEST(Offset, IsTheDriftOfTheOperatingPoint) {
  // ẋ = −x + u + 3 around x = 10, u = 2: one step with u = 2 gives 10 + 3(1 − 1/e).
  Design design{.model = {.A = {{-1}},
                          .B = {{1}},
                          .C = {{1}},
                          .sample_time = 1,
                          .continuous = true,
                          .input_delay = {1},
                          .inputs = {.operating_point = {2}},
                          .state_operating_point = {10},
                          .offset = {3}},
                .horizon = {5},
                .weights = {.input = {{1}}, .target = Target::steady_state},
                .limits = {.output = {.max = {{12}}}}};
  for (const bool estimates : {false, true}) {
    if (estimates) design.estimator.emplace();
    const sim::Trace trace = closed_loop(design, {.steps = 60, .reference = {{11.5}}});
    EXPECT_NEAR(trace.y(1, 0), 10 + 3 * (1 - std::exp(-1.0)), 1e-12);
    EXPECT_NEAR(final_output(trace), 11.5, 1e-9);
    EXPECT_NEAR(trace.u(59, 0), 2 + 1.5 - 3, 1e-9);
    EXPECT_NEAR(peak_of(closed_loop(design, {.steps = 60, .reference = {{20}}}).y), 12, 1e-6);
  }
}

TEST(Offset, LetsAnotherOperatingPointTakeOverWithoutABump) {
  Design design = scalar_design(5, 0.5, 1);
  design.weights.rate = {{1}};
  design.estimator.emplace();
  Design moved = design;  // the same plant around x = 4, where x⁺ − x = −2
  moved.model.state_operating_point = {4};
  moved.model.offset = {-2};
  Controller first(design);
  Controller second(moved);
  for (const double y : {0.3, 0.9, 1.2}) first.step(Vector{y}, Vector{2});
  second.take_over(first);
  for (const double y : {1.6, 1.8}) {
    EXPECT_NEAR(second.step(Vector{y}, Vector{2})[0], first.step(Vector{y}, Vector{2})[0], 1e-9);
  }
}

}  // namespace
}  // namespace dfgm::testing
