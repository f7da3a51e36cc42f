// Closed loops in the form that a device takes.
#pragma once

#include <cstddef>

#include "design/loops/draws.hpp"
#include "device/loops/closed_loop.hpp"
#include "mpc/blueprint.hpp"

namespace dfgm::design {

gpu::ClosedLoop closed_loop_of(const Draws& draws, const mpc::Blueprint& blueprint,
                               Precision precision);

/// A row for each of the runs first..first + count − 1: see `gpu::LoopPlant`.
Matrix constants_of(const Draws& draws, std::size_t first, std::size_t count);

}  // namespace dfgm::design
