#include "report/xy_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/axis.hpp"

namespace dfgm::report {
namespace {

constexpr int x_label_height = 28;

/// Not finite for a value that has no place.
double place_on(bool logarithmic, double value) { return logarithmic ? std::log10(value) : value; }

Range range_along(const XyChart& chart, Vector Series::*values, bool logarithmic, double rule) {
  Range range;
  for (const Series& series : chart.series) {
    for (const double value : series.*values) range.include(place_on(logarithmic, value));
  }
  range.include(place_on(logarithmic, rule));
  return padded(range);
}

std::string power_label(int digit, int exponent) {
  if (exponent >= -3 && exponent <= 4) return fmt::format("{:g}", digit * std::pow(10.0, exponent));
  return fmt::format("{}e{}{}", digit, exponent < 0 ? "−" : "", std::abs(exponent));
}

/// Powers of ten, with their doubles and halves where there is room. The range is in decades.
std::vector<Tick> logarithmic_ticks(const Range& decades, int most) {
  std::vector<Tick> ticks;
  if (decades.span() < 0.8 && std::abs(decades.low) < 300) {
    ticks = round_ticks({std::pow(10, decades.low), std::pow(10, decades.high)}, most - 1);
    for (Tick& tick : ticks) tick.value = std::log10(tick.value);
    return ticks;
  }
  const int stride = 1 + static_cast<int>(decades.span() / most);
  for (auto exponent = static_cast<int>(std::floor(decades.low)); exponent <= decades.high;
       ++exponent) {
    for (const int digit : {1, 2, 5}) {
      const double place = exponent + std::log10(digit);
      const bool fits = digit == 1 ? exponent % stride == 0 : 3 * decades.span() <= most;
      if (fits && place >= decades.low && place <= decades.high) {
        ticks.push_back({place, power_label(digit, exponent)});
      }
    }
  }
  return ticks;
}

std::vector<Tick> ticks_along(const Range& range, bool logarithmic, int most) {
  return logarithmic ? logarithmic_ticks(range, most) : round_ticks(range, most);
}

std::string series_paths(const XyChart& chart, const Series& series, const Frame& frame,
                         std::size_t& left_out) {
  std::string line;
  std::string dots;
  std::string last;
  for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
    const double x = place_on(chart.log_x, series.x[i]);
    const double y = place_on(chart.log_y, series.y[i]);
    if (!std::isfinite(x) || !std::isfinite(y)) {
      ++left_out;
      last.clear();
      continue;
    }
    const std::string point = fmt::format("{} {}", frame.x(x), frame.y(y));
    if (point == last) continue;
    if (last.empty()) line += "M" + point;
    line += "L" + point;
    dots += "M" + point + "h0";
    last = point;
  }
  const std::string colour = colour_class(series.colour);
  if (series.stroke == Stroke::dots) line.clear();
  if (series.stroke == Stroke::line || series.stroke == Stroke::thin_line) dots.clear();
  return svg_path(colour + (series.stroke == Stroke::thin_line ? " thin" : ""), line) +
         svg_path(colour + " dots", dots);
}

std::string rule_paths(const XyChart& chart, const Frame& frame) {
  std::string rules;
  if (const double x = place_on(chart.log_x, chart.x_rule); std::isfinite(x)) {
    rules += fmt::format("M{} {}V{}", frame.x(x), frame.y.from, frame.y.to);
  }
  if (const double y = place_on(chart.log_y, chart.y_rule); std::isfinite(y)) {
    rules += fmt::format("M{} {}H{}", frame.x.from, frame.y(y), frame.x.to);
  }
  return svg_path("limit", rules);
}

}  // namespace

Html xy_chart(const XyChart& chart) {
  const Range x = range_along(chart, &Series::x, chart.log_x, chart.x_rule);
  const Range y = range_along(chart, &Series::y, chart.log_y, chart.y_rule);
  Frame frame = make_frame(x, ticks_along(x, chart.log_x, 7), y, ticks_along(y, chart.log_y, 7),
                           chart.height - (chart.x_label.empty() ? 0 : x_label_height));
  frame.height = chart.height;
  std::string content = rule_paths(chart, frame);
  if (!chart.x_label.empty()) {
    content += svg_text((frame.x.from + frame.x.to) / 2, chart.height - 8, chart.x_label);
  }
  std::vector<Key> keys;
  std::size_t left_out = 0;
  for (const Series& series : chart.series) {
    content += series_paths(chart, series, frame, left_out);
    if (!series.name.empty()) keys.push_back({series.name, colour_class(series.colour)});
  }
  const bool counts = chart.remark.empty() && left_out > 0;
  return figure(chart.title, chart.unit,
                frame.around(content) + (keys.empty() ? Html{} : legend(keys)),
                counts ? fmt::format("points off the scale: {}", left_out) : chart.remark);
}

Series exceedance(Vector values, std::size_t count, std::string name, std::size_t colour) {
  std::ranges::sort(values, std::greater{});
  Series series{.name = std::move(name), .colour = colour};
  for (std::size_t rank = 0; rank < values.size() && values[rank] > 0; rank += 1 + rank / 20) {
    series.x.push_back(values[rank]);
    series.y.push_back(100 * static_cast<double>(count - values.size() + rank + 1) /
                       static_cast<double>(count));
  }
  return series;
}

}  // namespace dfgm::report
