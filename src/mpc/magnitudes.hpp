// The sizes from which values are too large to be meant.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "dfgm/design.hpp"

namespace dfgm::mpc {

#include "core/large_bounds.h"

/// From here on, no value of a signal of this scale is real: 1e20, or 1e10 scales if that is more.
inline double ceiling_of(double scale) noexcept {
  return infinite_bound * std::max(1.0, scale / 1e10);
}

/// A state has no scale, so this is the largest that the signals, B or C suggest, and at least 1.
/// For a completed model.
Vector state_scales(const Model& model);

/// Σ |coefficient|·scale for each row. `states` comes from `state_scales`.
Vector combined_scales(const Combination& combination, const Model& model, const Vector& states);

/// For each signal of a group of limits, in a design whose model is completed.
std::vector<BoundSizes> bound_sizes(const Design& design, std::size_t group);

}  // namespace dfgm::mpc
