// Both forms of the kernel `spread`, against the reference back end.
#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <thread>

#include "device/cuda/cuda.hpp"
#include "device/device_backend.hpp"
#include "device/large/forms.hpp"
#include "dfgm/error.hpp"
#include "dfgm/solver.hpp"
#include "gpu/fixtures.hpp"
#include "qp/gradient/reference.hpp"
#include "qp/instance.hpp"
#include "solver/backends.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu::large {
namespace {

using fixtures::relative_error;

// A sample with hard, one-sided and soft rows. A declared equality makes G narrower than R.
class Trial {
 public:
  Trial(std::size_t n, std::size_t m) : plan_(qp::make_plan(problem(n, m))), instance_(*plan_) {
    instance_.load(instance_.expand(fixtures::random_theta(1)));
  }

  [[nodiscard]] const qp::Plan& plan() const { return *plan_; }

  qp::Progress run(qp::BackendInterface& backend, const qp::Budget& budget, Vector& lambda) const {
    lambda.resize(plan_->m);
    return backend.iterate(instance_.sample(), budget, lambda);
  }

  // Cold, then warm with a test that passes on the way, and the first again for the same bits.
  void expect_reference_iterates(qp::BackendInterface& backend, Precision precision,
                                 int iterations = 37) const {
    SCOPED_TRACE(::testing::Message() << plan_->n << " x " << plan_->m);
    const Vector cold = expect_same(backend, precision, {.iterations = iterations}, {});
    expect_same(backend, precision,
                {.iterations = 3 * iterations, .stop_early = true, .tolerance = 3e-3}, cold);
    Vector again;
    run(backend, {.iterations = iterations}, again);
    EXPECT_EQ(again, cold);
  }

  Vector expect_same(qp::BackendInterface& backend, Precision precision, const qp::Budget& budget,
                     Vector lambda) const {
    Vector expected = lambda;
    const int iterations =
        run(*reference::make_backend(*plan_, Precision::f64), budget, expected).iterations;
    const qp::Progress progress = run(backend, budget, lambda);
    EXPECT_TRUE(progress.device_ok);
    EXPECT_EQ(progress.iterations, iterations);
    EXPECT_LT(relative_error(lambda, expected), precision == Precision::f32 ? 1e-3 : 1e-10);
    return lambda;
  }

 private:
  static Problem problem(std::size_t n, std::size_t m) {
    Problem problem = fixtures::parametric_problem(n, m);
    if (n > 2 && m > 2) {
      problem.parameters->l.offset[0] = problem.parameters->u.offset[0] = 0;
      problem.equalities = {0};
    }
    return problem;
  }

  std::shared_ptr<const qp::Plan> plan_;
  qp::Instance instance_;
};

std::shared_ptr<Runtime> runtime_under_test() {
  Settings settings = fixtures::device_settings(Kernel::spread, Precision::f32);
  return solver::open_device(settings);
}

auto phases_for(const Trial& trial, Precision precision, bool gram) {
  return make_phases(*runtime_under_test(), trial.plan(), precision, gram, false);
}

TEST(SpreadPhases, FollowTheReferenceAtOddSizes) {
  for (const auto& [n, m] : {std::pair{1, 1}, {9, 7}, {17, 65}, {67, 33}, {45, 301}}) {
    const Trial trial(n, m);
    for (const bool gram : {false, true}) {
      for (const Precision precision : {Precision::f32, Precision::f64}) {
        trial.expect_reference_iterates(*phases_for(trial, precision, gram), precision);
      }
    }
  }
}

// With tests the runs grow, so that the one that passes has launches behind it.
TEST(SpreadPhases, StopInTheMiddleOfARun) {
  const Trial trial(17, 65);
  const auto backend = phases_for(trial, Precision::f64, false);
  for (const double tolerance : {1e-5, 1e-6, 1e-7, 1e-8}) {
    trial.expect_same(*backend, Precision::f64, {9999, true, tolerance}, {});
  }
  trial.expect_same(*backend, Precision::f64, {1030}, {});
}

TEST(KernelRaces, Spread) {
  const Trial trial(19, 21);
  for (const bool gram : {false, true}) {
    const auto backend = phases_for(trial, Precision::f32, gram);
    trial.expect_same(*backend, Precision::f32, {.iterations = 18, .stop_early = true}, {});
  }
}

const Device hopper{.backend = Backend::cuda, .compute_units = 132, .local_memory = 232'448};

Layout layout_on(const Device& device, std::size_t n, std::size_t m, Precision precision) {
  return choose_layout({.n = n, .m = m, .free = n}, precision, device).value();
}

TEST(SpreadLayout, KeepsOnTheChipWhatFitsAndLeavesRoom) {
  const Layout middle = layout_on(hopper, 500, 1500, Precision::f32);
  EXPECT_TRUE(middle.gram);
  EXPECT_EQ(middle.layers_in_registers, middle.layers);
  EXPECT_FALSE(layout_on(hopper, 250, 3200, Precision::f32).gram);
  const Layout largest = layout_on(hopper, 2000, 6000, Precision::f32);
  EXPECT_FALSE(largest.gram);
  EXPECT_TRUE(largest.is_on_chip());
  EXPECT_LE(largest.blocks, 128U);
  EXPECT_FALSE(layout_on(hopper, 2000, 6000, Precision::f64).is_on_chip());
  EXPECT_FALSE(choose_layout({.n = 9000, .m = 9001, .free = 9000}, Precision::f32, hopper));
}

TEST(SpreadLayout, CoversEverySizeWithinTheDevice) {
  for (const Device& device : {hopper, Device{.compute_units = 20, .local_memory = 65'536}}) {
    for (std::size_t m = 1; m < 3000; m += 1 + m / 7) {
      const Layout layout =
          layout_on(device, m / 3 + 1, m, m % 2 == 0 ? Precision::f32 : Precision::f64);
      EXPECT_GE(layout.blocks * layout.rows(), m);
      EXPECT_GE(layout.padded_columns(), layout.gram ? layout.blocks * layout.rows() : m / 3 + 1);
      EXPECT_LT(layout.blocks, device.compute_units);
      EXPECT_LT(layout.grid().shared_bytes, device.local_memory);
    }
  }
}

class OneLaunch : public ::testing::Test {
 protected:
  void SetUp() override {
    if (cuda::devices().empty()) GTEST_SKIP() << cuda::why_no_device();
    runtime_ = solver::open_device(settings_);
  }

  Layout layout_for(const Trial& trial, Precision precision, bool gram, std::size_t blocks) {
    return lay_out(shape_of(trial.plan()), precision, gram, blocks, runtime_->device().local_memory)
        .value();
  }

  std::unique_ptr<qp::BackendInterface> make(const Trial& trial, const Layout& layout) {
    return make_one_launch(*runtime_, trial.plan(), layout, false);
  }

  Settings settings_{.backend = Backend::cuda,
                     .precision = Precision::f32,
                     .iterations = 43,
                     .warm_start = false,
                     .kernel = Kernel::spread};
  std::shared_ptr<Runtime> runtime_;
};

// The owner's lanes have two rows each, and a run takes several launches.
TEST_F(OneLaunch, FollowsTheReferenceWithLayersInEveryPlace) {
  const Trial trial(35, 101);
  for (const auto& [gram, precision] : {std::pair{true, Precision::f32}, {false, Precision::f64}}) {
    Layout layout = layout_for(trial, precision, gram, 3);
    layout.layers_in_registers = 2;
    layout.layers_in_shared = 3;
    layout.launch_iterations = qp::test_interval;
    trial.expect_reference_iterates(*make(trial, layout), precision);
  }
}

// The workers wait for columns that no block owns.
TEST_F(OneLaunch, ReportsAWaitThatTimesOut) {
  const Trial trial(5, 7);
  Layout layout = layout_for(trial, Precision::f32, true, 2);
  layout.columns = layout.padded_columns();
  layout.patience = 100;
  Vector lambda(7, 0.5);
  EXPECT_FALSE(trial.run(*make(trial, layout), {.iterations = 1'000'000}, lambda).device_ok);
  EXPECT_EQ(lambda, Vector(7, 0.5));
}

TEST_F(OneLaunch, CarriesNanAndRecovers) {
  const Trial trial(11, 29);
  const auto backend = make(
      trial, choose_layout(shape_of(trial.plan()), Precision::f32, runtime_->device()).value());
  Vector lambda(29, std::numeric_limits<double>::quiet_NaN());
  const qp::Progress progress = trial.run(*backend, {40, true, 1e-2}, lambda);
  EXPECT_TRUE(progress.device_ok);
  EXPECT_EQ(progress.iterations, 40);
  EXPECT_TRUE(std::isnan(lambda.back()));
  trial.expect_reference_iterates(*backend, Precision::f32);
}

TEST_F(OneLaunch, RefusesToStayResident) {
  settings_.resident = true;
  EXPECT_THAT([&] { Solver(fixtures::parametric_problem(3, 5), settings_); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("cannot stay")));
}

class OneLaunchOnAGpu : public OneLaunch {
 protected:
  void SetUp() override {
    if (!testing::on_real_gpu()) GTEST_SKIP() << "DFGM_TEST_DEVICE names no real GPU";
    OneLaunch::SetUp();
  }

  // Two solvers that each fill the device, beside so many resident ones that never go idle.
  void expect_steady_answers(int residents) {
    const Problem problem = fixtures::parametric_problem(199, 2001);
    const Vector theta = fixtures::random_theta(1);
    const Vector expected = Solver(problem, settings_).solve(theta).x;
    std::atomic<int> running = 0;
    std::vector<std::jthread> neighbours(static_cast<std::size_t>(residents));
    for (std::jthread& neighbour : neighbours) {
      neighbour = std::jthread([&](const std::stop_token& stop) {
        Solver solver(fixtures::parametric_problem(11, 29),
                      {.precision = Precision::f32, .iterations = 43, .resident = true});
        ++running;
        while (!stop.stop_requested()) ASSERT_EQ(solver.solve(theta).iterations, 43);
      });
    }
    while (running < residents) std::this_thread::yield();
    const auto solve_often = [&] {
      Solver solver(problem, settings_);
      for (int sample = 0; sample < 20; ++sample) ASSERT_EQ(solver.solve(theta).x, expected);
    };
    const std::jthread other(solve_often);
    solve_often();
  }
};

TEST_F(OneLaunchOnAGpu, FollowsTheReferenceAtOddSizes) {
  for (const auto& [n, m] : {std::pair{1, 1}, {257, 131}, {301, 1031}, {21, 4501}}) {
    const Trial trial(n, m);
    for (const bool gram : {false, true}) {
      for (const Precision precision : {Precision::f32, Precision::f64}) {
        const Layout layout = layout_for(trial, precision, gram, runtime_->device().compute_units);
        trial.expect_reference_iterates(*make(trial, layout), precision);
      }
    }
  }
}

// The second is too tall for one launch.
TEST_F(OneLaunchOnAGpu, SolvesTallProblems) {
  const Vector theta = fixtures::random_theta(1);
  for (const std::size_t m : {17'001, 29'001}) {
    const Problem problem = fixtures::parametric_problem(21, m);
    Solver host(problem, {.backend = Backend::cpu, .iterations = 43});
    EXPECT_LT(relative_error(Solver(problem, settings_).solve(theta).x, host.solve(theta).x), 1e-3);
  }
}

TEST_F(OneLaunchOnAGpu, ServesTwoThreads) { expect_steady_answers(0); }
TEST_F(OneLaunchOnAGpu, RunsBesideAResidentKernel) { expect_steady_answers(1); }
TEST_F(OneLaunchOnAGpu, RunsBesideMoreResidentKernelsThanItLeavesRoomFor) {
  expect_steady_answers(7);
}

}  // namespace
}  // namespace dfgm::gpu::large
