#include "solver/batch/devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "device/opencl/opencl.hpp"
#include "dfgm/devices.hpp"
#include "dfgm/error.hpp"
#include "solver/backends.hpp"
#include "solver/batch/choice.hpp"

namespace dfgm::solver {
namespace {

void check_listed(std::span<const BatchDevice> listed, std::size_t position, Backend backend) {
  const BatchDevice& device = listed[position];
  const std::vector<Device> all = devices();
  const auto index = static_cast<std::size_t>(device.index);
  if (index >= all.size()) {
    throw Error(fmt::format("device is {}, but {}", device.index,
                            all.empty() ? opencl::why_no_device()
                                        : fmt::format("the devices are 0 to {}", all.size() - 1)));
  }
  if (backend != Backend::automatic && backend != all[index].backend) {
    throw Error(fmt::format("device {} belongs to the {} back end, but backend is {}", index,
                            to_string(all[index].backend), to_string(backend)));
  }
  for (const BatchDevice& earlier : listed.first(position)) {
    if (earlier.index != device.index || (earlier.compute_units && device.compute_units)) continue;
    throw Error(
        fmt::format("device {} is listed twice, so each must have its compute units", index));
  }
  if (device.compute_units && all[index].max_sub_devices == 0) {
    throw Error(fmt::format("device {}, {}, cannot be partitioned", index, all[index].name));
  }
  if (device.compute_units.value_or(1) < 1) {
    throw Error(fmt::format("a part of device {} has {} compute units, but must have at least 1",
                            index, *device.compute_units));
  }
}

// The parts of one device are cut together, so that they share no compute unit.
std::shared_ptr<gpu::Runtime> open_listed(std::span<const BatchDevice> listed,
                                          std::size_t position) {
  const int index = listed[position].index;
  if (!listed[position].compute_units) {
    Settings whole{.backend = devices()[static_cast<std::size_t>(index)].backend, .device = index};
    return open_device(whole);
  }
  std::vector<std::size_t> units;
  for (const BatchDevice& part : listed) {
    if (part.index == index) units.push_back(static_cast<std::size_t>(*part.compute_units));
  }
  const auto earlier = std::ranges::count(listed.first(position), index, &BatchDevice::index);
  return opencl::open_parts(static_cast<std::size_t>(index), units)
      .at(static_cast<std::size_t>(earlier));
}

}  // namespace

Devices open_devices(const qp::Plan& plan, const Settings& settings,
                     const std::vector<BatchDevice>& listed, bool named, std::size_t piece) {
  for (std::size_t k = 0; k < listed.size(); ++k) check_listed(listed, k, settings.backend);
  Devices opened{.listed = listed, .named = named, .room = std::bit_ceil(piece)};
  for (std::size_t k = 0; k < listed.size(); ++k) {
    const std::shared_ptr<gpu::Runtime> runtime = open_listed(listed, k);
    const Device& device = runtime->device();
    if (k == 0) opened.backend = device.backend;
    if (!plan.has_iteration()) continue;
    // A GPU checks a result far faster than the host; a device that is the host's processor does
    // not.
    opened.workers.push_back(settings.iterations && device.gpu && device.fp64
                                 ? make_solving_worker(*runtime, plan, settings, opened.room)
                                 : make_iterating_worker(*runtime, plan, settings.precision,
                                                         opened.room,
                                                         batch_lead_in(plan, device.gpu, named)));
  }
  return opened;
}

}  // namespace dfgm::solver
