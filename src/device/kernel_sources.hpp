#pragma once

#include <span>
#include <string_view>

namespace dfgm::gpu {

struct KernelFile {
  std::string_view name;  ///< from kernels/, such as "row.cl"
  std::string_view text;
};

/// Every file under kernels/, which the build embeds.
std::span<const KernelFile> kernel_files() noexcept;

}  // namespace dfgm::gpu
