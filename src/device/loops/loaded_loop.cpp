#include "device/loops/loaded_loop.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

/// Or a quarter of the device's free memory, if that is less.
constexpr std::size_t most_piece_bytes = std::size_t{1} << 30U;
/// The sum of an `Extent` then stays below 2⁵³.
constexpr std::size_t most_piece_runs = std::size_t{1} << 20U;

}  // namespace

ArrayKernels choose_loop_kernels(const Device& device, int architecture, const qp::Plan& plan) {
  return team_kernels(device, architecture, plan,
                      {"controller_types.h", "loops/layout.cl", "loops/port.cl", "limiter.h",
                       "estimator.h", "controller.h", "loops/plant.cl", "loops/observe.cl",
                       "loops/solve.cl", "loops/meter.cl", "loops/act.cl"});
}

LoadedLoop::LoadedLoop(Runtime& runtime, const ClosedLoop& loop, const Settings& settings,
                       double tolerance)
    : runtime_(runtime),
      settings_(settings),
      tolerance_(tolerance),
      n_(loop.controller.plans.front()->n),
      m_(loop.controller.plans.front()->m) {
  const Device& device = runtime.device();
  if (!device.fp64) {
    throw Error(
        fmt::format("{} has no float64, which the plant and the estimator need", device.name));
  }
  const ArrayKernels kernels =
      choose_loop_kernels(device, runtime.architecture(), *loop.controller.plans.front());
  std::size_t threads = most_team_threads;
  const auto build = [&](const char* entry) {
    std::unique_ptr<Function> function = runtime.build(kernels.program, entry);
    threads = std::min(threads, function->thread_limit());
    return function;
  };
  observe_ = build("observe");
  pose_ = build("pose");
  recover_ = build("recover");
  act_ = build("act");
  gather_ = build("gather");
  lanes_ = kernels.group_samples;
  workers_ = threads / lanes_;
  if (workers_ == 0) {
    throw Error(fmt::format("{} has groups of {} threads, but closed loops need {}", device.name,
                            threads, lanes_));
  }

  const std::unique_ptr<Queue> queue = runtime.make_queue(false);
  const auto upload = [&](const Bytes& bytes) {
    table_bytes_ += bytes.size();
    return uploaded(runtime, *queue, bytes);
  };
  const LoopLayout layout = lay_out(loop);
  sizes_ = layout.sizes;
  tables_ = upload(layout.bytes);
  for (const auto& plan : loop.controller.plans) {
    const bool iterates = plan->has_iteration() && settings.iterations > 0;
    solvers_.push_back(
        {upload(arrays::lay_out(*plan)),
         iterates ? make_batch_kernel(runtime, *plan, settings.precision) : nullptr});
  }
}

std::size_t LoadedLoop::kernel_scratch_bytes(std::size_t count) const noexcept {
  std::size_t most = 0;
  for (const Solver& solver : solvers_) {
    if (solver.kernel) most = std::max(most, solver.kernel->scratch_bytes(count));
  }
  return most;
}

// A launch uses an entry of the tables a few times for each run, and must not meet a watchdog.
std::size_t LoadedLoop::capacity() const {
  const std::size_t numbers = sizes_.scratch + sizes_.drawn + sizes_.watched + n_ + 3 * m_ + 32;
  const std::size_t by_memory = std::min(most_piece_bytes, runtime_.available_bytes() / 4) /
                                (numbers * sizeof(double) + kernel_scratch_bytes(1));
  const std::size_t by_time = std::max<std::size_t>(runtime_.device().compute_units, 1) *
                              std::max(watchdog_operations / table_bytes_, lanes_);
  return std::max<std::size_t>(std::min({by_memory, by_time, most_piece_runs}), 1);
}

}  // namespace dfgm::gpu
