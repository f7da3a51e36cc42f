// Finding and partitioning devices.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "device/forks.hpp"
#include "device/opencl/objects.hpp"
#include "device/opencl/opencl.hpp"
#include "dfgm/error.hpp"

namespace dfgm::opencl {
namespace {

using Runtimes = std::vector<std::shared_ptr<gpu::Runtime>>;

// A missing or broken driver shows as an error code and an empty list.
std::vector<cl::Device> usable_devices() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> usable;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    for (const cl::Device& device : found) {
      if (device.getInfo<CL_DEVICE_AVAILABLE>() != 0 &&
          device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0) {
        usable.push_back(device);
      }
    }
  }
  return usable;
}

struct Registry {
  Registry() {
    for (const cl::Device& handle : handles) devices.push_back(properties(handle));
  }

  HomeProcess home;
  const std::vector<cl::Device> handles = usable_devices();
  std::vector<Device> devices;
  std::mutex mutex;
  // By device and the units of its parts, of which a whole device has none.
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, Runtimes> opened;
};

// Never destroyed: a driver may be gone by the time static destructors run.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Runtimes partition(cl::Device device, std::span<const std::size_t> units) {
  const Device whole = properties(device);
  const std::size_t sum = std::accumulate(units.begin(), units.end(), std::size_t{0});
  if (sum > whole.compute_units) {
    throw Error(fmt::format("parts of {} take {} compute units, but it has {}", whole.name, sum,
                            whole.compute_units));
  }
  std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS};
  for (const std::size_t count : units)
    counts.push_back(static_cast<cl_device_partition_property>(count));
  counts.insert(counts.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
  std::vector<cl::Device> parts;
  require_success(device.createSubDevices(counts.data(), &parts), "partition the device");
  Runtimes runtimes;
  for (const cl::Device& part : parts) runtimes.push_back(make_runtime(part));
  return runtimes;
}

}  // namespace

bool has_extension(const cl::Device& device, std::string_view name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

Device properties(const cl::Device& device) {
  const auto item_limits = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  cl_uint sub_devices = 0;
  device.getInfo(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, &sub_devices);
  return {
      .backend = Backend::opencl,
      .name = device.getInfo<CL_DEVICE_NAME>(),
      .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
      .gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0,
      .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .global_memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .work_group_limit = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                   item_limits.empty() ? 1 : item_limits.front()),
      .fp64 = has_extension(device, "cl_khr_fp64"),
      .max_sub_devices = sub_devices > 1 ? sub_devices : 0};
}

std::vector<Device> devices() { return registry().devices; }

std::string why_no_device() {
  return "there is no OpenCL device: install your GPU's driver, or pocl-opencl-icd";
}

std::shared_ptr<gpu::Runtime> open(std::size_t device) { return open_parts(device, {}).front(); }

Runtimes open_parts(std::size_t device, std::span<const std::size_t> units) {
  Registry& known = registry();
  if (!known.home.is_this_one()) gpu::refuse_inherited_driver("OpenCL");
  const std::scoped_lock lock(known.mutex);
  const cl::Device& handle = known.handles.at(device);
  Runtimes& runtimes = known.opened[{device, {units.begin(), units.end()}}];
  if (runtimes.empty()) {
    runtimes = units.empty() ? Runtimes{make_runtime(handle)} : partition(handle, units);
  }
  return runtimes;
}

}  // namespace dfgm::opencl
