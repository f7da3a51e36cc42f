#include "report/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace dfgm::report {
namespace {

constexpr double largest_drawn = 1e300;

double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

/// With just the digits that tell neighbours apart.
std::string tick_label(double value, double step, double largest) {
  if (value == 0) return "0";
  const std::string_view sign = value < 0 ? "−" : "";
  const double size = std::abs(value);
  if (largest < 1e6 && largest >= 1e-3) {
    return fmt::format("{}{:.{}f}", sign, size, std::max(0, -exponent_of(step)));
  }
  return fmt::format("{}{:.{}e}", sign, size, std::max(0, exponent_of(size) - exponent_of(step)));
}

std::string power_label(int digit, int exponent) {
  if (exponent >= -3 && exponent <= 4) return fmt::format("{:g}", digit * std::pow(10.0, exponent));
  return fmt::format("{}e{}{}", digit, exponent < 0 ? "−" : "", std::abs(exponent));
}

}  // namespace

void Range::include(double value) {
  if (!std::isfinite(value)) return;
  value = std::clamp(value, -largest_drawn, largest_drawn);
  low = std::min(low, value);
  high = std::max(high, value);
}

Range padded(Range range) {
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (range.empty() || size < 1 / largest_drawn) return {-1.2, 1.2};
  const bool constant = range.span() <= 1e-9 * size;  // or rounding noise
  const double margin = constant ? 0.12 * size : 0.08 * range.span();
  return {range.low - margin, range.high + margin};
}

std::vector<Tick> round_ticks(const Range& range, int most) {
  const double step = round_step(range.span() / (most - 0.5));
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const double first = std::ceil(range.low / step - 1e-9);
  std::vector<Tick> ticks;
  for (int k = 0; k < most && first + k <= range.high / step + 1e-9; ++k) {
    const double value = (first + k) * step;
    ticks.push_back({value, tick_label(value, step, largest)});
  }
  return ticks;
}

std::vector<Tick> time_ticks(double end, int most) {
  std::vector<Tick> ticks = round_ticks({0, end}, most);
  ticks.back().label += " s";
  return ticks;
}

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

}  // namespace dfgm::report
