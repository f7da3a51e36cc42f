// Kernels are compiled at set-up, for the problem's sizes, by NVRTC.
#include <cuda.h>
#include <nvrtc.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "device/cuda/cuda.hpp"
#include "device/cuda/library.hpp"

namespace dfgm::cuda {
namespace {

struct Compiler {
  std::string file = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
  Library library{{file, DFGM_CUDA_LIBRARIES "/" + file, "/usr/local/cuda/lib64/" + file},
                  "install the CUDA toolkit's NVRTC, or add its folder to LD_LIBRARY_PATH"};
  DFGM_IMPORT(nvrtcVersion);
  DFGM_IMPORT(nvrtcGetErrorString);
  DFGM_IMPORT(nvrtcGetNumSupportedArchs);
  DFGM_IMPORT(nvrtcGetSupportedArchs);
  DFGM_IMPORT(nvrtcCreateProgram);
  DFGM_IMPORT(nvrtcDestroyProgram);
  DFGM_IMPORT(nvrtcCompileProgram);
  DFGM_IMPORT(nvrtcGetProgramLogSize);
  DFGM_IMPORT(nvrtcGetProgramLog);
  DFGM_IMPORT(nvrtcGetCUBINSize);
  DFGM_IMPORT(nvrtcGetCUBIN);
  DFGM_IMPORT(nvrtcGetPTXSize);
  DFGM_IMPORT(nvrtcGetPTX);
  int major = 0;
  int minor = 0;

  // NVRTC asks the system's loader for its other half, and that may not know the folder.
  Compiler() {
    nvrtcVersion(&major, &minor);
    library.load_neighbour(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  }
};

const Compiler& compiler() {
  static const Compiler* const instance = new Compiler;
  return *instance;
}

// The newest architecture that the compiler knows and the device can run.
int known_architecture(int architecture) {
  int count = 0;
  compiler().nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(static_cast<std::size_t>(count));
  compiler().nvrtcGetSupportedArchs(known.data());
  std::erase_if(known, [&](int candidate) { return candidate > architecture; });
  if (known.empty()) {
    throw Error(
        fmt::format("the GPU's compute capability {}.{} is too old for CUDA {}: use opencl, or "
                    "build dfgm with CUDA 12, which serves from 5.0",
                    architecture / 10, architecture % 10, CUDA_VERSION / 1000));
  }
  return std::ranges::max(known);
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  get_size(program, &size);
  std::string text(size, '\0');
  if (size > 0) get(program, text.data());
  return text;
}

}  // namespace

// Machine code loads on any driver of the compiler's major version, but PTX only on one as new.
void require_driver_for(int architecture, int driver_version) {
  const Compiler& api = compiler();
  const int minor = known_architecture(architecture) == architecture ? 0 : api.minor;
  if (driver_version >= 1000 * api.major + 10 * minor) return;
  throw Error(fmt::format(
      "NVIDIA's driver is for CUDA {}.{}, but kernels from NVRTC {}.{} need one for CUDA {}.{} or "
      "later: update the driver, or use opencl",
      driver_version / 1000, driver_version % 1000 / 10, api.major, api.minor, api.major, minor));
}

// For a GPU newer than the compiler, the image is PTX, which the driver translates.
Binary compile(const gpu::Program& program, int architecture, Cache cache) {
  const Compiler& api = compiler();
  const int target = known_architecture(architecture);
  const bool native = target == architecture;
  std::istringstream words(fmt::format("{} -std=c++17 -w -Xptxas=-v -arch={}_{}{}", program.defines,
                                       native ? "sm" : "compute", target,
                                       native && target == 90 ? "a" : ""));
  std::vector<std::string> options{std::istream_iterator<std::string>(words), {}};
  if (program.registers < gpu::Program{}.registers) {
    options.push_back(fmt::format("-maxrregcount={}", program.registers));
  }
  const bool has_cache = std::pair(api.major, api.minor) >= std::pair(12, 9);
  if (cache == Cache::bypass && has_cache) options.emplace_back("--no-cache");
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), &std::string::c_str);

  nvrtcProgram handle = nullptr;
  nvrtcResult code = api.nvrtcCreateProgram(&handle, gpu::source_of("cuda.cuh", program).c_str(),
                                            "dfgm.cu", 0, nullptr, nullptr);
  Binary binary;
  if (code == NVRTC_SUCCESS) {
    code = api.nvrtcCompileProgram(handle, static_cast<int>(pointers.size()), pointers.data());
    binary.log = fetch(handle, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
    std::erase(binary.log, '\0');
    binary.image = native ? fetch(handle, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                          : fetch(handle, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
    api.nvrtcDestroyProgram(&handle);
  }
  if (code != NVRTC_SUCCESS) {
    throw Error(fmt::format("CUDA could not build a kernel ({}): {}", api.nvrtcGetErrorString(code),
                            gpu::first_error(binary.log)));
  }
  return binary;
}

}  // namespace dfgm::cuda
