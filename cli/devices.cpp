#include "devices.hpp"

#include "device/cuda/cuda.hpp"
#include "device/opencl/opencl.hpp"
#include "io/errors.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

void print_device(std::size_t index, const Device& device) {
  const auto print_property = [](std::string_view name, const std::string& value) {
    print_field("", fmt::format("{:<17} {}", name, value));
  };
  print_field(fmt::format("device {}", index), device.name);
  print_property("platform", fmt::format("{} ({})", device.platform, to_string(device.backend)));
  print_property("type", fmt::format("{}, {}", device.gpu ? "GPU" : "not a GPU",
                                     counted(device.compute_units, "compute unit")));
  print_property("global memory", fmt::format("{} MiB", device.global_memory >> 20));
  print_property("local memory", fmt::format("{} KiB", device.local_memory >> 10));
  print_property("work-group limit", counted(device.work_group_limit, "thread"));
  print_property("fp64", device.fp64 ? "yes" : "no: needs --precision f32");
  print_property("partitioning", device.max_sub_devices > 0
                                     ? "up to " + counted(device.max_sub_devices, "sub-device")
                                     : "none");
}

}  // namespace

void print_devices() {
  print_field("cpu", instruction_set());
  const std::vector<Device> found = devices();
  for (std::size_t index = 0; index < found.size(); ++index) print_device(index, found[index]);
  if (opencl::devices().empty()) print_field("opencl", opencl::why_no_device());
  if (cuda::devices().empty()) print_field("cuda", cuda::why_no_device());
  print_field("auto",
              found.empty()
                  ? "cpu"
                  : "cpu; a GPU for large problems and batches; the device that --device names");
}

std::string describe_backend(const Settings& chosen) {
  const std::string_view name = to_string(chosen.backend);
  if (chosen.backend == Backend::cpu) return fmt::format("{} ({})", name, instruction_set());
  if (chosen.backend == Backend::reference || !chosen.device) return std::string(name);
  return fmt::format("{}, {} kernel, {}on device {} ({})", name, to_string(chosen.kernel),
                     chosen.resident ? "resident " : "", *chosen.device,
                     devices().at(*chosen.device).name);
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
