#include "solver/backends.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "device/cuda/cuda.hpp"
#include "device/device_backend.hpp"
#include "device/forks.hpp"
#include "device/opencl/opencl.hpp"
#include "dfgm/devices.hpp"
#include "dfgm/error.hpp"
#include "qp/gradient/cpu.hpp"
#include "qp/gradient/reference.hpp"
#include "solver/crossover.hpp"

namespace dfgm {

std::vector<Device> devices() {
  std::vector<Device> list = opencl::devices();
  for (const Device& device : cuda::devices()) list.push_back(device);
  return list;
}

std::string instruction_set() { return cpu::instruction_set(); }

namespace solver {
namespace {

void refuse_device_settings(const Settings& settings) {
  const std::string_view backend = to_string(settings.backend);
  if (settings.device) {
    throw Error(fmt::format("device is {}, but the {} back end takes no device", *settings.device,
                            backend));
  }
  if (settings.kernel != Kernel::automatic) {
    throw Error(fmt::format("kernel is {}, but the {} back end takes no kernel",
                            to_string(settings.kernel), backend));
  }
}

/// In the child of a fork, every call fails as it does on a lost device.
class ForkSafeBackend final : public qp::BackendInterface {
 public:
  explicit ForkSafeBackend(std::unique_ptr<qp::BackendInterface> backend)
      : backend_(std::move(backend)) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    return backend_ ? backend_->iterate(sample, budget, lambda) : qp::Progress{.device_ok = false};
  }
  qp::ParametricBackend* parametric() noexcept override {
    return backend_ ? backend_->parametric() : nullptr;
  }
  qp::ProductDevice* products() noexcept override {
    return backend_ ? backend_->products() : nullptr;
  }
  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept override {
    return backend_ ? backend_->profile() : std::nullopt;
  }

 private:
  ProcessLocal<qp::BackendInterface> backend_;
};

std::unique_ptr<qp::BackendInterface> device_backend(const qp::Plan& plan, Settings& settings,
                                                     bool profile) {
  return std::make_unique<ForkSafeBackend>(
      gpu::make_backend(*open_device(settings), plan, settings, profile));
}

// Nobody asked for the device, so null stands for no driver, no compiler or no room on it.
std::unique_ptr<qp::BackendInterface> try_cuda(const qp::Plan& plan, Settings& settings,
                                               bool profile) {
  Settings chosen = settings;
  chosen.backend = Backend::cuda;
  try {
    auto backend = device_backend(plan, chosen, profile);
    settings = chosen;
    return backend;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

Backend automatic_backend(const Settings& settings) {
  if (settings.resident) return Backend::cuda;
  if (!settings.device && settings.kernel == Kernel::automatic) return Backend::cpu;
  const std::vector<Device> on_opencl = opencl::devices();
  const bool prefers_cuda =
      settings.device
          ? std::cmp_greater_equal(*settings.device, on_opencl.size())
          : settings.kernel == Kernel::spread || std::ranges::none_of(on_opencl, &Device::gpu);
  return prefers_cuda && !cuda::devices().empty() ? Backend::cuda : Backend::opencl;
}

Settings on_the_host(Settings settings) noexcept {
  if (settings.backend != Backend::reference) settings.backend = Backend::cpu;
  settings.device.reset();
  settings.kernel = Kernel::automatic;
  settings.resident = false;
  return settings;
}

std::shared_ptr<gpu::Runtime> open_device(Settings& settings) {
  const bool is_cuda = settings.backend == Backend::cuda;
  const std::vector<Device> list = is_cuda ? cuda::devices() : opencl::devices();
  if (list.empty()) {
    throw Error(fmt::format("backend is {}, but {}", to_string(settings.backend),
                            is_cuda ? cuda::why_no_device() : opencl::why_no_device()));
  }
  const int first = is_cuda ? static_cast<int>(opencl::devices().size()) : 0;
  const int last = first + static_cast<int>(list.size()) - 1;
  const auto gpu = std::ranges::find_if(list, &Device::gpu);
  const int index = settings.device.value_or(
      first + static_cast<int>(gpu == list.end() ? 0 : gpu - list.begin()));
  if (index < first || index > last) {
    throw Error(fmt::format("device is {}, but the {} devices are {} to {}", index,
                            is_cuda ? "CUDA" : "OpenCL", first, last));
  }
  settings.device = index;
  const auto own_index = static_cast<std::size_t>(index - first);
  return is_cuda ? cuda::open(own_index) : opencl::open(own_index);
}

std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Settings& settings,
                                                   bool profile, bool cpu_is_idle) {
  if (settings.backend == Backend::automatic) {
    settings.backend = automatic_backend(settings);
    if (settings.backend == Backend::cpu && gpu_wins(plan, settings)) {
      if (auto backend = try_cuda(plan, settings, profile)) return backend;
    }
  }
  if (settings.resident && settings.backend != Backend::cuda) {
    throw Error(fmt::format("resident is set, but only the cuda back end can stay resident, not {}",
                            to_string(settings.backend)));
  }
  if (settings.backend == Backend::opencl || settings.backend == Backend::cuda) {
    return device_backend(plan, settings, profile);
  }
  refuse_device_settings(settings);
  if (settings.backend == Backend::cpu && cpu_is_idle) return nullptr;
  return settings.backend == Backend::reference ? reference::make_backend(plan, settings.precision)
                                                : cpu::make_backend(plan, settings.precision);
}

qp::BackendMaker host_backend_maker(const qp::Plan& plan, const Settings& settings) {
  const Precision precision = settings.precision;
  if (settings.backend == Backend::cpu) return cpu::backend_maker(plan, precision);
  return [&plan, precision] { return reference::make_backend(plan, precision); };
}

}  // namespace solver
}  // namespace dfgm
