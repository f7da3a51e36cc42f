// What the charts share: ranges and ticks.
#pragma once

#include <limits>
#include <string>
#include <vector>

namespace dfgm::report {

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  /// Ignores what is not finite, and keeps the span finite.
  void include(double value);
  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] double span() const { return high - low; }
};

/// With a margin, and wide enough to label: also if it is empty or a single value.
Range padded(Range range);

struct Tick {
  double value = 0;
  std::string label{};
};
/// At most `most` multiples of 1, 2 or 5 times a power of ten. The span must be positive.
std::vector<Tick> round_ticks(const Range& range, int most);

/// Powers of ten, with their doubles and halves where there is room. All is in decades.
std::vector<Tick> logarithmic_ticks(const Range& decades, int most);
/// Ticks from 0 to `end`, with the unit on the last.
std::vector<Tick> time_ticks(double end, int most);

}  // namespace dfgm::report
