#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "design/loops/draws.hpp"

namespace dfgm::design {

/// Half the span of a signal's first bounds or, with one bound, its distance from `usual`. Unset if
/// that is 0 or there is no bound. A bound that is far beyond both the other and `scale` stands for
/// infinity, and would hide violations of the other, so it does not count.
std::optional<double> limit_size(const Limit& limit, std::size_t signal, double usual,
                                 double scale);

/// Sets the testbed's `watched`, given its plant. Left out are the hard limits of inputs and rates,
/// which the controller enforces itself, limits that hold only at the end of the horizon, and
/// limits on states unless the plant's states are the model's. Unless it is empty, `demand` stands
/// in for the outputs' scales.
std::vector<WatchedLimit> set_watched(Testbed& testbed, const Design& design, bool same_states,
                                      const Vector& demand);

/// Empty if it has none.
std::string unit_of(const Model& model, const WatchedLimit& limit);
/// The names of the limits that `set_watched` leaves out, but for those that the controller
/// enforces.
std::vector<std::string> unwatched_limits(const Draws& draws);

}  // namespace dfgm::design
