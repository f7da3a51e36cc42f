// The CUDA runtime. No CUDA type appears outside this folder.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/runtime.hpp"
#include "dfgm/devices.hpp"

namespace dfgm::cuda {

/// Empty without a driver.
std::vector<Device> devices();

/// Why that list is empty, and what to do about it.
std::string why_no_device();

/// Takes an index into that list. Throws `Error`.
std::shared_ptr<gpu::Runtime> open(std::size_t device);

struct Binary {
  std::string image;
  std::string log;  ///< with each kernel's registers and spills; empty if it came from the cache
};

/// From CUDA 12.9 on, the compiler keeps its results in the driver's cache on disk.
enum class Cache : std::uint8_t { use, bypass };

/// Throws `Error` unless a driver of this version, such as 12040 for CUDA 12.4, can load what
/// `compile` gives for the architecture.
void require_driver_for(int architecture, int driver_version);

/// Compiles for a compute capability such as 90. It needs no driver. Throws `Error`.
Binary compile(const gpu::Program& program, int architecture, Cache cache = Cache::use);

}  // namespace dfgm::cuda
