#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

#include "device/cuda/library.hpp"

namespace dfgm::cuda {

/// The functions of the driver that we call.
struct Driver {
  Library library{{"libcuda.so.1"},
                  fmt::format("install NVIDIA's driver for CUDA {}", CUDA_VERSION / 1000)};
  DFGM_IMPORT(cuInit);
  DFGM_IMPORT(cuDriverGetVersion);
  DFGM_IMPORT(cuGetErrorString);
  DFGM_IMPORT(cuDeviceGetCount);
  DFGM_IMPORT(cuDeviceGet);
  DFGM_IMPORT(cuDeviceGetName);
  DFGM_IMPORT(cuDeviceGetAttribute);
  DFGM_IMPORT(cuDeviceTotalMem);
  DFGM_IMPORT(cuDevicePrimaryCtxRetain);
  DFGM_IMPORT(cuCtxPushCurrent);
  DFGM_IMPORT(cuCtxPopCurrent);
  DFGM_IMPORT(cuMemGetInfo);
  DFGM_IMPORT(cuMemAlloc);
  DFGM_IMPORT(cuMemFree);
  DFGM_IMPORT(cuMemHostAlloc);
  DFGM_IMPORT(cuMemHostGetDevicePointer);
  DFGM_IMPORT(cuMemFreeHost);
  DFGM_IMPORT(cuPointerGetAttributes);
  DFGM_IMPORT(cuMemcpyHtoDAsync);
  DFGM_IMPORT(cuMemcpyDtoHAsync);
  DFGM_IMPORT(cuMemsetD8Async);
  DFGM_IMPORT(cuModuleLoadData);
  DFGM_IMPORT(cuModuleGetFunction);
  DFGM_IMPORT(cuFuncGetAttribute);
  DFGM_IMPORT(cuFuncSetAttribute);
  DFGM_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  DFGM_IMPORT(cuLaunchKernelEx);
  DFGM_IMPORT(cuStreamCreate);
  DFGM_IMPORT(cuStreamDestroy);
  DFGM_IMPORT(cuStreamQuery);
  DFGM_IMPORT(cuStreamSynchronize);
  DFGM_IMPORT(cuEventCreate);
  DFGM_IMPORT(cuEventDestroy);
  DFGM_IMPORT(cuEventRecord);
  DFGM_IMPORT(cuEventElapsedTime);
};

/// Loads and starts the driver. Throws `Error` if there is none, and then only.
const Driver& driver();

/// For whoever has a context. Making that started the driver, so nothing is left to throw.
// NOLINTNEXTLINE(bugprone-exception-escape)
inline const Driver& started_driver() noexcept { return driver(); }

std::string describe(CUresult code);
/// Throws `Error` unless the call that was to do `action` succeeded.
void require_success(CUresult code, std::string_view action);

/// Makes a context current for a scope, and then gives the thread its own back.
class Current {
 public:
  explicit Current(CUcontext context) noexcept
      : code_(started_driver().cuCtxPushCurrent(context)) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    CUcontext context = nullptr;
    if (code_ == CUDA_SUCCESS) started_driver().cuCtxPopCurrent(&context);
  }

 private:
  CUresult code_;
};

}  // namespace dfgm::cuda
