#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "subjects.hpp"

namespace dfgm::design {
namespace {

using sim::philox;
using sim::Words;
using testing::blueprint_of;
using testing::cart_text;
using testing::example_spec;
using ::testing::HasSubstr;
using testing::loops_of;
using testing::spec_of;
using ::testing::ThrowsMessage;

/// Scales, operating points, a delay, feed-through, preview, and a plant unlike the model.
const std::string awkward_text = R"(
[model]
A = [[-1.0, 0.5], [0.0, -2.0]]
B = [[1.0, 0.0], [0.3, 2.0]]
C = [[1.0, 0.0], [0.0, 3.0]]
D = [[0.0, 0.1], [0.0, 0.0]]
E = [[0.5], [0.0]]
sample_time = 0.1
continuous = true
input_delay = [0.15, 0.0]
state_operating_point = [1.0, -2.0]
inputs = { operating_point = [3.0, 1.0], scale = [2.0, 0.5] }
outputs = { operating_point = [10.0, 20.0], scale = [0.5, 4.0] }
disturbances = { operating_point = [7.0], scale = [3.0] }
[plant]
A = [[-1.2, 0.5], [0.1, -2.0]]
B = [[1.1, 0.0], [0.3, 2.0]]
C = [[1.0, 0.0], [0.0, 3.0]]
D = [[0.0, 0.1], [0.0, 0.0]]
E = [[0.6], [0.1]]
F = [[0.0], [0.2]]
continuous = true
input_delay = [0.25, 0.0]
state_operating_point = [1.1, -2.0]
inputs.operating_point = [3.1, 1.0]
outputs.operating_point = [10.0, 20.5]
disturbances.operating_point = [6.5]
[horizon]
steps = 6
preview = true
[weights]
output = [1.0, 2.0]
input = [0.1, 0.2]
rate = [0.3, 0.4]
[limits]
input = { min = [1.0, 0.0], max = [5.0, 2.0] }
output = { min = [9.0, -inf], max = [10.6, inf], soft_quadratic = 1.0 }
combinations = [{ input = [1.0, 1.0], output = [0.0, 1.0], max = 25.0, soft_quadratic = 0.01 }]
[simulation]
steps = 25
initial_state = [1.3, -2.2]
initial_input = [3.5, 0.8]
reference = [[10.0, 20.0], [10.2, 21.0], [11.0, 22.0]]
disturbance = [7.0, 8.0, 6.0]
input_disturbance = [[0.0, 0.0], [0.1, -0.1]]
output_disturbance = [[0.0, 0.0], [0.0, 0.0], [0.05, 0.3]]
[campaign]
)";

sim::Trace replayed(const Specification& spec, std::size_t run) {
  mpc::Core controller(spec.design, {});
  return replay(Draws(spec, 1), run, controller);
}

TEST(Random, PhiloxGivesItsPublishedAnswers) {
  EXPECT_EQ(philox({}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Random, NoiseHasTheMomentsOfAGaussian) {
  constexpr std::size_t count = 20'000;
  std::array<double, 5> moments{};
  for (std::size_t k = 0; k < count; ++k) {
    const double value = RandomGenerator{3, 5}.normal(Stream::process_noise, k, 2);
    for (const int power : {1, 2, 4}) moments[power] += std::pow(value, power) / count;
  }
  EXPECT_NEAR(moments[1], 0, 0.03);
  EXPECT_NEAR(moments[2], 1, 0.04);
  EXPECT_NEAR(moments[4], 3, 0.3);
}

TEST(Loops, WithNothingDrawnARunIsTheSimulation) {
  for (const char* estimator : {"", "[estimator]"}) {
    const Specification spec = spec_of(awkward_text + estimator);
    mpc::Core controller(spec.design, {});
    const auto plant = sim::make_plant(controller.design(), spec.scenario);
    const sim::Trace expected = sim::simulate(controller, *plant, spec.scenario);
    const sim::Trace trace = replayed(spec, 4);
    for (std::size_t i = 0; i < 2 * spec.scenario.steps; ++i) {
      EXPECT_NEAR(trace.y.data()[i], expected.y.data()[i], 1e-9) << estimator << i;
      EXPECT_NEAR(trace.u.data()[i], expected.u.data()[i], 1e-9) << estimator << i;
    }
  }
}

TEST(Loops, ASummaryIsWhatItsReplayShows) {
  const Specification spec = spec_of(awkward_text + R"(reference = [0.5, 1.0]
    disturbance = 1.0
    input_gain = 0.2
    input_lag = 0.1
    measurement_noise = 0.01)");
  const sim::Trace trace = replayed(spec, 2);
  RunSummary expected{.steps = 25};
  Vector before{3.5, 0.8};
  const auto square = [](double value) { return value * value; };
  for (std::size_t k = 0; k < 25; ++k) {
    const auto y = trace.y.row(k);
    const auto u = trace.u.row(k);
    expected.tracking += square((y[0] - trace.reference(k, 0)) / 0.5) +
                         2 * square((y[1] - trace.reference(k, 1)) / 4);
    expected.effort += 0.1 * square((u[0] - 3) / 2) + 0.2 * square((u[1] - 1) / 0.5) +
                       0.3 * square((u[0] - before[0]) / 2) +
                       0.4 * square((u[1] - before[1]) / 0.5);
    // The first limit's half span is 0.8; the second is 1 from its operating point.
    const double violation =
        std::max({0.0, (y[0] - 10.6) / 0.8, (9 - y[0]) / 0.8, u[0] + u[1] + y[1] - 25});
    expected.violation = std::max(expected.violation, violation);
    expected.mean_violation += violation;
    expected.violating_steps += violation > 1e-3 ? 1 : 0;
    expected.binding_steps += trace.active_rows[k].empty() ? 0 : 1;
    before.assign(u.begin(), u.end());
  }
  const RunSummary summary = loops_of(spec, 3)[2];
  EXPECT_NEAR(summary.tracking, expected.tracking / 25, 1e-9);
  EXPECT_NEAR(summary.effort, expected.effort / 25, 1e-9);
  EXPECT_NEAR(summary.violation, expected.violation, 1e-9);
  EXPECT_NEAR(summary.mean_violation, expected.mean_violation / 25, 1e-9);
  EXPECT_GT(summary.violating_steps, 0);
  EXPECT_EQ(summary.violating_steps, expected.violating_steps);
  EXPECT_EQ(summary.binding_steps, expected.binding_steps);
}

TEST(Loops, GainsAndLagsActOnThePlant) {
  const Draws draws(spec_of(cart_text + "campaign = { input_gain = 0.3, output_gain = 0.2, "
                                        "input_lag = 0.5, initial_state = [0.0, 1.0] }"),
                    1);
  sim::LinearPlant plant = draws.plant();
  draws.start(plant, 7, {});
  plant.advance(Vector{1});
  const Draw& draw = plant.draw();
  EXPECT_THAT(draw.lag[0], ::testing::AllOf(::testing::Gt(0), ::testing::Lt(std::exp(-0.2))));
  const double force = draw.input_gain[0] * (1 - draw.lag[0]);
  EXPECT_NEAR(plant.outputs()[0],
              draw.output_gain[0] * (0.1 * draw.initial_state[1] + 0.005 * force), 1e-15);
  Vector gains;
  for (std::size_t run = 0; run < 300; ++run) gains.push_back(draws.draw(run).input_gain[0]);
  EXPECT_NEAR(std::ranges::min(gains), 0.71, 0.01);
  EXPECT_NEAR(std::ranges::max(gains), 1.29, 0.01);
}

TEST(Loops, ARunDependsOnlyOnTheSeedAndItsNumber) {
  const Specification spec = example_spec("afti16");
  const auto blueprint = blueprint_of(spec);
  const Draws draws(spec, 9);
  for (const Settings& settings : {Settings{}, Settings{.iterations = 20}}) {
    Envelopes together(draws.testbed());
    Envelopes apart(draws.testbed());
    const auto all = run_loops(
        draws, blueprint, {.settings = settings, .count = 9, .threads = 3, .envelopes = &together});
    for (std::size_t run = all.size(); run-- > 0;) {
      EXPECT_THAT(run_loops(draws, blueprint,
                            {.settings = settings, .first = run, .count = 1, .envelopes = &apart}),
                  ::testing::ElementsAre(all[run]));
    }
    EXPECT_TRUE(together == apart);
    EXPECT_NE(all[0], all[1]);
    EXPECT_NE(all[0], run_loops(Draws(spec, 10), blueprint, {settings, 0, 1}).front());
  }
}

TEST(Loops, LimitsBindAtTimesWithOrWithoutAScenario) {
  for (const char* name : {"afti16", "first_controller", "quadrotor"}) {
    Specification spec = example_spec(name);
    spec.scenario.steps = 60;
    for (const sim::Scenario& scenario : {sim::Scenario(spec.scenario), sim::Scenario{}}) {
      spec.scenario = scenario;
      std::size_t binding = 0;
      std::size_t steps = 0;
      for (const RunSummary& run : loops_of(spec, 4)) {
        EXPECT_FALSE(run.diverged) << name;
        binding += run.binding_steps;
        steps += run.steps;
      }
      EXPECT_GT(binding, 0) << name;
      EXPECT_LT(binding, steps) << name;
    }
  }
}

TEST(Loops, ARunawayEndsItsRunAndLargeSignalsDoNot) {
  const std::string unstable =
      "model = { A = 1.5, B = 1.0, C = 1.0, sample_time = 1.0 }\n"
      "horizon.steps = 3\nweights.input = 0.01\n"
      "simulation = { steps = 100, initial_state = 1e7 }\n";
  EXPECT_FALSE(loops_of(spec_of(unstable), 1).front().diverged);
  const RunSummary run =
      loops_of(spec_of(unstable + "limits.input = { min = -1.0, max = 1.0 }"), 1).front();
  EXPECT_TRUE(run.diverged);
  EXPECT_LT(run.steps, 50);
  EXPECT_TRUE(std::isfinite(run.cost()));
}

TEST(Loops, AFarBoundDoesNotHideViolationsOfTheOther) {
  Specification spec = spec_of(cart_text +
                               "campaign = {}\n"
                               "simulation = { steps = 1, initial_state = [1.111, 0] }");
  spec.design.limits.output.min = {{-1e6}};
  EXPECT_NEAR(loops_of(spec, 1).front().violation, 0.1, 1e-12);
}

TEST(Loops, AYardstickChangesTheMeasureAndNotTheRun) {
  const Specification spec = example_spec("first_controller");
  const RunSummary own = loops_of(spec, 1).front();
  const Draws draws(spec, 1, Weights{.output = {{3.0}}, .input = {{0.05}}});
  const RunSummary other = run_loops(draws, blueprint_of(spec), {.count = 1}).front();
  EXPECT_NEAR(other.tracking, 3 * own.tracking, 1e-12);
  EXPECT_NEAR(other.effort, 5 * own.effort, 1e-12);
}

TEST(Loops, ACallbackCanStopTheWork) {
  const Specification spec = spec_of(cart_text);
  const LoopOptions options{
      .count = 100'000, .threads = 2, .progress = [](double) { throw Error("enough"); }};
  EXPECT_THAT([&] { run_loops(Draws(spec, 0), blueprint_of(spec), options); },
              ThrowsMessage<Error>(HasSubstr("enough")));
}

TEST(CampaignTable, IsWrittenAsItWasRead) {
  std::string text = awkward_text + "amplitude = 0.25\nchanges = 5\n";
  double size = 0;
  using sim::Variation;
  const std::vector<std::pair<std::string, Vector Variation::*>> lists{
      {"reference", &Variation::reference},
      {"disturbance", &Variation::disturbance},
      {"input_disturbance", &Variation::input_disturbance},
      {"output_disturbance", &Variation::output_disturbance},
      {"initial_state", &Variation::initial_state},
      {"measurement_noise", &Variation::measurement_noise},
      {"process_noise", &Variation::process_noise},
      {"input_gain", &Variation::input_gain},
      {"output_gain", &Variation::output_gain},
      {"input_lag", &Variation::input_lag}};
  for (const auto& list : lists) text += list.first + " = " + std::to_string(size += 0.01) + "\n";
  const Specification spec = spec_of(text);
  size = 0;
  for (const auto& list : lists) {
    EXPECT_NEAR((spec.variation.value().*list.second).at(0), size += 0.01, 1e-12) << list.first;
  }
  const testing::ScratchFolder folder;
  for (const Specification& saved : {spec, spec_of(awkward_text), spec_of(cart_text)}) {
    io::save_controller_file(folder.path() / "again.toml", saved);
    EXPECT_EQ(io::read_for_loops(folder.path() / "again.toml").variation, saved.variation);
  }
}

TEST(CampaignTable, FaultsAreNamedWithTheirLine) {
  for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
           {"campaign.input_gain = 10", "loop.toml:11: campaign.input_gain is 10, but must be"},
           {"campaign.reference = [1, 2]", "campaign.reference has 2 entries"},
           {"campaign.input_lag = -1", "must be 0 or more"},
           {"campaign.changes = 0", "campaign.changes is 0"},
           {"campaign.disturbance = 1", "needs a model with E or F"},
           {"campaign.input_gains = 1", "input_gain"},
           {"plant.A = 1", "needs a [simulation] table"}}) {
    EXPECT_THAT([&] { spec_of(cart_text + fault.first); },
                ThrowsMessage<Error>(HasSubstr(fault.second)));
  }
}

}  // namespace
}  // namespace dfgm::design
