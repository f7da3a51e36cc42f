// A plan in one buffer, for the kernels that prepare and verify. kernels/arrays/layout.cl is the
// kernels' side of this file.
#pragma once

#include <cstddef>
#include <cstdint>

#include "device/tables.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu::arrays {

struct Tally {
  std::int32_t groups_prepared, slots, groups_verified, listed;
};

/// The numbers that a sample takes in the kernels' scratch memory.
std::size_t scratch_numbers(const qp::Plan& plan) noexcept;

Bytes lay_out(const qp::Plan& plan);

}  // namespace dfgm::gpu::arrays
