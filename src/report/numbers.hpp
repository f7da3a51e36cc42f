#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace dfgm::report {

/// Four digits at most, with a true minus sign.
std::string format_number(double value);

/// Three digits in a unit that suits, such as "68.2 µs".
std::string format_duration(double microseconds);

/// The same in ASCII and with trailing zeros, for a terminal: "68.2 us" or "1.10 ms".
std::string format_time(double microseconds);

/// Such as "12.5 %". Only none is 0 %, and only all is 100 %.
std::string format_share(std::size_t part, std::size_t whole);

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
