// The core's rules of the gradient method, for the host's code.
#pragma once

#include <array>
#include <cstddef>
#include <limits>

namespace dfgm::qp {
namespace gradient {

using real = double;
using Pack = double;
constexpr Pack least(Pack a, Pack b) noexcept { return a < b ? a : b; }
constexpr Pack greatest(Pack a, Pack b) noexcept { return a > b ? a : b; }
constexpr Pack absolute(Pack a) noexcept { return a < 0 ? -a : a; }

#define CORE_FUNCTION constexpr
#define ENDLESS std::numeric_limits<real>::infinity()
#include "core/gradient_step.h"
#undef CORE_FUNCTION
#undef ENDLESS

}  // namespace gradient

inline constexpr int test_interval = gradient::TEST_INTERVAL;
inline constexpr std::size_t momentum_steps = gradient::MOMENTUM_STEPS;

/// β_k. The compiler works it out, so no set-up does.
template <class T>
inline constexpr std::array<T, momentum_steps> momentum_table = [] {
  std::array<T, momentum_steps> table{};
  double t = 1;
  for (T& beta : table) {
    const double next = gradient::next_t(t);
    beta = static_cast<T>((t - 1) / next);
    t = next;
  }
  return table;
}();

}  // namespace dfgm::qp
