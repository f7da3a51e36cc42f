// dfgm devices
#include "command.hpp"
#include "device/cuda/cuda.hpp"
#include "device/opencl/opencl.hpp"

namespace dfgm::cli {
namespace {

Content device_fields(std::size_t index, const Device& device) {
  Content all = field(fmt::format("device {}", index), device.name);
  const auto add = [&](std::string_view name, const std::string& value) {
    all += field("", fmt::format("{:<17} {}", name, value));
  };
  add("platform", fmt::format("{} ({})", device.platform, to_string(device.backend)));
  add("type", fmt::format("{}, {}", device.gpu ? "GPU" : "not a GPU",
                          counted(device.compute_units, "compute unit")));
  add("global memory", fmt::format("{} MiB", device.global_memory >> 20));
  add("local memory", fmt::format("{} KiB", device.local_memory >> 10));
  add("work-group limit", counted(device.work_group_limit, "thread"));
  add("fp64", device.fp64 ? "yes" : "no: needs --precision f32");
  add("partitioning", device.max_sub_devices > 0
                          ? "up to " + counted(device.max_sub_devices, "sub-device")
                          : "none");
  return all;
}

}  // namespace

bool run_devices(Command& command) {
  command.parse();
  Content all = field("cpu", instruction_set());
  const std::vector<Device> found = devices();
  for (std::size_t index = 0; index < found.size(); ++index)
    all += device_fields(index, found[index]);
  if (opencl::devices().empty()) all += field("opencl", opencl::why_no_device());
  if (cuda::devices().empty()) all += field("cuda", cuda::why_no_device());
  all += field("auto",
               found.empty()
                   ? "cpu"
                   : "cpu; a GPU for large problems and batches; the device that --device names");
  print(all.text);
  return true;
}

std::vector<Device> devices_including(std::optional<int> index) {
  std::vector<Device> found = devices();
  if (index && *index >= std::ssize(found)) {
    io::fail("--device is {}, but 'dfgm devices' lists {}", *index,
             counted(found.size(), "device"));
  }
  return found;
}

}  // namespace dfgm::cli
