// Takes the place of the library's list of kernel files, to add those of ports/.
#include <array>

#include "device/runtime.hpp"

namespace dfgm::gpu {

std::span<const KernelFile> kernel_files() noexcept {
  static const auto files = std::to_array<KernelFile>({
#include "core.inc"
#include "kernels.inc"
#include "ports.inc"
  });
  return files;
}

}  // namespace dfgm::gpu
