// The sharing of a batch among devices, in simulated time.
#include "solver/batch/scheduler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace dfgm::solver {
namespace {

/// The batch's time over the least possible. Each device has three slots, and a piece costs it 20
/// µs beyond its problems.
double time_over_least(std::size_t count, const Vector& rates,
                       std::vector<Throughput>& throughputs) {
  struct Piece {
    std::size_t device, size;
    double seconds;
  };
  Scheduler scheduler(count, throughputs);
  std::multimap<double, Piece> ends;
  Vector busy_until(rates.size());
  std::vector<int> slots(rates.size(), 3);
  double now = 0;
  std::size_t next = 0;
  while (true) {
    for (std::size_t turn = 0; turn < 3 * rates.size(); ++turn) {
      const std::size_t device = turn % rates.size();
      const Range piece = slots[device] > 0 ? scheduler.assign(device, 4096) : Range{};
      if (piece.size() == 0) continue;
      EXPECT_EQ(std::exchange(next, piece.end), piece.first);
      const double seconds = 20e-6 + static_cast<double>(piece.size()) / rates[device];
      busy_until[device] = std::max(busy_until[device], now) + seconds;
      ends.insert({busy_until[device], {device, piece.size(), seconds}});
      --slots[device];
    }
    if (ends.empty()) break;
    const auto ended = ends.extract(ends.begin());
    now = ended.key();
    scheduler.note_done(ended.mapped().device, ended.mapped().size, ended.mapped().seconds);
    ++slots[ended.mapped().device];
  }
  EXPECT_EQ(next, count);
  return now * std::reduce(rates.begin(), rates.end()) / static_cast<double>(count);
}

TEST(BatchScheduler, DevicesOfAnySpeedsEndTogether) {
  for (const Vector& rates : {Vector{1e5}, Vector{1e5, 1e5}, Vector{1e5, 3e5}, Vector{1e3, 1e6},
                              Vector{1e6, 1e4, 2e5, 5e5}}) {
    std::vector<Throughput> throughputs(rates.size());
    for (int batch = 0; batch < 3; ++batch) {
      EXPECT_LT(time_over_least(65'536, rates, throughputs), 1.05)
          << ::testing::PrintToString(rates);
    }
  }
}

TEST(BatchScheduler, AssignsEveryProblemOfASmallBatchOnce) {
  std::vector<Throughput> throughputs(3);
  for (std::size_t count = 0; count < 100; ++count)
    time_over_least(count, {1e3, 1e6, 1e6}, throughputs);
}

TEST(BatchScheduler, ADeviceThatOnceWasSlowIsMeasuredAgain) {
  std::vector<Throughput> throughputs(2);
  time_over_least(20'000, {1, 1e5}, throughputs);
  EXPECT_NEAR(time_over_least(20'000, {1e5, 1e5}, throughputs), 2, 0.05);
  for (int batch = 0; batch < 6; ++batch) time_over_least(20'000, {1e5, 1e5}, throughputs);
  EXPECT_LT(time_over_least(20'000, {1e5, 1e5}, throughputs), 1.05);
}

}  // namespace
}  // namespace dfgm::solver
