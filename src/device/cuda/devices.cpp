// Finding devices.
#include <map>
#include <mutex>

#include "device/cuda/cuda.hpp"
#include "device/cuda/objects.hpp"
#include "device/forks.hpp"

namespace dfgm::cuda {
namespace {

struct Registry {
  HomeProcess home;
  std::vector<CUdevice> handles;
  std::vector<Device> devices;
  std::string trouble = "NVIDIA's driver lists none";
  std::mutex mutex;
  std::map<std::size_t, std::shared_ptr<gpu::Runtime>> opened;

  Registry() {
    try {
      int count = 0;
      require_success(driver().cuDeviceGetCount(&count), "count the devices");
      for (int index = 0; index < count; ++index) {
        require_success(driver().cuDeviceGet(&handles.emplace_back(), index), "find a device");
        devices.push_back(properties(handles.back()));
      }
    } catch (const Error& error) {
      trouble = error.what();
    }
  }
};

// Never destroyed: the driver may be gone by the time static destructors run.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  require_success(driver().cuDeviceGetAttribute(&value, which, device), "query the device");
  return value;
}

Device properties(CUdevice device) {
  std::array<char, 256> name{};
  std::size_t memory = 0;
  require_success(driver().cuDeviceGetName(name.data(), name.size() - 1, device),
                  "query the device");
  require_success(driver().cuDeviceTotalMem(&memory, device), "query the device");
  const auto size = [&](CUdevice_attribute which) {
    return static_cast<std::size_t>(attribute(device, which));
  };
  return {.backend = Backend::cuda,
          .name = name.data(),
          .platform = "CUDA",
          .gpu = true,
          .compute_units = size(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .global_memory = memory,
          .local_memory = size(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .work_group_limit = size(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .fp64 = true};
}

std::vector<Device> devices() { return registry().devices; }

std::string why_no_device() { return "there is no CUDA device: " + registry().trouble; }

std::shared_ptr<gpu::Runtime> open(std::size_t device) {
  Registry& known = registry();
  if (!known.home.is_this_one()) gpu::refuse_inherited_driver("CUDA");
  const std::scoped_lock lock(known.mutex);
  std::shared_ptr<gpu::Runtime>& runtime = known.opened[device];
  if (!runtime) runtime = make_runtime(known.handles.at(device));
  return runtime;
}

}  // namespace dfgm::cuda
