#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace dfgm::report {

/// Four digits at most, with a true minus sign; "-" for NaN.
std::string format_number(double value);

/// Three digits in a unit that suits, such as "68.2 us" or "1.10 ms".
std::string format_time(double microseconds);

/// Such as "12.5 %". Only none is 0 %, and only all is 100 %.
std::string percent(double share);
inline std::string percent(std::size_t part, std::size_t whole) {
  return percent(static_cast<double>(part) / static_cast<double>(whole));
}

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

struct Spread {
  double least = 0;
  double mean = 0;
  double median = 0;
  double p99 = 0;  ///< the least value that 99 % do not exceed
  double most = 0;
};
/// Of finite values; all zeros for none.
Spread spread_of(std::span<const double> values);

}  // namespace dfgm::report
