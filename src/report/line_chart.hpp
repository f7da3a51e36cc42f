#pragma once

#include <limits>
#include <string>
#include <vector>

#include "qp/entries.hpp"
#include "report/html.hpp"

namespace dfgm::report {

struct Line {
  Vector values{};     ///< one a step
  std::string name{};  ///< for the legend; empty: not listed
  std::size_t colour = 0;
  bool thin = false;
};

struct LineChart {
  std::string title{};
  std::string unit{};
  double sample_time = 1;  ///< seconds
  bool stairs = false;     ///< each value holds until the next
  std::vector<Line> lines{};
  Vector least{}, most{};  ///< a band behind the lines: one a step, or empty
  Vector reference{};      ///< one a step, or empty
  /// A limit that would flatten the signal is named instead of drawn.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  int height = 280;  ///< for a width of 720
};

/// A figure whose size does not grow with the number of steps. Every peak stays visible, and steps
/// that are not finite are shaded.
Html line_chart(const LineChart& chart);

}  // namespace dfgm::report
