// Closed loops in the form that a device takes.
#pragma once

#include <cstddef>

#include "design/loops/draws.hpp"
#include "device/loops/closed_loop.hpp"
#include "mpc/core.hpp"

namespace dfgm::design {

/// For a controller that has taken no step.
gpu::ClosedLoop closed_loop_of(const Draws& draws, mpc::Core& controller);

/// A row for each of the runs first..first + count − 1: see `gpu::LoopPlant`.
Matrix constants_of(const Draws& draws, std::size_t first, std::size_t count);

}  // namespace dfgm::design
