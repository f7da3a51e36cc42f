// The way of a batch through devices, here imitated by the `cpu` back end.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "batch/fixtures.hpp"

namespace dfgm::testing {
namespace {

BatchResult on_host(const Problems& all, const Settings& settings,
                    const BatchOptions& options = {}) {
  return Solver(all.problem, settings).solve_batch(all.q, all.l, all.u, options);
}

TEST(BatchPipeline, PiecesThreadsAndDevicesChangeNoBit) {
  const Problems all = mixed_problems(203);
  const Matrix start = on_host(all, {.iterations = 5}).y;
  const std::vector<std::vector<Imitation>> choices{
      {{.slots = 1, .capacity = 1}}, {{.capacity = 1000}}, {{}, {.slots = 2, .capacity = 7}, {}}};
  for (const Settings& settings :
       {Settings{.iterations = 40}, Settings{.iterations = 0, .shortcut = false},
        Settings{.precision = Precision::f32, .iterations = 500, .tolerance = 1e-6}}) {
    for (const std::vector<Imitation>& devices : choices) {
      solver::Batch batch = batch_on(devices, all.problem, settings);
      EXPECT_TRUE(identical(batch.solve(all.input(), {.threads = 1}), on_host(all, settings)));
      const BatchOptions warm{.warm_start = start, .threads = 5};
      EXPECT_TRUE(identical(batch.solve(all.input(), warm), on_host(all, settings, warm)));
    }
  }
}

TEST(BatchPipeline, TheHostFinishesExactly) {
  const Problems all = mixed_problems(40);
  const BatchResult results = batch_on({{}}, all.problem, {}).solve(all.input(), {.threads = 3});
  const BatchResult expected = on_host(all, {});
  for (std::size_t k = 0; k < 40; k += 2) {
    EXPECT_TRUE(solved_at(result_at(results, k), result_at(expected, k).x, 1e-9));
    EXPECT_GE(results.iterations[k], Imitation().lead_in.iterations);
  }
}

TEST(BatchPipeline, OnlyWhatATrialLeavesGoesToTheDevice) {
  const Problems all = mixed_problems(80);
  const BatchResult expected = on_host(all, {});
  const int trial = expected.iterations[0] + 1;
  const Imitation device{.lead_in = {.iterations = 500, .trial_steps = trial}};
  const BatchResult results = batch_on({device}, all.problem, {}).solve(all.input(), {});
  std::size_t sent = 0;
  for (std::size_t k = 0; k < 80; k += 2) {
    EXPECT_TRUE(solved_at(result_at(results, k), result_at(expected, k).x, 1e-9));
    if (expected.iterations[k] < trial) {
      EXPECT_EQ(results.iterations[k], expected.iterations[k]);
    } else if (expected.iterations[k] > trial + 2) {
      EXPECT_GE(results.iterations[k], trial + 500);
      ++sent;
    }
  }
  EXPECT_GT(sent, 0);
}

TEST(BatchPipeline, AFailedPieceSpoilsOnlyItsProblemsThatIterate) {
  const Problems all = mixed_problems(80);
  const Settings settings{.iterations = 40};
  const BatchResult expected = on_host(all, settings);
  const Imitation device{.slots = 1, .fails = [](std::size_t piece) { return piece == 2; }};
  solver::Batch batch = batch_on({device}, all.problem, settings);
  BatchResult results = batch.solve(all.input(), {.threads = 2}, BatchResult(expected));
  for (std::size_t k = 0; k < 80; ++k) {
    const Result result = result_at(results, k);
    if (k / device.capacity != 2 || expected.iterations[k] == 0) {
      EXPECT_TRUE(identical(result, result_at(expected, k))) << k;
      continue;
    }
    EXPECT_EQ(result.status, Status::device_error) << k;
    EXPECT_THAT(result.x, ::testing::Each(::testing::IsNan()));
    EXPECT_THAT(result.y, ::testing::Each(::testing::IsNan()));
    EXPECT_THAT(result.objective, ::testing::IsNan());
  }
  EXPECT_TRUE(identical(batch.solve(all.input(), {}, std::move(results)), expected));
}

TEST(BatchPipeline, ALostDeviceLeavesTheRestToTheOthers) {
  const Problems all = copies_of(base_problem(), 300);
  const Imitation lost{.fails = [](std::size_t) { return true; }};
  for (const Settings& settings : {Settings{}, Settings{.iterations = 40}}) {
    const BatchResult results = batch_on({lost, {}}, all.problem, settings).solve(all.input(), {});
    EXPECT_EQ(std::ranges::count(results.status, Status::device_error), lost.capacity);
    EXPECT_EQ(std::ranges::count(results.status, Status::solved), 300 - lost.capacity);
    EXPECT_EQ(results.shares.at(0).problems, lost.capacity);
    EXPECT_EQ(results.shares.at(1).problems, 300 - lost.capacity);
    EXPECT_THAT(batch_on({lost, lost}, all.problem, settings).solve(all.input(), {}).status,
                ::testing::Each(Status::device_error));
  }
}

TEST(BatchPipeline, ACancelledBatchLeavesNothingRunning) {
  const Problems all = mixed_problems(200);
  std::atomic<bool> cancelled = false;
  const Imitation slow{.capacity = 2, .fails = [&](std::size_t) {
                         if (!cancelled) std::this_thread::sleep_for(std::chrono::milliseconds(40));
                         return false;
                       }};
  solver::Batch batch = batch_on({slow}, all.problem, {.iterations = 40});
  const auto cancel = [&](std::size_t done) {
    EXPECT_LT(done, 200);
    cancelled = true;
    throw std::range_error("cancelled");
  };
  EXPECT_THROW(batch.solve(all.input(), {.threads = 2, .progress = cancel}), std::range_error);
  EXPECT_TRUE(identical(batch.solve(all.input(), {}), on_host(all, {.iterations = 40})));
}

}  // namespace
}  // namespace dfgm::testing
