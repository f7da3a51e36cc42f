#pragma once

#include <cstddef>
#include <vector>

#include "dfgm/matrix.hpp"
#include "mpc/past_input.hpp"

namespace dfgm::mpc {

/// Steps over which a controller that takes over matches the other's predicted outputs.
inline constexpr std::size_t matched_steps = 32;

/// In scaled deviations. The estimate s is the model's states, the delay line, the disturbances.
struct ObserverMatrices {
  Matrix advance{};     ///< s⁺ from (s, u, v, 1)
  Matrix output{};      ///< y from (s, u, v)
  Matrix gain{};        ///< Kalman's; empty if the state is measured
  Matrix from_model{};  ///< the first entries of s from the model's state
  Matrix to_model{};
  Matrix response{};  ///< y over `matched_steps` from (s, u, v, 1)
  Matrix matching{};  ///< the change of s for a change of that response
  std::vector<PastInput> past{};
};

}  // namespace dfgm::mpc
