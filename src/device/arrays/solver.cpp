#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "device/arrays/arrays.hpp"
#include "device/arrays/self_check.hpp"
#include "device/known_answer.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {

// A small plan gets a warp of samples to a group. A large one has fewer samples, and more to share
// among the workers of each. The kernels mostly wait for memory, so few registers and many groups
// pay.
ArrayKernels team_kernels(const Device& device, int architecture, const qp::Plan& plan,
                          const std::vector<std::string>& files) {
  const std::size_t samples = plan.n + plan.m <= 256 ? 32 : 16;
  Program program{
      .files = {"arrays/layout.cl", "arrays/team.cl"}, .defines = "-DFLOAT64=1", .registers = 64};
  if (device.gpu) program.defines += fmt::format(" -DLANES={}", samples);
  if (architecture >= 80) {
    program.files.insert(program.files.end(), {"arrays/ptx.cuh", "arrays/tensor_product.cuh"});
  } else {
    program.files.emplace_back("arrays/product.cl");
  }
  program.files.insert(program.files.end(), {"arrays/array.cl", "arrays/sample.cl", "start_row.h",
                                             "arrays/start.cl", "arrays/recover.cl"});
  program.files.insert(program.files.end(), files.begin(), files.end());
  return {samples, program};
}

ArrayKernels choose_array_kernels(const Device& device, int architecture, const qp::Plan& plan) {
  return team_kernels(device, architecture, plan,
                      {"arrays/prepare.cl", "types.h", "arrays/port.cl", "kkt.h", "arrays/bound.cl",
                       "arrays/verify.cl"});
}

ArraySolver::ArraySolver(Runtime& runtime, const qp::Plan& plan, const Settings& settings,
                         double tolerance, std::unique_ptr<BatchKernel> kernel,
                         ArrayKernels own_kernels)
    : runtime_(runtime),
      settings_(settings),
      tolerance_(tolerance),
      n_(plan.n),
      m_(plan.m),
      scratch_numbers_(arrays::scratch_numbers(plan)),
      iterates_(plan.has_iteration()),
      kernel_(std::move(kernel)),
      own_kernels_(std::move(own_kernels)),
      plan_(uploaded(runtime, *runtime.make_queue(false), arrays::lay_out(plan))) {}

std::size_t ArraySolver::capacity_within(std::size_t bytes) const noexcept {
  const std::size_t packed = round_up(n_, 4) + 3 * round_up(m_, 4) + 3;
  const std::size_t kernel =
      kernel_ ? kernel_->scratch_bytes(kernel_->full_load()) / kernel_->full_load() : 0;
  const std::size_t each =
      scratch_numbers_ * sizeof(double) + packed * real_bytes(settings_.precision) + kernel;
  return std::max<std::size_t>(bytes / each, 1);
}

std::unique_ptr<ArraySolver> make_array_solver(Runtime& runtime, const qp::Plan& plan,
                                               const Settings& settings, double tolerance) {
  const Device& device = runtime.device();
  if (!settings.iterations) {
    throw Error(
        "iterations is not set, but a batch on a device needs a fixed budget: the active-set "
        "method "
        "runs on the host");
  }
  if (!device.fp64) {
    throw Error(fmt::format("{} has no float64, which the check of a result needs", device.name));
  }
  const ArrayKernels own_kernels = choose_array_kernels(device, runtime.architecture(), plan);
  if (!arrays::kernels_give_known_answers(runtime, own_kernels)) {
    refuse_kernel("the kernel that checks a batch", device, {});
  }
  const bool needs_kernel = plan.has_iteration() && *settings.iterations > 0;
  return std::make_unique<ArraySolver>(
      runtime, plan, settings, tolerance,
      needs_kernel ? make_batch_kernel(runtime, plan, settings.precision) : nullptr, own_kernels);
}

}  // namespace dfgm::gpu
