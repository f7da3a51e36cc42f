// How the one-launch kernel lays a problem over a CUDA device. kernels/large/slab.cuh has the
// terms.
#pragma once

#include <cstddef>
#include <optional>

#include "device/protocol.hpp"
#include "device/runtime.hpp"

namespace dfgm::gpu::large {

struct Layout {
  Precision precision = Precision::f32;
  bool gram = false;  ///< the matrix is GG', and an iteration has one exchange; else G, and two
  std::size_t columns = 0;  ///< of the matrix
  std::size_t blocks = 0;
  std::size_t warps = 0;  ///< of workers
  std::size_t width = 0;  ///< columns a worker
  std::size_t layers = 0;
  std::size_t layers_in_registers = 0;
  std::size_t layers_in_shared = 0;
  int launch_iterations = 0;  ///< the most in one launch
  int patience = 1 << 22;     ///< polls before a wait is given up: over a second

  [[nodiscard]] std::size_t depth() const noexcept { return 16 / real_bytes(precision); }
  [[nodiscard]] std::size_t rows() const noexcept { return layers * depth(); }
  [[nodiscard]] std::size_t padded_columns() const noexcept { return 32 * warps * width; }
  [[nodiscard]] std::size_t layer_bytes() const noexcept { return 16 * padded_columns(); }
  [[nodiscard]] bool is_on_chip() const noexcept {
    return layers_in_registers + layers_in_shared == layers;
  }
  [[nodiscard]] std::size_t mail_bytes() const noexcept;
  [[nodiscard]] Grid grid() const noexcept;
  [[nodiscard]] Program program() const;
};

/// With that matrix, on at most that many blocks. Empty if the problem is too large for them.
std::optional<Layout> lay_out(const Shape& shape, Precision precision, bool gram,
                              std::size_t blocks, std::size_t shared_bytes);

/// The faster of the two matrices, on all of the device but a few multiprocessors.
std::optional<Layout> choose_layout(const Shape& shape, Precision precision, const Device& device);

}  // namespace dfgm::gpu::large
