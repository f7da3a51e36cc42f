// What the host and the kernel exchange. The kernels include kernels/message.cl too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dfgm/settings.hpp"
#include "qp/backend.hpp"

namespace dfgm::gpu {

/// Vectors and matrix rows on the device are padded with zeros to a multiple of this many entries.
inline constexpr std::size_t padding = 32;

constexpr std::size_t steps_of(std::size_t count, std::size_t unit) noexcept {
  return (count + unit - 1) / unit;
}

constexpr std::size_t round_up(std::size_t count, std::size_t unit = padding) noexcept {
  return steps_of(count, unit) * unit;
}

constexpr std::size_t real_bytes(Precision precision) noexcept {
  return precision == Precision::f32 ? sizeof(float) : sizeof(double);
}

/// The sizes of a plan.
struct Shape {
  std::size_t n = 0;
  std::size_t m = 0;
  std::size_t free = 0;
  std::size_t parameters = 0;
  bool has_gram = false;  ///< the plan holds GG'

  /// Entries of x₀, lo and hi, each padded.
  [[nodiscard]] std::size_t sample() const noexcept { return round_up(n) + 2 * round_up(m); }
  /// Entries of the longest payload of a request: λ and the sample, or θ. The sample at θ = 0
  /// follows.
  [[nodiscard]] std::size_t payload() const noexcept {
    return std::max(sample() + round_up(m), round_up(parameters));
  }
  /// Entries of all the kernel's vectors.
  [[nodiscard]] std::size_t vectors() const noexcept { return 3 * round_up(n) + 7 * round_up(m); }
};

/// The most operations that one compute unit gets in a launch. At the 5 GFLOP/s of a slow GPU's,
/// that is well under the two seconds after which a display's watchdog ends a kernel.
inline constexpr std::size_t watchdog_operations = 2'000'000'000;

/// The iterations of a launch, if each costs a compute unit so many operations. Barriers or
/// exchanges cost about as much as 30,000 more.
constexpr int watchdog_iterations(std::size_t operations) noexcept {
  const std::size_t iterations = watchdog_operations / (operations + 30'000);
  return static_cast<int>(round_up(iterations + 1, qp::test_interval));
}

/// A message is a header of this size, then numbers in the device's precision.
inline constexpr std::size_t header_bytes = 64;

using real = double;
#include "device/kernels/message.cl"
static_assert(sizeof(Request) == header_bytes);

}  // namespace dfgm::gpu
