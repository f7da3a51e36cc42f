// Pointers of the user's. A kernel that strays ends the context for the whole process, so each is
// checked against what the driver knows of it.
#include <array>

#include "device/cuda/objects.hpp"

namespace dfgm::cuda {
namespace {

// All zero for an address that the driver does not know.
struct Place {
  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = 0;
  CUcontext context = nullptr;  // null for memory from a pool
  CUdeviceptr start = 0;        // of the allocation
  std::size_t size = 0;
};

Place place_of(CUdeviceptr address) {
  Place place;
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, which.size()> values{&place.type,    &place.managed, &place.ordinal,
                                         &place.context, &place.start,   &place.size};
  require_success(
      driver().cuPointerGetAttributes(which.size(), which.data(), values.data(), address),
      "look up a pointer");
  return place;
}

void require_owner(const Place& place, CUcontext context, CUdevice device,
                   const std::string& name) {
  CUdevice owner = 0;
  require_success(driver().cuDeviceGet(&owner, place.ordinal), "look up a pointer");
  if (owner != device) {
    throw Error(fmt::format("{} lies on CUDA's device {}, but the solver runs on another", name,
                            place.ordinal));
  }
  if (place.context != nullptr && place.context != context) {
    throw Error(fmt::format("{} must belong to the device's primary context", name));
  }
}

}  // namespace

std::unique_ptr<gpu::Buffer> borrow(CUcontext context, CUdevice device, const void* data,
                                    std::size_t bytes, const std::string& name) {
  const Current current(context);
  auto memory = std::make_unique<Memory>();
  memory->address = reinterpret_cast<CUdeviceptr>(data);
  const Place place = place_of(memory->address);
  if (place.type != CU_MEMORYTYPE_DEVICE && place.managed == 0) {
    throw Error(fmt::format(
        "{} does not point to a CUDA device's memory: it is on the host, or was freed", name));
  }
  if (place.managed == 0) require_owner(place, context, device, name);

  const std::size_t room = place.start + place.size - memory->address;
  if (bytes > room) {
    throw Error(
        fmt::format("{} needs {} bytes, but its allocation ends after {}", name, bytes, room));
  }
  // A range of addresses may be reserved, and mapped only in part.
  if (bytes > 0 && place_of(memory->address + bytes - 1).type == 0) {
    throw Error(fmt::format("{} needs {} bytes, but not all of them are mapped", name, bytes));
  }
  return memory;
}

}  // namespace dfgm::cuda
