// Closed loops in the form that a device takes.
#pragma once

#include <cstddef>

#include "design/loops/draws.hpp"
#include "device/arrays/layout.hpp"
#include "mpc/core.hpp"

namespace dfgm::design::on_device {

using control::Shape, gpu::arrays::Panels, gpu::arrays::Place;
#include "device/kernels/loops/layout.cl"

/// Fills in the header too. A run's vectors follow the `used` numbers of its solvers, of which
/// there are `solvers`. This resets the controller.
gpu::Bytes lay_out(const Draws& draws, mpc::Core& controller, std::size_t solvers, std::size_t used,
                   Loop& header);

/// The vectors that are drawn, for the runs first..first + count − 1 in turn.
Vector constants_of(const Draws& draws, std::size_t first, std::size_t count);

}  // namespace dfgm::design::on_device
