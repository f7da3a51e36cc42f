#include <array>

#include "device/runtime.hpp"

namespace dfgm::gpu {

std::span<const KernelFile> kernel_files() noexcept {
  static const auto files = std::to_array<KernelFile>({
#include "core.inc"
#include "kernels.inc"
  });
  return files;
}

}  // namespace dfgm::gpu
