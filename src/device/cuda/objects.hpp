// The runtime's objects.
#pragma once

#include <bit>
#include <memory>

#include "device/cuda/driver.hpp"
#include "device/runtime.hpp"

namespace dfgm::cuda {

struct Memory : gpu::Buffer {
  CUdeviceptr address = 0;
  std::byte* mapped = nullptr;

  [[nodiscard]] std::byte* host() const noexcept override { return mapped; }
  [[nodiscard]] void* pointer() const noexcept override { return std::bit_cast<void*>(address); }
};

struct Entry : gpu::Function {
  CUfunction function = nullptr;
};

int attribute(CUdevice device, CUdevice_attribute which);
Device properties(CUdevice device);

/// See `Runtime::borrow`. `context` is the primary one of `device`.
std::unique_ptr<gpu::Buffer> borrow(CUcontext context, CUdevice device, const void* data,
                                    std::size_t bytes, const std::string& name);
std::unique_ptr<gpu::Queue> make_queue(CUcontext context, bool profile);
std::shared_ptr<gpu::Runtime> make_runtime(CUdevice device);

}  // namespace dfgm::cuda
