#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "device/arrays/arrays.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

// A small plan gets a warp of samples to a group. A large one has fewer samples, and more to share
// among the workers of each. The kernels mostly wait for memory, so few registers and many groups
// pay.
ArrayKernels team_kernels(const Device& device, int architecture, const qp::Plan& plan,
                          const std::vector<std::string>& files) {
  const std::size_t samples = plan.n + plan.m <= 256 ? 32 : 16;
  Program program{
      .files = {"arrays/layout.cl", "arrays/team.cl"}, .defines = "-DFLOAT64=1", .registers = 80};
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

}  // namespace

ArrayKernels choose_array_kernels(const Device& device, int architecture, const qp::Plan& plan) {
  return team_kernels(device, architecture, plan,
                      {"arrays/prepare.cl", "types.h", "arrays/port.cl", "kkt.h", "arrays/bound.cl",
                       "arrays/verify.cl"});
}

ArrayKernels choose_loop_kernels(const Device& device, int architecture, const qp::Plan& plan) {
  return team_kernels(device, architecture, plan,
                      {"controller_types.h", "loops/layout.cl", "loops/port.cl", "limiter.h",
                       "estimator.h", "controller.h", "loops/plant.cl", "loops/observe.cl",
                       "loops/solve.cl", "loops/meter.cl", "loops/act.cl"});
}

// The scratch has q, x, l and u; then Ax, y and three more of n, or at first θ.
ArraySolver::ArraySolver(Runtime& device, const qp::Plan& plan, const Settings& given,
                         double allowed, std::unique_ptr<BatchKernel> iteration,
                         ArrayKernels others)
    : runtime(device),
      settings(given),
      tolerance(allowed),
      n(plan.n),
      m(plan.m),
      scratch_numbers(arrays::SCALARS + 2 * n + 2 * m +
                      std::max(2 * m + 3 * n, plan.parameters.count)),
      iterates(plan.has_iteration()),
      kernel(std::move(iteration)),
      team_kernels(std::move(others)) {
  const Bytes bytes = arrays::lay_out(plan);
  table_bytes = bytes.size();
  tables = uploaded(runtime, *runtime.make_queue(false), bytes);
}

std::size_t ArraySolver::capacity_within(std::size_t bytes) const noexcept {
  const std::size_t each = (scratch_numbers + 4) * sizeof(double) +
                           batch_bytes(n, m, settings.precision) +
                           (kernel ? kernel->scratch_bytes(1) : 0);
  return std::max<std::size_t>(bytes / each, 1);
}

std::unique_ptr<BatchKernel> kernel_for(Runtime& runtime, const qp::Plan& plan,
                                        const Settings& settings) {
  if (!runtime.device().fp64) {
    throw Error(
        fmt::format("{} has no float64, which all but the iterations need", runtime.device().name));
  }
  if (!plan.has_iteration() || settings.iterations.value_or(0) == 0) return nullptr;
  return make_batch_kernel(runtime, plan, settings.precision);
}

}  // namespace dfgm::gpu
