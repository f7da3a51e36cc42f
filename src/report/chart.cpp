#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/axis.hpp"

namespace dfgm::report {
namespace {

constexpr int chart_width = 720;
constexpr int letter_width = 13;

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

struct Axis {
  bool logarithmic = false;
  Range range{};  ///< of places
  int from = 0, to = 0;

  /// Not finite for a value that has none.
  [[nodiscard]] double place(double value) const { return logarithmic ? std::log10(value) : value; }
  /// In the drawing's units, clamped to the ends.
  [[nodiscard]] int at(double place) const {
    const double share = std::clamp((place - range.low) / range.span(), 0.0, 1.0);
    return from + static_cast<int>(std::lround(share * (to - from)));
  }
  [[nodiscard]] double unit() const { return range.span() / std::abs(to - from); }
  void set_unit(double wanted) {
    const double more = range.span() * (wanted / unit() - 1) / 2;
    range = {range.low - more, range.high + more};
  }
  [[nodiscard]] std::vector<Tick> ticks(int most) const {
    return logarithmic ? logarithmic_ticks(range, most) : round_ticks(range, most);
  }
};

Axis axis_along(const Chart& chart, Vector Series::*values, bool logarithmic, const Vector& rules) {
  Axis axis{logarithmic};
  for (const Series& series : chart.series) {
    for (const double value : series.*values) axis.range.include(axis.place(value));
  }
  for (const double rule : rules) axis.range.include(axis.place(rule));
  axis.range = padded(axis.range);
  return axis;
}

int label_width(const Tick& tick) {
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return letter_width * static_cast<int>(std::ranges::count_if(tick.label, starts_letter));
}

std::string svg_text(int x, int y, std::string_view text, std::string_view style = {}) {
  const std::string attribute = style.empty() ? "" : fmt::format(" class='{}'", style);
  return fmt::format("<text x='{}' y='{}'{}>{}</text>", x, y, attribute, escaped(text));
}

/// Places the axes within their labels, and returns those and the grid.
std::string lay_out(const Chart& chart, Axis& x, Axis& y) {
  if (chart.duration > 0) x.range = {0, chart.duration};
  const auto x_ticks = [&] {
    return chart.duration > 0 ? time_ticks(chart.duration, 7) : x.ticks(7);
  };
  const auto y_ticks = [&] {
    return chart.has_y_ticks ? y.ticks(chart.height / 46) : std::vector<Tick>();
  };
  int left = 5 * letter_width;
  int right = 28;
  for (const Tick& tick : y_ticks()) left = std::max(left, label_width(tick));
  for (const Tick& tick : x_ticks()) right = std::max(right, label_width(tick) / 2);
  x.from = left + 12;
  x.to = chart_width - right;
  y.from = chart.height - (chart.x_label.empty() ? 38 : 66);
  y.to = 12;
  if (chart.to_scale) {
    const double unit = std::max(x.unit(), y.unit());
    x.set_unit(unit);
    y.set_unit(unit);
  }
  std::string labels = svg_text((x.from + x.to) / 2, chart.height - 8, chart.x_label);
  std::string lines;
  for (const Tick& tick : x_ticks()) {
    lines += fmt::format("M{} {}V{}", x.at(tick.value), y.to, y.from + 6);
    labels += svg_text(x.at(tick.value), y.from + 29, tick.label);
  }
  for (const Tick& tick : y_ticks()) {
    lines += fmt::format("M{} {}H{}", x.from, y.at(tick.value), x.to);
    labels += svg_text(left, y.at(tick.value) + 7, tick.label, "end");
  }
  return labels + svg_path("rule", lines);
}

std::string path_of(const Series& series, const Axis& x, const Axis& y, std::size_t& left_out) {
  Pen pen;
  for (std::size_t i = 0; i < series.x.size(); ++i) {
    const double across = x.place(series.x[i]);
    const double up = y.place(series.y[i]);
    const bool shows = std::isfinite(across) && std::isfinite(up);
    if (shows) pen.to(x.at(across), y.at(up));
    if (!shows || series.style.ends_with("dots")) pen.lift();
    left_out += shows ? 0 : 1;
  }
  const std::string outline = pen.finish();
  const bool is_area = series.style.starts_with("tint") && !outline.empty();
  return svg_path(series.style, is_area ? outline + 'z' : outline);
}

}  // namespace

Content draw(const Chart& chart) {
  Axis x = axis_along(chart, &Series::x, chart.log_x, chart.x_rules);
  Axis y = axis_along(chart, &Series::y, chart.log_y, chart.y_rules);
  std::string drawing = lay_out(chart, x, y);
  Content legend;
  std::size_t left_out = 0;
  for (const Series& series : chart.series) {
    drawing += path_of(series, x, y, left_out);
    if (!series.name.empty()) legend += legend_key(series.name, series.style);
  }
  std::string rules;
  for (const double rule : chart.x_rules) {
    if (std::isfinite(x.place(rule)))
      rules += fmt::format("M{} {}V{}", x.at(x.place(rule)), y.from, y.to);
  }
  for (const double rule : chart.y_rules) {
    if (std::isfinite(y.place(rule)))
      rules += fmt::format("M{} {}H{}", x.from, y.at(y.place(rule)), x.to);
  }
  drawing += svg_path("limit", rules);
  for (const Label& label : chart.labels) {
    drawing += svg_text(x.at(label.x), y.at(label.y) + 6, label.text, label.style);
  }
  const Content svg{
      fmt::format("<svg viewBox='0 0 {} {}'>{}</svg>", chart_width, chart.height, drawing)};
  const bool counts = chart.remark.empty() && chart.duration == 0 && left_out > 0;
  return figure(chart.title, chart.unit, svg + legend,
                counts ? fmt::format("points off the scale: {}", left_out) : chart.remark);
}

std::string svg_path(std::string_view style, std::string_view outline) {
  return outline.empty() ? "" : fmt::format("<path class='{}' d='{}'/>", style, outline);
}

Series exceedance(Vector values, std::size_t count, std::string name, std::string style) {
  std::ranges::sort(values, std::greater{});
  Series series{std::move(name), std::move(style)};
  for (std::size_t rank = 0; rank < values.size() && values[rank] > 0; rank += 1 + rank / 20) {
    series.add(values[rank], 100 * static_cast<double>(count - values.size() + rank + 1) /
                                 static_cast<double>(count));
  }
  return series;
}

}  // namespace dfgm::report
