// The order in which kernels/arrays/bound.cl meets the hard rows, in its search for a feasible
// point. Each row moves its last variable, as in qp::ErrorBound.
#pragma once

#include <cstdint>
#include <vector>

#include "qp/plan.hpp"

namespace dfgm::gpu::arrays {

struct HardRow {
  double last_entry;
  std::int32_t row, first_column, last_column, unused;
};

struct HardRows {
  struct Range {
    std::int32_t first = 0, count = 0;
  };

  std::vector<HardRow> rows;
  /// For each variable, its rows if no other variable in them moves. All these can be met at once.
  std::vector<Range> alone;
  /// The others follow in runs, of which only the first row is long. The last entry ends the last.
  std::vector<std::int32_t> run_starts;
};

HardRows order_hard_rows(const qp::Plan& plan);

}  // namespace dfgm::gpu::arrays
