#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "dfgm/matrix.hpp"
#include "report/html.hpp"

namespace dfgm::report {

enum class Stroke { line, thin_line, dots, line_and_dots };

struct Series {
  Vector x{}, y{};     ///< equally long
  std::string name{};  ///< for the legend; empty: not listed
  std::size_t colour = 0;
  Stroke stroke = Stroke::line;
};

/// The percentage of `count` cases that reach each positive value, at ranks about 5 % apart. Those
/// that have no value count as above all.
Series exceedance(Vector values, std::size_t count, std::string name, std::size_t colour);

struct XyChart {
  std::string title{};
  std::string unit{};  ///< of y
  std::string x_label{};
  bool log_x = false;
  bool log_y = false;
  std::vector<Series> series{};
  /// Dashed lines across the chart, where finite.
  double x_rule = std::numeric_limits<double>::infinity();
  double y_rule = std::numeric_limits<double>::infinity();
  std::string remark{};
  int height = 340;  ///< for a width of 720
};

/// A figure of y against x. A point that is not finite, or not positive on a logarithmic axis,
/// leaves a gap, and the figure counts those.
Html xy_chart(const XyChart& chart);

}  // namespace dfgm::report
