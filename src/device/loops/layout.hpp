// A closed loop in one buffer. kernels/loops/layout.cl is the kernels' side of this file.
#pragma once

#include <cstddef>

#include "device/loops/closed_loop.hpp"
#include "device/tables.hpp"

namespace dfgm::gpu {

/// Each counts float64 numbers.
struct LoopSizes {
  std::size_t scratch = 0;  ///< of a run
  std::size_t drawn = 0;    ///< in its row of constants
  std::size_t watched = 0;
  std::size_t signals = 0;  ///< y and u
};

struct LoopLayout {
  Bytes bytes;
  LoopSizes sizes;
};

LoopLayout lay_out(const ClosedLoop& loop);

}  // namespace dfgm::gpu
