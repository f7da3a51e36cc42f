#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "dfgm/device_batch.hpp"

namespace dfgm::solver {

/// Turns the user's views of device memory into the kernels' arrays, which last as long as this.
/// Each call throws `Error` on a wrong shape or pointer, or if an output overlaps another array.
class DeviceViews {
 public:
  /// `count` is the number of problems.
  DeviceViews(gpu::Runtime& runtime, std::size_t count);

  gpu::Array input(const std::string& name, const DeviceInput& view, std::size_t cols);
  gpu::Array output(const std::string& name, const std::optional<DeviceOutput>& view,
                    std::size_t cols);
  /// An output of 32-bit entries.
  const gpu::Buffer* integers(const std::string& name, const void* data, std::size_t size);

 private:
  struct Region {
    std::string name;
    const void* data;
    std::size_t rows, cols, stride, entry_bytes;
    bool written;
  };

  template <bool writable>
  gpu::Array add(const std::string& name, const DeviceView<writable>& view, std::size_t cols);
  const gpu::Buffer* borrow(const Region& region);
  static std::size_t extent(const Region& region) noexcept;
  static bool overlap(const Region& a, const Region& b) noexcept;

  gpu::Runtime& runtime_;
  std::size_t count_;
  std::vector<Region> regions_;
  std::vector<std::unique_ptr<gpu::Buffer>> buffers_;
};

}  // namespace dfgm::solver
