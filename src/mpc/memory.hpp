#pragma once

#include <vector>

#include "dfgm/controller.hpp"
#include "mpc/blueprint.hpp"
#include "mpc/limits_in_force.hpp"

namespace dfgm::mpc {

/// All that a step leaves to the next, but for the values of the limits.
struct Memory {
  Vector zeta{};  ///< without the shifts of the target
  Vector move{};
  Vector observer{};     ///< (s, u, v), and then whether it has started
  Vector multipliers{};  ///< the host's; those that stay on a device are not among them
  Step last{};
  /// The model's state from a reduced one, which depends on the machine's rounding. Else empty.
  Matrix to_model{};
  std::vector<Origin> origins{};  ///< of the limits; empty if release 23ae44e or older stored it
};

/// What was stored for this design, with the estimate in this blueprint's states. Throws `Error` on
/// other sizes.
Memory carried_into(const Blueprint& blueprint, Memory saved);

}  // namespace dfgm::mpc
