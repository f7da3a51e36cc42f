#include "report/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace dfgm::report {

std::string format_number(double value) {
  if (std::isnan(value)) return "-";
  const double size = std::abs(value);
  const std::string_view sign = value < 0 ? "−" : "";
  return size >= 1e3 && size < 1e6 ? fmt::format("{}{:.0f}", sign, size)
                                   : fmt::format("{}{:.4g}", sign, size);
}

// A share near 1 gets more digits.
std::string percent(double share) {
  if (std::isnan(share)) return "-";
  if (std::abs(share) >= 1 && std::abs(share) < 1e4) return fmt::format("{:.0f} %", 100 * share);
  const int digits = share > 0.999 && share < 1 ? 2 - static_cast<int>(std::log10(1 - share)) : 3;
  return fmt::format("{:.{}g} %", 100 * share, digits);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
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
