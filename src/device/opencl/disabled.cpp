// Stands in for the runtime in a build without OpenCL.
#include "device/opencl/opencl.hpp"
#include "dfgm/error.hpp"

namespace dfgm::opencl {

std::vector<Device> devices() { return {}; }

std::string why_no_device() { return "this build has no OpenCL: configure with -DDFGM_OPENCL=ON"; }

std::shared_ptr<gpu::Runtime> open(std::size_t /*device*/) { throw Error(why_no_device()); }

std::vector<std::shared_ptr<gpu::Runtime>> open_parts(std::size_t /*device*/,
                                                      std::span<const std::size_t> /*units*/) {
  throw Error(why_no_device());
}

}  // namespace dfgm::opencl
