#include "device/arrays/hard_rows.hpp"

#include <algorithm>
#include <utility>

#include "qp/floating_point.hpp"

namespace dfgm::gpu::arrays {
namespace {

/// One thread sums a row of up to this many columns sooner than a team can share it.
constexpr int short_row = 48;

std::vector<HardRow> movable_rows(const qp::Plan& plan) {
  std::vector<HardRow> rows;
  for (std::size_t i = 0; i < plan.m && !plan.singular; ++i) {
    if (plan.rows.soft_linear[i] < qp::infinity || plan.rows.scale[i] == 0) continue;
    const double* row = plan.A_rows.row(i);
    std::int32_t first = 0;
    auto last = static_cast<std::int32_t>(plan.n - 1);
    while (row[first] == 0) ++first;
    while (row[last] == 0) --last;
    rows.push_back({row[last], static_cast<std::int32_t>(i), first, last, 0});
  }
  return rows;
}

// For each variable: whether a row of its own holds another that moves.
std::vector<bool> waiting_variables(const qp::Plan& plan, const std::vector<HardRow>& rows) {
  std::vector<bool> moves(plan.n);
  for (const HardRow& hard : rows) moves[hard.last_column] = true;
  std::vector<bool> waits(plan.n);
  for (const HardRow& hard : rows) {
    for (std::int32_t j = hard.first_column; j < hard.last_column; ++j) {
      if (moves[j] && plan.A_rows(hard.row, j) != 0) waits[hard.last_column] = true;
    }
  }
  return waits;
}

}  // namespace

HardRows order_hard_rows(const qp::Plan& plan) {
  HardRows order{movable_rows(plan), std::vector<HardRows::Range>(plan.n), {}};
  const std::vector<bool> waits = waiting_variables(plan, order.rows);
  std::ranges::stable_sort(order.rows, {}, [&](const HardRow& hard) {
    return std::pair<bool, int>(waits[hard.last_column], hard.last_column);
  });
  std::int32_t k = 0;
  for (const HardRow& hard : order.rows) {
    if (!waits[hard.last_column]) {
      HardRows::Range& range = order.alone[hard.last_column];
      if (range.count++ == 0) range.first = k;
    } else if (order.run_starts.empty() || hard.last_column - hard.first_column >= short_row) {
      order.run_starts.push_back(k);
    }
    ++k;
  }
  order.run_starts.push_back(k);
  return order;
}

}  // namespace dfgm::gpu::arrays
