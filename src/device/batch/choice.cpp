// Which batch kernels suit a plan on a device, and in what shapes. A problem's bits depend on the
// kernel, so neither the size of the batch nor the number of compute units has a say.
#include <algorithm>
#include <cmath>
#include <limits>

#include "device/batch/layout.hpp"

namespace dfgm::gpu {
namespace {

// A driver keeps a little of the local memory.
constexpr std::size_t reserved_local_bytes = 64;
constexpr std::size_t registers_of_a_unit = 65536;

// The tensor kernel knows each multiplier of a problem to 2⁻³⁹ of the largest. While the rows'
// units lie within this factor, that is in every row's units about float32's rounding of the
// largest.
constexpr double widest_tensor_spread = 0x1p15;

bool rows_have_like_units(const qp::Plan& plan) {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (std::size_t i = 0; i < plan.m; ++i) {
    const double weight = plan.rows.residual_weight[i];
    if (weight > 0) least = std::min(least, weight);
    most = std::max(most, weight);
  }
  return most <= widest_tensor_spread * least;
}

// Those whose vectors fit in a thread's registers, fastest first. A tile of rows takes 8 registers
// for λ and v, and a tile of any product 8 for its sums.
std::vector<TensorShape> tensor_shapes(const qp::Plan& plan, int architecture) {
  const std::size_t row_tiles = steps_of(plan.m, 8);
  const std::size_t column_tiles = steps_of(plan.free, 8);
  std::vector<TensorShape> shapes;
  if (8 * row_tiles + 12 * column_tiles <= 168) {
    if (architecture == 90) shapes.push_back({1, 1, 5, true});
    shapes.push_back({1, 1, 1});
    return shapes;
  }
  for (const std::size_t warps : {2U, 4U, 8U}) {
    const std::size_t own_rows = steps_of(row_tiles, warps);
    if (own_rows <= 5 && column_tiles <= 3 * warps) shapes.push_back({warps, 2, own_rows});
  }
  const std::size_t own_rows = steps_of(row_tiles, 8);
  if (own_rows <= 16 && column_tiles <= 48) {
    shapes.push_back({8, 1, own_rows <= 10 ? own_rows : steps_of(own_rows, 3)});
  }
  return shapes;
}

// A row takes 16 numbers of a thread. Where it can, a compute unit runs several groups.
std::vector<OnChipShape> on_chip_shapes(const qp::Plan& plan, Precision precision) {
  const bool narrow = precision == Precision::f32;
  const std::size_t row_lanes =
      round_up(std::max(steps_of(batch_width(plan.m), narrow ? 7 : 5), steps_of(plan.free, 4)), 4);
  std::vector<OnChipShape> shapes;
  for (const auto& [problem_lanes, local_tables] :
       {std::pair{8U, true}, std::pair{8U, false}, std::pair{4U, false}}) {
    const std::size_t threads = round_up(problem_lanes * row_lanes, 32);
    const std::size_t groups = registers_of_a_unit / (threads * (narrow ? 128 : 255));
    if (groups == 0) continue;
    const std::size_t registers = registers_of_a_unit / round_up(groups * threads, 128) / 8 * 8;
    shapes.push_back(
        {problem_lanes, row_lanes, local_tables, std::min<std::size_t>(registers, 255)});
  }
  return shapes;
}

TiledShape tiled_shape(Precision precision, const Device& device) {
  if (!device.gpu || device.work_group_limit < 64) return {1, 1, 4, 2, 8};
  if (device.work_group_limit < 128) return {8, 8, 4, 2, 8};
  return precision == Precision::f32 ? TiledShape{16, 8, 4, 2, 16, 128}
                                     : TiledShape{16, 8, 4, 2, 8};
}

}  // namespace

std::vector<BatchLayout> batch_layouts(const qp::Plan& plan, Precision precision,
                                       const Device& device, int architecture) {
  std::vector<BatchLayout> layouts;
  const auto add_if_it_fits = [&](BatchLayout layout) {
    const bool fits = layout.threads <= device.work_group_limit &&
                      layout.shared_bytes + reserved_local_bytes <= device.local_memory;
    const bool is_new =
        std::ranges::find(layouts, layout.name, &BatchLayout::name) == layouts.end();
    if (fits && is_new) layouts.push_back(std::move(layout));
  };
  if (architecture >= 80 && precision == Precision::f32 && rows_have_like_units(plan)) {
    for (const TensorShape& shape : tensor_shapes(plan, architecture)) {
      add_if_it_fits(tensor_layout(plan, shape));
    }
  }
  if (device.gpu) {
    for (const OnChipShape& shape : on_chip_shapes(plan, precision)) {
      add_if_it_fits(on_chip_layout(plan, precision, shape));
    }
  }
  // Other architectures are no faster at three TF32 products than at one of float32.
  if (architecture == 90 || (architecture == 80 && precision == Precision::f32)) {
    const bool narrow = precision == Precision::f32;
    add_if_it_fits(tiled_layout(plan, precision,
                                {16, 8, 4, 2, narrow ? 16U : 8U, narrow ? 128U : 168U, true}));
  }
  layouts.push_back(tiled_layout(plan, precision, tiled_shape(precision, device)));
  return layouts;
}

}  // namespace dfgm::gpu
