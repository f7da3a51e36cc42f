// One problem on many compute units: the two forms of `Kernel::spread`, which
// docs/large-problems.md describes. They need m > 0 and free > 0, have no known-answer check, and
// throw `Error`.
#pragma once

#include <memory>

#include "device/device_backend.hpp"
#include "device/large/layout.hpp"

namespace dfgm::gpu::large {

/// CUDA's: the matrix stays on the chip, and the blocks exchange vectors within one launch. Null if
/// the device cannot run all the layout's blocks at once.
std::unique_ptr<DeviceBackend> make_one_launch(Runtime& runtime, const qp::Plan& plan,
                                               const Layout& layout, bool profile);

/// For any device and size: one launch an iteration with GG', or two with G.
std::unique_ptr<DeviceBackend> make_phases(Runtime& runtime, const qp::Plan& plan,
                                           Precision precision, bool gram, bool profile);

/// Puts those of the plan's matrices that have `least_bytes` on the device, in float64. Every
/// product must pass a `Checksum` on the host. Null if no matrix is that large, or the device lacks
/// float64 or the room.
std::unique_ptr<qp::ProductDevice> make_products(Runtime& runtime, const qp::Plan& plan,
                                                 std::size_t least_bytes);

/// G or GG'.
qp::PaddedMatrix<double> matrix_of(const qp::Plan& plan, bool gram);

/// The kernel `entry` of the file of that name, which builds on kernels/large/products.cl.
struct Tiling {
  /// The rows of a product that a group takes, or the columns of one with a transpose.
  static constexpr std::size_t entries_of_group = 8;

  Tiling(const Device& device, const std::string& entry, Precision precision);
  [[nodiscard]] Grid grid(std::size_t entries) const noexcept {
    return {.groups = steps_of(entries, entries_of_group), .threads = threads};
  }

  std::size_t threads;
  Program program;
};
Tiling build_tiling(Runtime& runtime, const std::string& entry, Precision precision);

}  // namespace dfgm::gpu::large
