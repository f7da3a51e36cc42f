#include "device/batch/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dfgm::gpu {
namespace {

// See kernels/batch/tile_on_cores.cuh. A lane's quad is its columns of two products.
std::size_t place_for_cores(const TiledShape& shape, std::size_t lots, std::size_t term,
                            std::size_t column) {
  const std::size_t quad = column % shape.columns() / 4;
  const std::size_t column_lane = quad % shape.column_lanes;
  const std::size_t pair = quad / shape.column_lanes * 2 + column % 4 / 2;
  const std::size_t product = column_lane / 4 * 2 * shape.own_quads + pair;
  const std::size_t lot = column / shape.columns() * lots + term / shape.depth;
  const std::size_t place = 8 * product + column_lane % 4 * 2 + column % 2;
  return (lot * shape.columns() + place) * shape.depth + term % shape.depth;
}

// `matrix` or its transpose, padded with zeros to whole lots of terms and whole tiles. Without
// tensor cores it is stored row by row.
Bytes tiled_table(const qp::PaddedMatrix<double>& matrix, bool transpose, const TiledShape& shape,
                  Precision precision) {
  const std::size_t terms = transpose ? matrix.cols() : matrix.rows();
  const std::size_t columns = transpose ? matrix.rows() : matrix.cols();
  const std::size_t lots = steps_of(terms, shape.depth);
  const std::size_t tiles = steps_of(columns, shape.columns());
  Bytes bytes(lots * shape.depth * tiles * shape.columns() * real_bytes(precision));
  for (std::size_t term = 0; term < terms; ++term) {
    for (std::size_t column = 0; column < columns; ++column) {
      const double entry = transpose ? matrix(column, term) : matrix(term, column);
      const std::size_t place = shape.tensor_cores ? place_for_cores(shape, lots, term, column)
                                                   : term * tiles * shape.columns() + column;
      store_reals({&entry, 1}, precision, bytes.data() + place * real_bytes(precision));
    }
  }
  return bytes;
}

// Quads of successive terms of each of `sums` sums: first the first quad of every sum.
template <class Entry>
Bytes quad_table(std::size_t sums, std::size_t terms, Precision precision, const Entry& entry) {
  Vector values(batch_width(sums) * batch_width(terms));
  for (std::size_t sum = 0; sum < sums; ++sum) {
    for (std::size_t term = 0; term < terms; ++term) {
      values[(term / 4 * batch_width(sums) + sum) * 4 + term % 4] = entry(sum, term);
    }
  }
  Bytes bytes(values.size() * real_bytes(precision));
  store_reals(values, precision, bytes.data());
  return bytes;
}

}  // namespace

std::uint64_t soft_bits(const qp::Plan& plan, std::size_t unit, std::size_t period) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (plan.rows.cap_slope[i] < 1) bits |= std::uint64_t{1} << (i / unit % period);
  }
  return bits;
}

BatchLayout tiled_layout(const qp::Plan& plan, Precision precision, const TiledShape& shape) {
  const std::size_t threads = shape.problem_lanes * shape.column_lanes;
  std::vector<std::string> files{
      "batch/piece.cl", "batch/tile.cl",
      shape.tensor_cores ? "batch/tile_on_cores.cuh" : "batch/tile_product.cl",
      "batch/tiled_phases.cl", "batch/tiled.cl"};
  if (shape.tensor_cores) files.insert(files.begin(), "batch/ptx.cuh");
  Program program =
      iteration_program(precision, threads > 1, files,
                        fmt::format("-DIN_FOURS=1 -DPROBLEM_LANES={} -DCOLUMN_LANES={} "
                                    "-DOWN_PROBLEMS={} -DOWN_QUADS={} -DDEPTH={}",
                                    shape.problem_lanes, shape.column_lanes, shape.own_problems,
                                    shape.own_quads, shape.depth));
  program.registers = shape.registers;
  const std::size_t parts =
      steps_of(std::max(plan.m, plan.n), shape.columns()) * shape.column_lanes;
  return {.name = shape.tensor_cores ? "tiled-tensor" : "tiled",
          .precision = precision,
          .program = program,
          .threads = threads,
          .problems = shape.problem_lanes * shape.own_problems,
          .scratch_width = batch_width(plan.free) + batch_width(3 * parts),
          .tile_columns = shape.columns(),
          .G = tiled_table(plan.G, false, shape, precision),
          .Gt = tiled_table(plan.G, true, shape, precision),
          .R = tiled_table(plan.R, false, shape, precision)};
}

BatchLayout on_chip_layout(const qp::Plan& plan, Precision precision, const OnChipShape& shape) {
  const std::size_t rows = batch_width(plan.m);
  const std::size_t columns = batch_width(plan.free);
  const std::size_t own_rows = steps_of(rows, shape.row_lanes);
  Program program = iteration_program(
      precision, true, {"batch/piece.cl", "batch/on_chip_products.cl", "batch/on_chip.cl"},
      fmt::format("-DIN_FOURS=1 -DROWS={} -DCOLUMNS={} -DFREE={} -DPROBLEM_LANES={} -DROW_LANES={} "
                  "-DOWN_ROWS={} -DOWN_COLUMNS={} -DLOCAL_TABLES={:d} -DSOFT_ROWS={:#x}",
                  rows, columns, plan.free, shape.problem_lanes, shape.row_lanes, own_rows,
                  steps_of(plan.free, shape.row_lanes), shape.local_tables,
                  soft_bits(plan, shape.row_lanes, own_rows)));
  program.registers = shape.registers;
  const std::size_t numbers = (4 * (rows + columns + shape.row_lanes) + 1) * shape.problem_lanes +
                              (shape.local_tables ? 2 * rows * columns : 0);
  return {.name = "on-chip",
          .precision = precision,
          .program = program,
          .threads = shape.row_lanes * shape.problem_lanes,
          .problems = 4 * shape.problem_lanes,
          .shared_bytes = round_up(numbers, 4) * real_bytes(precision),
          .G = quad_table(plan.free, plan.m, precision, transposed(plan.G)),
          .Gt = quad_table(plan.m, plan.free, precision, plan.G),
          .R = quad_table(plan.n, plan.m, precision, transposed(plan.R))};
}

}  // namespace dfgm::gpu
