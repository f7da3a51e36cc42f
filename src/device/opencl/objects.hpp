// The runtime's objects, through the Khronos bindings.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>
#include <string_view>

#include "device/runtime.hpp"

namespace dfgm::opencl {

std::string describe(cl_int code);
/// Throws `Error` unless the call that was to do `action` succeeded.
void require_success(cl_int code, std::string_view action);

bool has_extension(const cl::Device& device, std::string_view name);
Device properties(const cl::Device& device);

struct Memory : gpu::Buffer {
  cl::Buffer buffer;
};

struct Entry final : gpu::Function {
  mutable cl::Kernel kernel;  // holds the arguments of the last launch
};

std::unique_ptr<gpu::Queue> make_queue(cl::CommandQueue queue, bool profile);
std::shared_ptr<gpu::Runtime> make_runtime(const cl::Device& device);

}  // namespace dfgm::opencl
