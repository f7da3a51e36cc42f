// How a batch kernel is built and launched for a plan, and the kernels that there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/batch/batch.hpp"
#include "device/kernel_choice.hpp"

namespace dfgm::gpu {

struct BatchLayout {
  std::string name;
  Precision precision = Precision::f32;
  Program program{};
  std::size_t threads = 1;   ///< in a group
  std::size_t problems = 1;  ///< of a group
  std::size_t shared_bytes = 0;
  std::size_t speed = 1;  ///< of the slowest device that can run it, over that of a slow GPU
  std::size_t scratch_width = 0;  ///< numbers a problem, beyond those of kernels/batch/piece.cl
  std::size_t tile_columns = 0;   ///< not 0: the kernel has phases, and tiles of this width
  Bytes G{}, Gt{}, R{};
};

/// Bit (i / unit) % period is set if row i is soft.
std::uint64_t soft_bits(const qp::Plan& plan, std::size_t unit, std::size_t period);

// The names in each shape are those of the kernel's files.

struct TiledShape {
  std::size_t problem_lanes, column_lanes, own_problems, own_quads, depth;
  std::size_t registers = 255;
  bool tensor_cores = false;  ///< then `depth` terms are 64 bytes

  [[nodiscard]] std::size_t columns() const noexcept { return 4 * column_lanes * own_quads; }
};

/// kernels/batch/tiled.cl, which takes any size.
BatchLayout tiled_layout(const qp::Plan& plan, Precision precision, const TiledShape& shape);

struct OnChipShape {
  std::size_t problem_lanes, row_lanes;
  bool local_tables;
  std::size_t registers = 255;
};

/// kernels/batch/on_chip.cl, for small problems on a GPU.
BatchLayout on_chip_layout(const qp::Plan& plan, Precision precision, const OnChipShape& shape);

struct TensorShape {
  std::size_t warps, stacks, rows_at_once;
  bool warpgroup = false;  ///< architecture 90 only, with one warp and one stack
};

/// kernels/batch/tensor.cuh, for float32 on CUDA from architecture 80.
BatchLayout tensor_layout(const qp::Plan& plan, const TensorShape& shape);

/// The kernels that suit the plan and fit the device, fastest first. There is always one.
std::vector<BatchLayout> batch_layouts(const qp::Plan& plan, Precision precision,
                                       const Device& device, int architecture);

/// With no known-answer check. Throws `Error`.
std::unique_ptr<BatchKernel> load_batch_kernel(Runtime& runtime, const qp::Plan& plan,
                                               const BatchLayout& layout,
                                               std::size_t launch_operations = watchdog_operations);

}  // namespace dfgm::gpu
