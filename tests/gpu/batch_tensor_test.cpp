// The tensor kernel computes with float16, whose range and precision must never show.
#include <gmock/gmock.h>

#include <cmath>

#include "gpu/batch_trial.hpp"
#include "gpu/fixtures.hpp"
#include "support/planted.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu {
namespace {

// A hard row for each variable, and nothing between them. Row i has units in proportion to spreadⁱ.
std::shared_ptr<const qp::Plan> box_plan(double spread) {
  Problem problem{.P = Matrix::identity(3), .A = Matrix::identity(3)};
  for (std::size_t j = 0; j < 3; ++j)
    problem.P(j, j) = std::pow(spread, 2 * static_cast<double>(j));
  return qp::make_plan(problem);
}

TEST(BatchChoice, LeavesRowsOfUnlikeUnitsToFloat32) {
  const Device hopper{.gpu = true, .local_memory = 232448, .work_group_limit = 1024};
  const auto first = [&](double spread, Precision precision, int architecture) {
    return batch_layouts(*box_plan(spread), precision, hopper, architecture).front().name;
  };
  EXPECT_EQ(first(100, Precision::f32, 90), "tensor-warpgroup");
  EXPECT_EQ(first(100, Precision::f32, 89), "tensor");
  EXPECT_EQ(first(1000, Precision::f32, 90), "on-chip");
  EXPECT_EQ(first(100, Precision::f32, 75), "on-chip");
  EXPECT_EQ(first(100, Precision::f64, 90), "on-chip");
}

class TensorKernel : public ::testing::Test {
 protected:
  void SetUp() override {
    runtime_ = trial::test_runtime();
    if (runtime_->architecture() < 80) GTEST_SKIP() << "the device has no tensor kernel";
  }

  // Both rows bound x₁ + x₂, so they can contradict each other. The third bounds x₃ alone.
  std::shared_ptr<const qp::Plan> plan_ =
      qp::make_plan({.P = Matrix::identity(3), .A = {{1, 1, 0}, {1, 1, 0}, {0, 0, 1}}});

  std::vector<trial::End> run(const std::vector<trial::Start>& starts, int iterations) {
    const BatchLayout layout =
        batch_layouts(*plan_, Precision::f32, runtime_->device(), runtime_->architecture()).front();
    EXPECT_THAT(layout.name, ::testing::StartsWith("tensor"));
    return trial::run(*runtime_, *plan_, layout, starts, {.iterations = iterations});
  }

  [[nodiscard]] Vector exact(const trial::Start& start, int iterations) const {
    return trial::model(*plan_, start, {.iterations = iterations}).lambda;
  }

  static trial::Start start_with(const Vector& lo, const Vector& lambda = Vector(3)) {
    return {.x0 = Vector(3), .lo = lo, .hi = lo, .lambda = lambda};
  }

  std::shared_ptr<Runtime> runtime_;
};

// The restart's sum is one of squares, so float32 gives it half the range. It cannot act on three
// steps.
TEST_F(TensorKernel, ScalesExactlyWithTheBounds) {
  for (const auto& [small, large, iterations] :
       {std::tuple{0x1p-90, 0x1p100, 3}, std::tuple{0x1p-40, 0x1p50, 7}}) {
    std::vector<trial::Start> starts;
    for (const double unit : {1.0, small, large}) {
      starts.push_back(start_with({0.3 * unit, 0.3 * unit, -0.7 * unit}));
    }
    const std::vector<trial::End> ends = run(starts, iterations);
    EXPECT_LT(fixtures::relative_error(ends[0].lambda, exact(starts[0], iterations)), 1e-6);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_EQ(ends[1].lambda[i], ends[0].lambda[i] * small);
      EXPECT_EQ(ends[2].lambda[i], ends[0].lambda[i] * large);
    }
  }
}

TEST_F(TensorKernel, FollowsMultipliersThatGrowFarPastTheBounds) {
  const trial::Start infeasible = start_with({1, -1, 0});
  const Vector lambda = run({infeasible}, 1000)[0].lambda;
  EXPECT_GT(testing::max_abs(lambda), 1e5);
  EXPECT_LT(fixtures::relative_error(lambda, exact(infeasible, 1000)), 1e-3);
}

TEST_F(TensorKernel, RecoversFromAHugeWarmStart) {
  const trial::Start start = start_with({0.3, 0.3, -0.7}, {0, 0, 1e12});
  EXPECT_LT(fixtures::relative_error(run({start}, 96)[0].lambda, exact(start, 96)), 1e-5);
}

TEST_F(TensorKernel, KeepsASmallMultiplierBesideLargeOnes) {
  const trial::Start start = start_with({0.3, 0.3, -0.7e-5});
  EXPECT_NEAR(run({start}, 32)[0].lambda[2] / exact(start, 32)[2], 1, 1e-6);
}

// A short run of each, for compute-sanitizer. The shape with several warps is forced on a small
// size.
TEST(KernelRaces, BatchesOnTensorCores) {
  const auto runtime = trial::test_runtime();
  if (runtime->architecture() < 80) GTEST_SKIP() << "the device has no tensor kernel";
  const auto expect_right = [&](const qp::Plan& plan, const BatchLayout& layout) {
    SCOPED_TRACE(layout.name);
    const std::vector<trial::Start> starts = trial::starts(plan, 35);
    const qp::Budget budget{.iterations = 19, .stop_early = true, .tolerance = 3e-3};
    const auto ends = trial::run(*runtime, plan, layout, starts, budget, 1);
    trial::expect_as_modelled(plan, starts, ends, budget, 3e-5);
  };
  const auto wide = trial::plan_of(43, 21, 12);
  expect_right(*wide, tensor_layout(*wide, {2, 2, 1}));
  const auto plan = trial::plan_of(7, 21);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const BatchLayout& layout :
         batch_layouts(*plan, precision, runtime->device(), runtime->architecture())) {
      if (layout.name.find("tensor") != std::string::npos) expect_right(*plan, layout);
    }
  }
}

}  // namespace
}  // namespace dfgm::gpu
