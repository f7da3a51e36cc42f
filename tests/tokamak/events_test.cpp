#include "tokamak/machine.hpp"

#include "tokamak/common.hpp"

namespace dfgm::tokamak {
namespace {

TEST(Events, FollowTheMachineFile) {
  const Machine machine = read_machine({});
  const std::vector<Event> events = events_at(machine.events, machine.moments.back());
  ASSERT_EQ(events.size(), 4);
  EXPECT_NEAR(events[0].change(3).beta_p, -0.2 * 0.65 / std::exp(1), 1e-12);
  EXPECT_NEAR(events[0].change(30).li, -0.2 * 0.35, 1e-12);
  EXPECT_NEAR(events[1].change(3).li, -0.06 * 0.35 * std::exp(-3), 1e-12);
  EXPECT_NEAR(events[1].change(4).li, -0.06 * 0.35 * (std::exp(-4) + std::exp(-1)), 1e-12);
  EXPECT_NEAR(events[2].change(1.5).beta_p, -0.25, 1e-12);
  EXPECT_NEAR(events[2].change(20).beta_p, -0.5, 1e-12);
  EXPECT_EQ(events[3].displacement, 0.1);
}

TEST(Events, TheTransitionRisesFromLowPressure) {
  const Machine machine = read_machine({});
  const Event event = events_at(machine.events, machine.moments.front())[2];
  EXPECT_EQ(event.title, "L-H transition");
  EXPECT_NEAR(event.change(3).beta_p, 0.5, 1e-12);
}

}  // namespace
}  // namespace dfgm::tokamak
