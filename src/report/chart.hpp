#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "qp/entries.hpp"
#include "report/content.hpp"

namespace dfgm::report {

struct Series {
  std::string name{};  ///< for the legend; empty: not listed
  /// Classes of the style sheet: "c0" to "c11" are lines, and "c1 thin", "c1 dots" and the area
  /// "tint c1" are variants.
  std::string style = "c0";
  Vector x{}, y{};  ///< equally long

  void add(double across, double up) {
    x.push_back(across);
    y.push_back(up);
  }
};

/// The percentage of `count` cases that reach each positive value, at ranks about 5 % apart. Those
/// that have no value count as above all.
Series exceedance(Vector values, std::size_t count, std::string name, std::string style);

/// On linear axes.
struct Label {
  double x = 0, y = 0;
  std::string text{}, style{};
};

struct Chart {
  std::string title{};
  std::string unit{};  ///< of y
  std::string x_label{};
  bool log_x = false, log_y = false;
  bool to_scale = false;  ///< a unit is as long across as it is up
  bool has_y_ticks = true;
  double duration = 0;           ///< unless 0, x is the time from 0 to this, in seconds
  std::vector<Series> series{};  ///< from back to front
  Vector x_rules{}, y_rules{};   ///< dashed lines across the chart, where finite
  std::vector<Label> labels{};
  std::string remark{};
  int height = 340;  ///< for a width of 720
};

/// A point that is not finite, or not positive on a logarithmic axis, leaves a gap, and the figure
/// counts those.
Content draw(const Chart& chart);

/// Empty for an empty outline.
std::string svg_path(std::string_view style, std::string_view outline);

struct Line {
  Vector values{};  ///< one a step
  std::string name{}, style = "c0";
};

/// Signals against time.
struct LineChart {
  std::string title{};
  std::string unit{};
  double sample_time = 1;  ///< seconds
  bool stairs = false;     ///< each value holds until the next
  std::vector<Line> lines{};
  Vector least{}, most{};  ///< a band behind the lines: one a step, or empty
  Vector reference{};      ///< one a step, or empty
  /// A limit that would flatten the signal is named instead of drawn.
  double min = -HUGE_VAL, max = HUGE_VAL;
  int height = 280;
};

/// A figure whose size does not grow with the number of steps. Every peak stays visible.
Content line_chart(const LineChart& chart);

/// Where steps share a place in the picture, the later kind shows.
enum class Mark : unsigned char { none, faint, strong, alarm };

struct Track {
  std::string name{};
  std::vector<Mark> marks{};  ///< one a step
};

/// A table with a row a track: when it is marked, how often, and at which step first. Even one step
/// in a million shows. The tracks are equally long. A terminal gets the counts of the first few.
Content timeline(std::string_view caption, const std::vector<Track>& tracks, double sample_time);

}  // namespace dfgm::report
