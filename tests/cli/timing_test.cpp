#include "report/numbers.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace dfgm::report {
namespace {

TEST(TimeStatistics, P99IsTheNearestRank) {
  std::vector<double> times(200);
  std::iota(times.rbegin(), times.rend(), 1);
  const Spread statistics = spread_of(times);
  EXPECT_EQ(statistics.mean, 100.5);
  EXPECT_EQ(statistics.p99, 198);
  EXPECT_EQ(statistics.most, 200);
  EXPECT_EQ(spread_of(std::vector{3.0, 7.0, 5.0}).p99, 7);
}

TEST(TimeStatistics, ArePrintedWithThreeDigits) {
  EXPECT_EQ(format_time(68.24), "68.2 us");
  EXPECT_EQ(format_time(999.7), "1.00 ms");
  EXPECT_EQ(format_time(123.4e6), "123 s");
}

}  // namespace
}  // namespace dfgm::report
