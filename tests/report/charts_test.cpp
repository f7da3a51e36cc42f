#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <sstream>

#include "markup.hpp"
#include "report/axis.hpp"
#include "report/chart.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {
namespace {

using testing::occurrences;
using testing::outline;

std::string chart_of(const Vector& values, double min = -INFINITY, double max = INFINITY) {
  return line_chart({.lines = {{values}}, .min = min, .max = max}).markup;
}

TEST(Axis, EveryRangeGetsDistinctTicksWithinIt) {
  const double huge = std::numeric_limits<double>::max();
  const std::vector<Vector> signals{{},
                                    {0},
                                    {5},
                                    {-3, 7},
                                    {15e6, 15e6 + 0.1},
                                    {1e-30, 3e-30},
                                    {-huge, huge},
                                    {huge},
                                    {5e-324},
                                    {1, 1 + 1e-15},
                                    {0.1, 0.3},
                                    {999'990, 1'000'020}};
  for (const Vector& values : signals) {
    Range range;
    for (const double value : values) range.include(value);
    range = padded(range);
    const std::vector<Tick> ticks = round_ticks(range, 6);
    ASSERT_GE(ticks.size(), 2U) << range.low;
    EXPECT_GE(ticks.front().value, range.low - 1e-6 * range.span());
    EXPECT_LE(ticks.back().value, range.high + 1e-6 * range.span());
    for (std::size_t k = 1; k < ticks.size(); ++k) EXPECT_NE(ticks[k].label, ticks[k - 1].label);
  }
}

TEST(LineChart, OnePeakInAMillionStepsShowsInASmallChart) {
  Vector values(1'000'000);
  values[654'321] = 1;
  const std::string markup = chart_of(values);
  EXPECT_NE(outline(markup, "c0").find(" 0 -198"), std::string::npos) << markup;
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<double>(k));
  EXPECT_LT(chart_of(values).size(), 8000U);
}

TEST(LineChart, OneStepIsALevelLine) {
  EXPECT_EQ(outline(chart_of({4}), "c0"), "M77 127l0 0 611 0");
}

TEST(LineChart, StairsHoldEachValue) {
  const std::string markup = line_chart({.stairs = true, .lines = {{{0, 0, 1}}}}).markup;
  EXPECT_EQ(outline(markup, "c0"), "M77 226l0 0 407 0 0 -198 204 0");
}

TEST(LineChart, WhatIsNotFiniteBreaksTheLineAndIsCounted) {
  const std::string markup = chart_of({1, 2, NAN, INFINITY, 1e308, -1e308});
  EXPECT_EQ(occurrences(outline(markup, "c0"), "M"), 2U);
  EXPECT_EQ(occurrences(markup, "not finite in 2 of 6 steps"), 1U);
  EXPECT_EQ(occurrences(markup, "nan") + occurrences(markup, "inf"), 0U);
  EXPECT_EQ(outline(chart_of({NAN}), "c0"), "");
}

TEST(LineChart, AFarLimitIsNamedAndDoesNotFlattenTheSignal) {
  const std::string markup = chart_of({0, 1}, -1000);
  EXPECT_EQ(outline(markup, "c0"), outline(chart_of({0, 1}), "c0"));
  EXPECT_EQ(outline(markup, "limit"), "");
  EXPECT_EQ(occurrences(markup, "limit off the scale: −1000<"), 1U);
  EXPECT_NE(outline(chart_of({0, 1}, -INFINITY, 1.5), "limit"), "");
}

TEST(LineChart, SaysHowFarALimitIsPassed) {
  EXPECT_EQ(occurrences(chart_of({0, 1.25}, 0, 1), "past its limit by up to 0.25<"), 1U);
  EXPECT_EQ(occurrences(chart_of({0, 1 + 1e-9}, 0, 1), "past its limit"), 0U);
}

TEST(Timeline, OneStepInAMillionShows) {
  Track track{"rare", std::vector<Mark>(1'000'000)};
  track.marks[500'000] = Mark::alarm;
  const std::string markup = timeline("", {track}, 0.1).markup;
  EXPECT_EQ(outline(markup, "solid alarm"), "M200 0h1v1h-1z");
  EXPECT_EQ(occurrences(markup, "<td>1</td><td>0.0001 %</td><td>500000</td>"), 1U);
}

TEST(Exceedance, AnOutlierGetsAPoint) {
  Vector times(99'998, 2.0);
  times.insert(times.end(), {0.0, 5e4});
  const Series series = exceedance(times, times.size(), "", "c0");
  EXPECT_EQ((Vector{series.x[0], series.y[0], series.x[1]}), (Vector{5e4, 1e-3, 2}));
}

TEST(Chart, CanBeToScale) {
  const Series square{.x = {0, 1}, .y = {0, 1}};
  const Series tall{.x = {0, 1}, .y = {0, 9}};
  const std::string line =
      outline(draw({.to_scale = true, .series = {square, tall}, .height = 900}).markup, "c0");
  std::istringstream diagonal(line.substr(line.find("l0 0") + 4));
  int across = 0;
  int down = 0;
  diagonal >> across >> down;
  EXPECT_GT(across, 50);
  EXPECT_NEAR(across, -down, 1);
}

TEST(Numbers, SpreadAndShares) {
  const Spread spread = spread_of(Vector{9, 1, 2});
  EXPECT_EQ((Vector{spread.least, spread.median, spread.mean, spread.p99, spread.most}),
            (Vector{1, 2, 4, 9, 9}));
  EXPECT_EQ(percent(9999, 10'000), "99.99 %");
  EXPECT_EQ(format_time(999.7), "1.00 ms");
}

TEST(LineChart, ABandSetsTheRangeAndCountsAgainstALimit) {
  const std::string markup =
      line_chart({.lines = {{{0, 0}}}, .least = {-1, -40}, .most = {1, 3}, .max = 2}).markup;
  EXPECT_TRUE(outline(markup, "tint faint").ends_with('z'));
  EXPECT_EQ(occurrences(markup, ">−40<"), 1);
  EXPECT_EQ(occurrences(markup, "past its limit by up to 1<"), 1);
}

TEST(Chart, ALogarithmicAxisHasDecadesAndCountsWhatItCannotShow) {
  const Series series{"<a>", "c0", {1, 10, 100, 1000, 1e4}, {1e-7, 1e-5, 0, NAN, 1e-3}};
  const std::string markup =
      draw({.x_label = "K & more", .log_x = true, .log_y = true, .series = {series}}).markup;
  for (const char* part :
       {">1000<", ">1e−5<", ">0.001<", "off the scale: 2", "&lt;a&gt;", "K &amp; more"}) {
    EXPECT_EQ(occurrences(markup, part), 1) << part;
  }
  EXPECT_EQ(occurrences(outline(markup, "c0"), "M"), 2);
}

TEST(Chart, AnyValuesGiveAChart) {
  for (const Vector& values : {Vector{}, {0}, {3, 3}, {2, 2.001}, {1e-308, 1e308}, {1.7e308}}) {
    for (const bool log : {false, true}) {
      const Content chart =
          draw({.log_x = log, .log_y = log, .series = {{.x = values, .y = values}}});
      EXPECT_EQ(occurrences(chart.markup, "nan") + occurrences(chart.markup, "inf"), 0);
    }
  }
}

}  // namespace
}  // namespace dfgm::report
