// The tables of the tensor kernel. kernels/batch/split_product.cuh explains their numbers.
#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstring>

#include "device/batch/layout.hpp"

namespace dfgm::gpu {
namespace {

// A table's entries are at most 2 to this power, and float16 reaches almost 2¹⁶.
constexpr int table_exponent = 14;
constexpr double low_factor = 2048;

// Where the high or the `low` part of a term lies among the float16 of one tile of outputs.
// Two tiles of terms share a lane's four words, and one that is `alone` at the end has two.
std::size_t place_for_warps(std::size_t output, std::size_t term, bool low, bool alone) {
  const std::size_t lane = 4 * output + term % 8 / 2;
  const std::size_t word =
      alone ? 2 * lane + (low ? 0 : 1) : 4 * lane + (low ? 2 : 0) + term / 8 % 2;
  return term / 16 * 256 + 2 * word + term % 2;
}

// Blocks of 8 × 8: two of high parts, then two of low parts.
std::size_t place_for_warpgroup(std::size_t output, std::size_t term, bool low) {
  return term / 16 * 256 + (low ? 128 : 0) + term / 8 % 2 * 64 + 8 * output + term % 8;
}

// entry(output, term) times 2^exponent, padded with zeros to `output_tiles`.
template <class Entry>
Bytes split_table(bool warpgroup, std::size_t outputs, std::size_t output_tiles, std::size_t terms,
                  int exponent, const Entry& entry) {
  const std::size_t tile_length = 16 * round_up(terms, warpgroup ? 16 : 8);
  std::vector<Eigen::half> halves(output_tiles * tile_length, Eigen::half(0));
  for (std::size_t output = 0; output < outputs; ++output) {
    Eigen::half* tile = halves.data() + output / 8 * tile_length;
    for (std::size_t term = 0; term < terms; ++term) {
      const double value = std::ldexp(entry(output, term), exponent);
      const Eigen::half high(value);
      const Eigen::half low((value - static_cast<double>(high)) * low_factor);
      const bool alone = term / 16 * 16 + 8 >= terms;
      if (warpgroup) {
        tile[place_for_warpgroup(output % 8, term, false)] = high;
        tile[place_for_warpgroup(output % 8, term, true)] = low;
        if (alone) tile[place_for_warpgroup(output % 8, term + 8, true)] = high;
      } else {
        tile[place_for_warps(output % 8, term, false, alone)] = high;
        tile[place_for_warps(output % 8, term, true, alone)] = low;
      }
    }
  }
  const auto bytes = std::as_bytes(std::span(halves));
  return {bytes.begin(), bytes.end()};
}

// R's, and then the inverse of its scale.
Bytes recovery_table(bool warpgroup, const qp::Plan& plan, std::size_t output_tiles) {
  double largest = 0;
  for (std::size_t i = 0; i < plan.m; ++i) {
    for (std::size_t j = 0; j < plan.n; ++j) largest = std::max(largest, std::abs(plan.R(i, j)));
  }
  int size = 0;
  std::frexp(largest, &size);
  Bytes table = split_table(warpgroup, plan.n, output_tiles, plan.m, table_exponent - size,
                            transposed(plan.R));
  const float unit = std::ldexp(1.0F, size - table_exponent);
  const auto bytes = std::as_bytes(std::span(&unit, 1));
  table.insert(table.end(), bytes.begin(), bytes.end());
  return table;
}

}  // namespace

BatchLayout tensor_layout(const qp::Plan& plan, const TensorShape& shape) {
  const auto [warps, stacks, rows_at_once, warpgroup] = shape;
  const std::size_t teams = warpgroup ? 4 : 1;
  const std::size_t row_tiles = steps_of(plan.m, 8);
  const std::size_t column_tiles = steps_of(plan.free, 8);
  const std::size_t own_rows = round_up(steps_of(row_tiles, warps), warpgroup ? 1 : rows_at_once);
  const std::size_t own_columns = steps_of(column_tiles, warps);
  const std::size_t R_tables = steps_of(plan.n, 8 * warps * own_columns);
  BatchLayout layout{
      .name = warpgroup ? "tensor-warpgroup" : "tensor",
      .threads = 32 * warps * teams,
      .problems = 16 * stacks * teams,
      .speed = 16,
      .G = split_table(warpgroup, plan.free, warps * own_columns, plan.m, table_exponent,
                       transposed(plan.G)),
      .Gt = split_table(warpgroup, plan.m, warps * own_rows, plan.free, table_exponent, plan.G),
      .R = recovery_table(warpgroup, plan, R_tables * warps * own_columns)};

  // The kernel's `Shared`: the tables, and for each warp its bounds, its rows' constants and its
  // exchanges.
  const std::size_t exchanged = warps > 1 ? 512 * (own_rows + own_columns) + 128 : 16;
  layout.shared_bytes = (warpgroup ? (1 + R_tables) * layout.G.size() + layout.Gt.size() : 16) +
                        teams * warps * (stacks * (1024 * own_rows + exchanged) + 96 * own_rows);
  layout.program = iteration_program(
      Precision::f32, true,
      {"batch/piece.cl", "batch/ptx.cuh", "batch/split_product.cuh", "batch/warps.cuh",
       warpgroup ? "batch/warpgroup_step.cuh" : "batch/warp_step.cuh", "batch/tensor_state.cuh",
       "batch/tensor.cuh"},
      fmt::format("-DROWS={} -DROW_TILES={} -DCOLUMN_TILES={} -DWARPGROUP={:d} -DTEAMS={} "
                  "-DWARPS={} -DSTACKS={} -DOWN_ROWS={} -DOWN_COLUMNS={} -DROWS_AT_ONCE={} "
                  "-DR_TABLES={} -DG_EXPONENT={} -DSOFT_TILES={:#x} -DSHARED_BYTES={}",
                  batch_width(plan.m), row_tiles, column_tiles, warpgroup, teams, warps, stacks,
                  own_rows, own_columns, rows_at_once, R_tables, table_exponent,
                  soft_bits(plan, 8, own_rows), layout.shared_bytes));
  return layout;
}

}  // namespace dfgm::gpu
