#include "report/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace dfgm::report {

std::string format_number(double value) {
  const double size = std::abs(value);
  const std::string_view sign = value < 0 ? "−" : "";
  return size >= 1e3 && size < 1e6 ? fmt::format("{}{:.0f}", sign, size)
                                   : fmt::format("{}{:.4g}", sign, size);
}

std::string format_duration(double microseconds) {
  if (microseconds < 999.5) return fmt::format("{:.3g} µs", microseconds);
  if (microseconds < 999.5e3) return fmt::format("{:.3g} ms", microseconds / 1e3);
  return format_number(microseconds / 1e6) + " s";
}

std::string format_share(std::size_t part, std::size_t whole) {
  if (part == 0) return "0 %";
  if (part == whole) return "100 %";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent < 0.1) return "< 0.1 %";
  return percent > 99.9 ? "> 99.9 %" : fmt::format("{:.1f} %", percent);
}

Spread spread_of(std::span<const double> values) {
  if (values.empty()) return {};
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t last = sorted.size() - 1;
  return {.least = sorted.front(),
          .mean = std::reduce(sorted.begin(), sorted.end()) / static_cast<double>(sorted.size()),
          .median = sorted[last / 2],
          .p99 = sorted[last - sorted.size() / 100],
          .most = sorted.back()};
}

std::string format_time(double microseconds) {
  const auto with_unit = [](double value, std::string_view unit) {
    const int decimals = static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
    return fmt::format("{:.{}f} {}", value, decimals, unit);
  };
  if (microseconds < 999.5) return with_unit(microseconds, "us");
  if (microseconds < 999.5e3) return with_unit(microseconds / 1e3, "ms");
  return with_unit(microseconds / 1e6, "s");
}

}  // namespace dfgm::report
