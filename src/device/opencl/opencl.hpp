// The OpenCL runtime. No OpenCL type appears outside this folder.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/runtime.hpp"
#include "dfgm/devices.hpp"

namespace dfgm::opencl {

/// The devices of every platform; empty without a driver.
std::vector<Device> devices();

/// Why that list is empty, and what to do about it.
std::string why_no_device();

/// Takes an index into that list. Throws `Error`.
std::shared_ptr<gpu::Runtime> open(std::size_t device);

/// Parts of a device that share no compute unit, with so many units each, at least 1. Throws
/// `Error`.
std::vector<std::shared_ptr<gpu::Runtime>> open_parts(std::size_t device,
                                                      std::span<const std::size_t> units);

}  // namespace dfgm::opencl
