// All of a closed loop but the controller, as plain matrices in the signals of
// sim/linear_plant.hpp.
#pragma once

#include "sim/linear_plant.hpp"

namespace dfgm::design {

using sim::Channel, sim::Draw, sim::Jumps, sim::RandomGenerator, sim::Stream;
using enum sim::Channel;

/// The limits that a run can break, a row each. A row's value is gain·(y, u, Δu) + state_gain·x, in
/// units of the limit's size: half its span or, with one side, its distance from the operating
/// point.
struct Watched {
  Matrix gain{};
  Matrix state_gain{};  ///< empty if it is zero
  Vector min{}, max{};  ///< may be infinite
};

/// A row counts as violated if it is further than this past a bound.
inline constexpr double violation_tolerance = 1e-3;
/// A run has diverged once an output or input is not within this many typical sizes. It ends there,
/// and that step counts for nothing.
inline constexpr double runaway = 4096;

struct Testbed : sim::ScaledScenario {
  std::size_t changes = 0;  ///< the jumps of each channel in a run
                            /// The yardstick's, as full matrices: see `RunSummary`.
  Matrix Q{}, R{}, S{};
  Vector input_target{};
  Watched watched{};
  Vector typical{};  ///< a power of 2 for each of (y, u)
};

}  // namespace dfgm::design
