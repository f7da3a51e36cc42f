#include <fmt/core.h>

#include <algorithm>

#include "report/axis.hpp"
#include "report/chart.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {
namespace {

/// Longer signals are drawn as the extremes of this many stretches.
constexpr std::size_t most_stretches = 320;
/// A limit is drawn if it lies within this many spans of the signal.
constexpr double limit_reach = 2;

/// The finite extremes of each stretch, in the order in which they occur.
Series thinned(const Line& line, double sample_time, bool stairs) {
  const std::size_t steps = line.values.size();
  const std::size_t count = std::min(steps, most_stretches);
  Series series{line.name, line.style};
  for (std::size_t s = 0; s < count; ++s) {
    const std::size_t first = s * steps / count;
    const std::size_t end = (s + 1) * steps / count;
    const double* least = &line.values[first];
    const double* most = least;
    for (const double& value : std::span(least, end - first)) {
      if (!std::isfinite(value)) continue;
      if (!std::isfinite(*least) || value < *least) least = &value;
      if (!std::isfinite(*most) || value > *most) most = &value;
    }
    series.add(static_cast<double>(first) * sample_time, *std::min(least, most));
    series.add(series.x.back(), *std::max(least, most));
    if (stairs || count == 1) series.add(static_cast<double>(end) * sample_time, series.y.back());
  }
  return series;
}

/// Along the top, and back along the bottom.
Series band_of(const LineChart& chart) {
  const Series top = thinned({chart.most}, chart.sample_time, chart.stairs);
  const Series bottom = thinned({chart.least}, chart.sample_time, chart.stairs);
  Series band{.style = "tint faint"};
  for (std::size_t i = 0; i < top.x.size(); ++i) {
    if (std::isfinite(top.y[i])) band.add(top.x[i], top.y[i]);
  }
  for (std::size_t i = bottom.x.size(); i-- > 0;) {
    if (std::isfinite(bottom.y[i])) band.add(bottom.x[i], bottom.y[i]);
  }
  return band;
}

}  // namespace

Content line_chart(const LineChart& chart) {
  Chart drawn{
      .title = chart.title, .unit = chart.unit, .series = {band_of(chart)}, .height = chart.height};
  std::size_t steps = 1;
  std::ptrdiff_t missing = 0;
  for (const Line& line : chart.lines) {
    drawn.series.push_back(thinned(line, chart.sample_time, chart.stairs));
    steps = std::max(steps, line.values.size());
    missing = std::max(missing, std::ranges::count_if(line.values, [](double value) {
                         return !std::isfinite(value);
                       }));
  }
  drawn.duration = static_cast<double>(steps) * chart.sample_time;
  Range range;
  for (const Series& series : drawn.series) {
    for (const double value : series.y) range.include(value);
  }
  const double excess = std::max(chart.min - range.low, range.high - chart.max);
  drawn.series.push_back(thinned({chart.reference, "", "reference"}, chart.sample_time, true));
  for (const double value : chart.reference) range.include(value);
  range = padded(range);
  for (const double limit : {chart.min, chart.max}) {
    if (std::max(range.low - limit, limit - range.high) <= limit_reach * range.span()) {
      drawn.y_rules.push_back(limit);
    } else if (std::isfinite(limit)) {
      drawn.remark +=
          (drawn.remark.empty() ? "limit off the scale: " : ", ") + format_number(limit);
    }
  }
  // Less may be a solver's error.
  if (excess > 1e-4 * range.span())
    drawn.remark = "past its limit by up to " + format_number(excess);
  if (missing > 0) drawn.remark = fmt::format("not finite in {} of {} steps", missing, steps);
  return draw(drawn);
}

}  // namespace dfgm::report
