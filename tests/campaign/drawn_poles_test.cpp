#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "design/verdict/drawn_poles.hpp"
#include "mpc/core.hpp"
#include "subjects.hpp"

namespace dfgm::design {
namespace {

/// Two inputs and outputs, with a light resonance, feed-through, a delay and an estimator, in mixed
/// units.
Specification drawn_spec(std::uint32_t number) {
  std::size_t used = 0;
  const auto any = [&] {
    return 2 * RandomGenerator{11, number}.uniform(Stream::level, 0, used++) - 1;
  };
  const double speed = 3 + 2 * any();
  const double unit = std::pow(1e4, any());
  Matrix A{{-0.05, speed, 0, 0}, {-speed, -0.05, 0, 0}, {0, 0, 0.2, 0}, {0, 0, 0, -2}};
  Matrix B(4, 2);
  Matrix C(2, 4);
  for (std::size_t i = 0; i < 8; ++i) {
    B(i / 2, i % 2) = any() / (i % 2 == 0 ? unit : 1);
    C(i / 4, i % 4) = any();
  }
  const Model model{.A = A,
                    .B = B,
                    .C = C,
                    .D = {{0, 0.05 * (number % 2)}, {0, 0}},
                    .sample_time = 0.1,
                    .continuous = true,
                    .input_delay = {0.1 * (number % 3), 0},
                    .inputs = {.scale = {unit, 1}}};
  return {.design = {.model = model,
                     .horizon = {.steps = 12},
                     .weights = {.input = {{0.01, 0.01}},
                                 .rate = {{0.1, 0.1}},
                                 .terminal = Terminal::lqr},
                     .estimator = Estimator{}},
          .scenario = {.steps = 1500},
          .variation = sim::Variation{.initial_state = Vector(4, 1),
                                      .input_gain = {0.6, 0.3},
                                      .output_gain = {0.4, 0},
                                      .input_lag = {0, 0.3}}};
}

TEST(DrawnPoles, NyquistAgreesWithTheEigenvaluesOfEachDraw) {
  constexpr std::size_t runs = 40;
  constexpr std::uint32_t subjects = 8;
  std::size_t unstable = 0;
  for (std::uint32_t number = 0; number < subjects; ++number) {
    const Specification spec = drawn_spec(number);
    const Draws draws(spec, 3);
    const DrawnPoles poles(*testing::blueprint_of(spec), draws.testbed());
    const std::vector<std::uint8_t> grows = growing_runs(draws, poles, runs);
    for (std::size_t run = 0; run < runs; ++run) {
      EXPECT_EQ(grows[run] != 0, poles.growing(draws.draw(run)).has_value())
          << number << " " << run;
      unstable += grows[run];
    }
  }
  EXPECT_GT(unstable, subjects * runs / 10);
  EXPECT_LT(unstable, subjects * runs * 9 / 10);
}

TEST(DrawnPoles, APoleGivesTheGrowthOfItsRun) {
  const Specification spec = drawn_spec(1);
  const Draws draws(spec, 3);
  mpc::Core controller(spec.design, {});
  const DrawnPoles poles(controller.blueprint(), draws.testbed());
  std::size_t compared = 0;
  for (std::size_t run = 0; run < 16; ++run) {
    const std::optional<Pole> pole = poles.growing(draws.draw(run));
    if (pole && std::abs(*pole) > 1.02) continue;  // it would overflow
    const Matrix y = replay(draws, run, controller).y;
    const auto peak = [&](std::size_t from) {
      return *std::max_element(y.row(from).data(), y.row(from + 100).data());
    };
    if (!pole) {
      EXPECT_LT(peak(1300), peak(100)) << run;
      continue;
    }
    EXPECT_NEAR(std::pow(peak(1300) / peak(700), 1.0 / 600), std::abs(*pole), 1e-3) << run;
    ++compared;
  }
  EXPECT_GT(compared, 0U);
}

}  // namespace
}  // namespace dfgm::design
