#include "device/large/large.hpp"

#include <fmt/core.h>

#include "device/large/forms.hpp"
#include "device/large/products.hpp"
#include "device/tables.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu::large {
namespace {

[[noreturn]] void refuse(const Driver& backend, const Device& device) {
  const std::string cause = backend.failure();
  throw Error(fmt::format("kernel spread fails its known-answer check on {}: {}", device.name,
                          cause.empty() ? "try another kernel, device or driver" : cause));
}

// A device that is shared with other processes may not run all blocks at once. That is a reason for
// the portable form, and a wrong answer is not.
std::unique_ptr<Driver> best_form(Runtime& runtime, const qp::Plan& plan, Precision precision,
                                  bool profile) {
  const Device& device = runtime.device();
  if (runtime.architecture() >= volta) {
    if (const auto layout = choose_layout(shape_of(plan), precision, device)) {
      auto backend = make_one_launch(runtime, plan, *layout, profile);
      if (backend && backend->passes_known_answer_check(plan)) return backend;
      if (backend && backend->failure().empty()) refuse(*backend, device);
    }
  }
  // While GG' is small, the launch that it saves counts for more than its size.
  const bool gram = plan.m <= plan.free || (device.gpu && plan.m <= 2048);
  auto backend = make_phases(runtime, plan, precision, gram, profile);
  if (!backend->passes_known_answer_check(plan)) refuse(*backend, device);
  return backend;
}

}  // namespace

bool is_chosen(const qp::Plan& plan, const Device& device, const Settings& settings) {
  if (settings.kernel == Kernel::spread && settings.resident) {
    throw Error("resident is set, but kernel spread takes the whole device and cannot stay on it");
  }
  if (settings.kernel != Kernel::automatic) return settings.kernel == Kernel::spread;
  // OpenCL has a launch in every iteration to win back.
  const std::size_t most_for_one_group = device.backend == Backend::cuda ? 256 : 640;
  return device.gpu && !settings.resident && plan.m > most_for_one_group;
}

std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Precision precision, bool profile) {
  require_precision(runtime.device(), precision);
  std::unique_ptr<Driver> backend = best_form(runtime, plan, precision, profile);
  if (runtime.device().gpu) {
    backend->set_products(make_products(runtime, plan, qp::least_offloaded_bytes));
  }
  return backend;
}

}  // namespace dfgm::gpu::large
