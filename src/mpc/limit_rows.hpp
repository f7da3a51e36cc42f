// The rows of a controller's QP, for a completed design.
#pragma once

#include <vector>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"
#include "mpc/trajectory.hpp"

namespace dfgm::mpc {

/// By group, then by step. Their offsets still lack the signals' constant parts.
std::vector<Row> limit_rows(const Design& design, const Predictor& predictor);

/// For those rows, sets A, the soft weights, the maps of l and u, and the warm start.
void condense_rows(const Design& design, const Predictor& predictor, const Trajectory& path,
                   Condensed& condensed);

}  // namespace dfgm::mpc
