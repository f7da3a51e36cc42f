// A kernel that stays on the device must answer as one that is launched, and harm nobody.
#include <gmock/gmock.h>

#include <chrono>
#include <csignal>
#include <limits>
#include <thread>

#include "device/cuda/cuda.hpp"
#include "dfgm/error.hpp"
#include "dfgm/solver.hpp"
#include "gpu/fixtures.hpp"
#include "solver/engine.hpp"

namespace dfgm::gpu {
namespace {

class Resident : public ::testing::Test {
 protected:
  void SetUp() override {
    if (cuda::devices().empty()) GTEST_SKIP() << cuda::why_no_device();
  }

  static Settings settings(bool resident) {
    return {.backend = Backend::cuda,
            .precision = Precision::f32,
            .iterations = 43,
            .shortcut = false,
            .resident = resident};
  }

  // Both entries, warm, so the multipliers must last too.
  void expect_same_answers(unsigned seed) {
    const Vector theta = fixtures::random_theta(seed);
    for (const bool parametric : {true, true, false}) {
      const Result& result = parametric ? resident().respond(theta) : resident().solve(theta);
      ASSERT_EQ(result.iterations, 43);
      EXPECT_EQ(result.x, (parametric ? launched().respond(theta) : launched().solve(theta)).x);
    }
  }

  solver::Engine& resident() {
    return resident_ ? *resident_ : resident_.emplace(plan_, settings(true));
  }
  solver::Engine& launched() {
    return launched_ ? *launched_ : launched_.emplace(plan_, settings(false));
  }

  std::shared_ptr<const qp::Plan> plan_ = qp::make_plan(fixtures::parametric_problem(11, 29));
  std::optional<solver::Engine> resident_, launched_;
};

using ResidentDeathTest = Resident;

TEST_F(Resident, AnswersAsALaunchDoes) {
  for (unsigned seed = 0; seed < 4; ++seed) expect_same_answers(seed);
}

TEST_F(Resident, FollowsNewOffsets) {
  for (const double bound : {0.1, 0.3, 0.2}) {
    const Vector l(29, -std::numeric_limits<double>::infinity());
    resident().set_offsets(l, Vector(29, bound));
    launched().set_offsets(l, Vector(29, bound));
    expect_same_answers(1);
  }
}

TEST_F(Resident, ComesBackAfterItsOwnerStalls) {
  expect_same_answers(1);
  std::this_thread::sleep_for(std::chrono::milliseconds(1200));
  expect_same_answers(2);
}

TEST_F(Resident, OutlastsItsLease) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1700);
  for (unsigned seed = 0; std::chrono::steady_clock::now() < end; ++seed) {
    expect_same_answers(seed);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

// Making and ending a solver waits for an idle device, which a resident kernel must allow.
TEST_F(Resident, LetsOtherSolversComeAndGo) {
  const Vector theta = fixtures::random_theta(1);
  const Vector expected = launched().respond(theta).x;
  const std::jthread loop([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      resident().reset();
      ASSERT_EQ(resident().respond(theta).x, expected);
    }
  });
  for (const bool stays : {false, true, false, true}) {
    EXPECT_EQ(solver::Engine(plan_, settings(stays)).respond(theta).x, expected);
  }
}

// More than the driver has hardware queues.
TEST_F(Resident, SharesTheDeviceWithItsLike) {
  const Vector theta = fixtures::random_theta(1);
  const Vector expected = launched().respond(theta).x;
  std::vector<std::unique_ptr<solver::Engine>> engines(12);
  for (auto& engine : engines) engine = std::make_unique<solver::Engine>(plan_, settings(true));
  for (int round = 0; round < 3; ++round) {
    for (const auto& engine : engines) {
      engine->reset();
      EXPECT_EQ(engine->respond(theta).x, expected);
    }
  }
}

TEST_F(ResidentDeathTest, LeavesTheDeviceUsableWhenItsOwnerDies) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((expect_same_answers(1), std::raise(SIGKILL)), ::testing::KilledBySignal(SIGKILL),
              "");
  expect_same_answers(1);
}

TEST(ResidentSetting, IsForCudaAlone) {
  const auto set_up = [] {
    Solver({.P = Matrix::identity(2)}, {.backend = Backend::cpu, .resident = true});
  };
  EXPECT_THAT(set_up,
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("only the cuda back end")));
}

}  // namespace
}  // namespace dfgm::gpu
