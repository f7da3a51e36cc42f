// Stands in for the runtime in a build without CUDA.
#include "device/cuda/cuda.hpp"
#include "dfgm/error.hpp"

namespace dfgm::cuda {

std::vector<Device> devices() { return {}; }

std::string why_no_device() {
  return "this build has no CUDA: install the CUDA toolkit and configure with -DDFGM_CUDA=ON, or "
         "use opencl";
}

std::shared_ptr<gpu::Runtime> open(std::size_t /*device*/) { throw Error(why_no_device()); }

Binary compile(const gpu::Program& /*program*/, int /*architecture*/, Cache /*cache*/) {
  throw Error(why_no_device());
}

}  // namespace dfgm::cuda
