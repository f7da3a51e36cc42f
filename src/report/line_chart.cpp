#include "report/line_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/axis.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {
namespace {

/// Longer signals are drawn as the extremes of this many stretches.
constexpr std::size_t most_stretches = 320;
/// A limit is drawn if it lies within this many spans of the signal.
constexpr double limit_reach = 2;

/// Writes relative moves, and joins those in the same direction.
class Pen {
 public:
  void to(int x, int y) {
    if (!down_) {
      outline_ += fmt::format("M{} {}l0 0", x, y);  // so that a lone point shows
    } else {
      const int dx = x - x_;
      const int dy = y - y_;
      if (dx * dy_ != dy * dx_ || dx * dx_ + dy * dy_ < 0) flush();
      dx_ += dx;
      dy_ += dy;
    }
    down_ = true;
    x_ = x;
    y_ = y;
  }
  void lift() {
    flush();
    down_ = false;
  }
  std::string finish() {
    lift();
    return outline_;
  }

 private:
  void flush() {
    if (dx_ != 0 || dy_ != 0) outline_ += fmt::format(" {} {}", dx_, dy_);
    dx_ = dy_ = 0;
  }

  std::string outline_;
  bool down_ = false;
  int x_ = 0, y_ = 0;    // where the pen is
  int dx_ = 0, dy_ = 0;  // the move that is not yet written
};

struct Stretch {
  std::size_t first = 0, end = 0;
  int left = 0, right = 0;
};

std::vector<Stretch> stretches_of(std::size_t steps, double sample_time, const Axis& x) {
  const std::size_t count = std::min(steps, most_stretches);
  std::vector<Stretch> stretches;
  for (std::size_t s = 0; s < count; ++s) {
    const std::size_t first = s * steps / count;
    const std::size_t end = (s + 1) * steps / count;
    stretches.push_back({first, end, x(static_cast<double>(first) * sample_time),
                         x(static_cast<double>(end) * sample_time)});
  }
  return stretches;
}

/// The finite extremes of a stretch, in the order in which they occur.
std::vector<double> extremes_of(const Vector& values, const Stretch& stretch) {
  const double* least = nullptr;
  const double* most = nullptr;
  for (std::size_t k = stretch.first; k < std::min(stretch.end, values.size()); ++k) {
    if (!std::isfinite(values[k])) continue;
    if (least == nullptr || values[k] < *least) least = &values[k];
    if (most == nullptr || values[k] > *most) most = &values[k];
  }
  if (least == nullptr) return {};
  return {*std::min(least, most), *std::max(least, most)};
}

std::string outline_of(const Vector& values, const std::vector<Stretch>& stretches, const Axis& y,
                       bool stairs) {
  Pen pen;
  for (const Stretch& stretch : stretches) {
    const std::vector<double> extremes = extremes_of(values, stretch);
    for (const double value : extremes) pen.to(stretch.left, y(value));
    if (extremes.empty()) {
      pen.lift();
    } else if (stairs || stretches.size() == 1) {
      pen.to(stretch.right, y(extremes.back()));
    }
  }
  return pen.finish();
}

/// Along the top, and back along the bottom.
std::string band_of(const LineChart& chart, const std::vector<Stretch>& stretches, const Axis& y) {
  std::string top;
  std::string bottom;
  for (const Stretch& stretch : stretches) {
    const std::vector<double> low = extremes_of(chart.least, stretch);
    const std::vector<double> high = extremes_of(chart.most, stretch);
    if (low.empty() || high.empty()) continue;
    for (const int x : {stretch.left, stretch.right}) {
      top += fmt::format(" {} {}", x, y(std::ranges::max(high)));
      bottom.insert(0, fmt::format(" {} {}", x, y(std::ranges::min(low))));
      if (!chart.stairs && stretches.size() > 1) break;
    }
  }
  return top.empty() ? "" : "M" + top + bottom + "z";
}

/// The lines, and the edges of the band.
std::vector<const Vector*> curves_of(const LineChart& chart) {
  std::vector<const Vector*> curves{&chart.least, &chart.most};
  for (const Line& line : chart.lines) curves.push_back(&line.values);
  return curves;
}

std::size_t count_missing(const std::vector<Line>& lines, std::size_t first, std::size_t end) {
  std::size_t count = 0;
  for (std::size_t k = first; k < end; ++k) {
    count += std::ranges::any_of(lines, [k](const Line& line) {
      return k < line.values.size() && !std::isfinite(line.values[k]);
    });
  }
  return count;
}

std::string shade_missing(const std::vector<Line>& lines, const std::vector<Stretch>& stretches,
                          const Axis& y) {
  std::string outline;
  for (const Stretch& stretch : stretches) {
    if (count_missing(lines, stretch.first, stretch.end) == 0) continue;
    outline += box(stretch.left, y.to, std::max(2, stretch.right - stretch.left), y.from - y.to);
  }
  return svg_path("solid missing", outline);
}

Range range_of(const LineChart& chart) {
  Range range;
  for (const Vector* curve : curves_of(chart)) {
    for (const double value : *curve) range.include(value);
  }
  for (const double value : chart.reference) range.include(value);
  const Range near = padded(range);
  for (const double limit : {chart.min, chart.max}) {
    const double distance = std::max(near.low - limit, limit - near.high);
    if (distance <= limit_reach * near.span()) range.include(limit);
  }
  return padded(range);
}

bool is_within(const Range& range, double value) {
  return value >= range.low && value <= range.high;
}

/// Empty unless a line passes a limit by more than a solver's error might.
std::string remark_on_excess(const LineChart& chart, const Range& range) {
  double excess = 0;
  for (const Vector* curve : curves_of(chart)) {
    for (const double value : *curve)
      excess = std::max({excess, chart.min - value, value - chart.max});
  }
  return excess > 1e-4 * range.span() ? "past its limit by up to " + format_number(excess) : "";
}

std::string remark_on(const LineChart& chart, const Range& range, std::size_t steps) {
  if (const std::size_t missing = count_missing(chart.lines, 0, steps)) {
    return fmt::format("not finite in {} of {} steps", missing, steps);
  }
  std::string remark = remark_on_excess(chart, range);
  if (!remark.empty()) return remark;
  for (const double limit : {chart.min, chart.max}) {
    if (!std::isfinite(limit) || is_within(range, limit)) continue;
    remark += (remark.empty() ? "limit off the scale: " : ", ") + format_number(limit);
  }
  return remark;
}

Html legend_of(const LineChart& chart) {
  std::vector<Key> keys;
  for (const Line& line : chart.lines) {
    if (!line.name.empty()) keys.push_back({line.name, colour_class(line.colour)});
  }
  return keys.empty() ? Html{} : legend(keys);
}

}  // namespace

Html line_chart(const LineChart& chart) {
  std::size_t steps = 1;
  for (const Line& line : chart.lines) steps = std::max(steps, line.values.size());
  const double end = static_cast<double>(steps) * chart.sample_time;
  const Range range = range_of(chart);
  const Frame frame =
      make_frame({0, end}, time_ticks(end, 7), range, round_ticks(range, 6), chart.height);
  const std::vector<Stretch> stretches = stretches_of(steps, chart.sample_time, frame.x);

  std::string content = shade_missing(chart.lines, stretches, frame.y);
  content += svg_path("tint faint", band_of(chart, stretches, frame.y));
  for (const Line& line : chart.lines) {
    content += svg_path(colour_class(line.colour) + (line.thin ? " thin" : ""),
                        outline_of(line.values, stretches, frame.y, chart.stairs));
  }
  content += svg_path("reference", outline_of(chart.reference, stretches, frame.y, true));
  for (const double limit : {chart.min, chart.max}) {
    if (!is_within(range, limit)) continue;
    content +=
        svg_path("limit", fmt::format("M{} {}H{}", frame.x.from, frame.y(limit), frame.x.to));
  }
  return figure(chart.title, chart.unit, frame.around(content) + legend_of(chart),
                remark_on(chart, range, steps));
}

}  // namespace dfgm::report
