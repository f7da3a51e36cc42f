#include "device/cuda/driver.hpp"

namespace dfgm::cuda {
namespace {

std::string text_of(const Driver& api, CUresult code) {
  const char* text = nullptr;
  api.cuGetErrorString(code, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown", static_cast<int>(code));
}

const Driver* start_driver() {
  const Driver api;
  if (const CUresult code = api.cuInit(0); code != CUDA_SUCCESS) {
    throw Error(fmt::format("NVIDIA's driver did not start: {}", text_of(api, code)));
  }
  return new Driver(api);
}

}  // namespace

// Never destroyed: a solver may outlive the static objects.
const Driver& driver() {
  static const Driver* const instance = start_driver();
  return *instance;
}

std::string describe(CUresult code) { return text_of(driver(), code); }

void require_success(CUresult code, std::string_view action) {
  if (code != CUDA_SUCCESS)
    throw Error(fmt::format("CUDA could not {}: {}", action, describe(code)));
}

}  // namespace dfgm::cuda
