// The groups of kernels/large/products.cl.
#pragma once

#include <memory>
#include <string>

#include "device/runtime.hpp"
#include "dfgm/settings.hpp"

namespace dfgm::gpu::large {

/// The kernel `entry` of the file of that name, which builds on products.cl.
class TiledFunction {
 public:
  /// Throws `Error`.
  TiledFunction(Runtime& runtime, const std::string& entry, Precision precision);

  [[nodiscard]] const Function& function() const noexcept { return *function_; }
  /// For a product with a matrix, or with a transpose, whose result has so many entries.
  [[nodiscard]] Grid grid(std::size_t entries, bool transposed) const noexcept;

 private:
  std::size_t threads_ = 0;
  std::unique_ptr<Function> function_;
};

}  // namespace dfgm::gpu::large
