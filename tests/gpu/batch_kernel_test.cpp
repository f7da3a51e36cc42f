// Every batch kernel that the device under test can run, against the float64 iteration.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "gpu/arrays_fixtures.hpp"
#include "gpu/batch_trial.hpp"
#include "gpu/fixtures.hpp"
#include "qp/gradient/reference.hpp"
#include "support/planted.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu {
namespace {

using trial::End;
using trial::Start;

struct BatchCase {
  std::size_t n, m;
  Precision precision = Precision::f32;
  std::size_t equalities = 0;
};

// Only a real GPU has the time to build a kernel for each of many sizes.
std::vector<BatchCase> batch_cases() {
  if (!testing::on_real_gpu()) return {{7, 21}, {10, 5, Precision::f64, 1}};
  return {{33, 99},
          {7, 21},
          {1, 1},
          {45, 19, Precision::f32, 12},
          {51, 149},
          {101, 299},
          {275, 61, Precision::f32, 30},
          {203, 601},
          {290, 905},
          {131, 1101},
          {33, 99, Precision::f64},
          {10, 5, Precision::f64, 1},
          {131, 517, Precision::f64}};
}

class BatchKernels : public ::testing::TestWithParam<BatchCase> {
 protected:
  // Calls `check` for each kernel, with `layout_` and `starts_` set.
  template <class Check>
  void for_each_kernel(const Check& check) {
    for (BatchLayout& layout : batch_layouts(*plan_, GetParam().precision, runtime_->device(),
                                             runtime_->architecture())) {
      layout_ = std::move(layout);
      const bool brief = runtime_->device().gpu && !testing::on_real_gpu();
      starts_ = trial::starts(*plan_, brief ? 11 : layout_.problems + 7);
      SCOPED_TRACE(layout_.name);
      check();
    }
  }

  std::vector<End> run(const std::vector<Start>& starts, const qp::Budget& budget,
                       std::size_t launch_operations = watchdog_operations) {
    return trial::run(*runtime_, *plan_, layout_, starts, budget, launch_operations);
  }

  std::shared_ptr<Runtime> runtime_ = trial::test_runtime();
  std::shared_ptr<const qp::Plan> plan_ =
      trial::plan_of(GetParam().n, GetParam().m, GetParam().equalities);
  double rounding_ = GetParam().precision == Precision::f32 ? 3e-5 : 1e-12;
  BatchLayout layout_;
  std::vector<Start> starts_;
};

constexpr qp::Budget until_close{.iterations = 51, .stop_early = true, .tolerance = 3e-3};

// Up to here no restart has had an effect.
TEST_P(BatchKernels, TakeTheReferencesFirstSteps) {
  const auto reference = reference::make_backend(*plan_, Precision::f64);
  for_each_kernel([&] {
    const std::vector<End> ends = run(starts_, {.iterations = 3});
    for (std::size_t p = 0; p < ends.size(); ++p) {
      Vector lambda = starts_[p].lambda;
      reference->iterate(starts_[p].sample(), {.iterations = 3}, lambda);
      EXPECT_EQ(ends[p].iterations, 3);
      EXPECT_LE(testing::distance(ends[p].lambda, lambda), rounding_) << p;
    }
  });
}

TEST_P(BatchKernels, FollowTheReferenceThroughItsRestarts) {
  const auto reference = reference::make_backend(*plan_, Precision::f64);
  const qp::Budget budget{.iterations = 27};
  for_each_kernel([&] {
    const std::vector<End> ends = run(starts_, budget);
    for (std::size_t p = 0; p < ends.size(); ++p) {
      Vector lambda = starts_[p].lambda;
      reference->iterate(starts_[p].sample(), budget, lambda);
      EXPECT_LE(testing::distance(ends[p].lambda, lambda),
                rounding_ * std::max(1.0, testing::max_abs(lambda)))
          << p;
    }
    EXPECT_TRUE(run(starts_, budget, 1) == ends) << "in short launches";
  });
}

TEST_P(BatchKernels, RestartAndStopEachProblemAsTheMethodSays) {
  for_each_kernel([&] {
    starts_.resize(11);  // the model is slow, and the next test covers the other places
    trial::expect_as_modelled(*plan_, starts_, run(starts_, until_close), until_close, rounding_);
  });
}

TEST_P(BatchKernels, GiveTheSameBitsWhateverThePlaceAndTheNeighbours) {
  for_each_kernel([&] {
    std::vector<End> expected = run(starts_, until_close);
    std::ranges::reverse(starts_);
    std::ranges::reverse(expected);
    const double nan = std::numeric_limits<double>::quiet_NaN();
    std::ranges::fill(starts_[1].lambda, nan);
    starts_[4].lambda[0] = std::numeric_limits<float>::max();
    starts_[8].x0[0] = starts_[8].lo[0] = nan;
    std::vector<End> ends = run(starts_, until_close);
    EXPECT_EQ(ends[8].iterations, until_close.iterations) << "NaN passes no test";
    for (const std::size_t spoilt : {1U, 4U, 8U}) ends[spoilt] = expected[spoilt];
    EXPECT_TRUE(ends == expected);
  });
}

TEST_P(BatchKernels, GiveTheSameBitsInShortLaunches) {
  for_each_kernel([&] { EXPECT_TRUE(run(starts_, until_close, 1) == run(starts_, until_close)); });
}

// The stopping test looks at the largest entry of x, so beside a large one the check refuses stops.
TEST_P(BatchKernels, GoOnAfterARefusedStopAsTheHostDoes) {
  Problem problem = fixtures::parametric_problem(GetParam().n, GetParam().m);
  for (std::size_t i = 0; i < GetParam().m; ++i) problem.A(i, 0) = 0;
  const double tolerance = GetParam().precision == Precision::f32 ? 1e-3 : 1e-8;
  problem.parameters->q.offset[0] = 0.1 / tolerance;
  if (GetParam().n > 1) problem.P(0, 1) = problem.P(1, 0) = 0;
  plan_ = qp::make_plan(problem);
  if (!plan_->has_iteration()) GTEST_SKIP() << "no variable is left for the rows";
  const Settings settings{
      .precision = GetParam().precision, .iterations = 75, .tolerance = tolerance};
  const fixtures::Samples samples = fixtures::parametric_samples(10);
  const std::vector<Result> expected = fixtures::results_on_host(problem, settings, samples);
  const int most = std::ranges::max(expected, {}, &Result::iterations).iterations;
  EXPECT_TRUE(most > qp::test_interval || plan_->m < plan_->n) << "no stop was refused";
  for_each_kernel([&] {
    for (const std::size_t operations : {watchdog_operations, std::size_t{1}}) {
      const ArraySolver solver = fixtures::solver_with(
          *plan_, settings, load_batch_kernel(*runtime_, *plan_, layout_, operations));
      const std::vector<Result> found = fixtures::results_on_device(solver, *plan_, samples);
      for (std::size_t k = 0; k < found.size(); ++k) {
        EXPECT_EQ(found[k].iterations, expected[k].iterations) << k;
        EXPECT_LE(fixtures::relative_error(found[k].y, expected[k].y), 30 * rounding_) << k;
      }
    }
  });
}

TEST_P(BatchKernels, EndLongBeforeAHugeBudget) {
  const qp::Budget endless{
      .iterations = std::numeric_limits<int>::max(), .stop_early = true, .tolerance = 0};
  for_each_kernel([&] {
    for (Start& start : starts_) start.floor = 1e30;
    for (const End& end : run(starts_, endless, 1)) EXPECT_EQ(end.iterations, qp::test_interval);
  });
}

std::string batch_case_name(const ::testing::TestParamInfo<BatchCase>& info) {
  return std::to_string(info.param.n) + "x" + std::to_string(info.param.m) + "_" +
         std::string(to_string(info.param.precision));
}

INSTANTIATE_TEST_SUITE_P(Sizes, BatchKernels, ::testing::ValuesIn(batch_cases()), batch_case_name);

TEST(BatchSlots, RunAtOnceAndKeepNothingOfTheLastPiece) {
  const auto runtime = trial::test_runtime();
  const auto plan = trial::plan_of(7, 21);
  const auto kernel = make_batch_kernel(*runtime, *plan, Precision::f32);
  const auto slot = [&] { return BatchSlot(*runtime, *kernel, *plan, Precision::f32, 5); };
  std::array slots{slot(), slot(), slot()};
  const std::vector<Start> starts = trial::starts(*plan, 3 * slots.size());
  const Vector spoilt(plan->m, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t index = 0; index < 5; ++index) {
    slots[0].put(index, starts[0].sample(), 0, spoilt);
  }
  slots[0].start(5, until_close);
  ASSERT_TRUE(slots[0].wait());

  for (std::size_t p = 0; p < starts.size(); ++p) {
    slots[p / 3].put(p % 3, starts[p].sample(), starts[p].floor, starts[p].lambda);
    if (p % 3 == 2) slots[p / 3].start(3, until_close);
  }
  std::vector<End> ends(starts.size(), {Vector(plan->m)});
  for (std::size_t p = 0; p < starts.size(); ++p) {
    ASSERT_TRUE(p % 3 != 0 || slots[p / 3].wait());
    ends[p].iterations = slots[p / 3].get(p % 3, ends[p].lambda);
  }
  trial::expect_as_modelled(*plan, starts, ends, until_close, 3e-5);

  slots[1].start(3, {.iterations = 0});
  ASSERT_TRUE(slots[1].wait());
  End unmoved{Vector(plan->m)};
  EXPECT_EQ(slots[1].get(0, unmoved.lambda), 0);
  EXPECT_EQ(unmoved.lambda, ends[3].lambda);
}

TEST(BatchSlots, TakeTheLargestSize) {
  if (!testing::on_real_gpu()) GTEST_SKIP() << "only a real GPU has the time";
  const auto plan = trial::plan_of(1999, 6001);
  const std::vector<Start> starts = trial::starts(*plan, 2);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const auto kernel = make_batch_kernel(*trial::test_runtime(), *plan, precision);
    BatchSlot slot(*trial::test_runtime(), *kernel, *plan, precision, 2);
    std::vector<End> ends(2, {Vector(plan->m)});
    for (std::size_t p = 0; p < 2; ++p) slot.put(p, starts[p].sample(), 0, starts[p].lambda);
    slot.start(2, {.iterations = 11});
    ASSERT_TRUE(slot.wait());
    for (std::size_t p = 0; p < 2; ++p) ends[p].iterations = slot.get(p, ends[p].lambda);
    trial::expect_as_modelled(*plan, starts, ends, {.iterations = 11}, 3e-5);
  }
}

TEST(BatchSlots, NoticeAKernelThatDidNotRun) {
  struct Idle final : BatchKernel {
    [[nodiscard]] std::size_t scratch_bytes(std::size_t) const noexcept override { return 1; }
    [[nodiscard]] std::size_t full_load() const noexcept override { return 1; }
    void enqueue(Queue& queue, const BatchArrays& arrays, std::size_t count,
                 const qp::Budget&) noexcept override {
      queue.clear(*arrays.iterations, count * sizeof(std::int32_t));
    }
  } idle;
  BatchSlot slot(*trial::test_runtime(), idle, *trial::plan_of(7, 21), Precision::f32, 2);
  slot.start(2, until_close);
  EXPECT_FALSE(slot.wait());
  EXPECT_THAT(slot.failure(), ::testing::HasSubstr("unfinished"));
}

// Small groups, since Oclgrind is slow. A CPU device has no use for these kernels.
TEST(KernelRaces, Batches) {
  const auto runtime = trial::test_runtime();
  if (!runtime->device().gpu) GTEST_SKIP() << "the device is no GPU";
  const auto plan = trial::plan_of(7, 21);
  const std::vector<Start> starts = trial::starts(*plan, 9);
  const qp::Budget budget{.iterations = 35, .stop_early = true, .tolerance = 3e-3};
  for (const BatchLayout& layout : {tiled_layout(*plan, Precision::f32, {2, 2, 2, 2, 4}),
                                    on_chip_layout(*plan, Precision::f32, {2, 4, true}),
                                    on_chip_layout(*plan, Precision::f32, {2, 10, false})}) {
    for (const std::size_t operations : {watchdog_operations, std::size_t{1}}) {
      SCOPED_TRACE(layout.name);
      trial::expect_as_modelled(*plan, starts,
                                trial::run(*runtime, *plan, layout, starts, budget, operations),
                                budget, 3e-5);
    }
  }
}

}  // namespace
}  // namespace dfgm::gpu
