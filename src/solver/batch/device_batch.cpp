#include "solver/batch/device_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dfgm/error.hpp"
#include "solver/backends.hpp"
#include "solver/batch/device_views.hpp"
#include "solver/engine.hpp"

namespace dfgm::solver {
namespace {

/// Or a quarter of the device's free memory, if that is less. A larger batch goes in pieces.
constexpr std::size_t most_scratch_bytes = std::size_t{512} << 20;

static_assert(sizeof(Status) == sizeof(std::int32_t) && sizeof(int) == sizeof(std::int32_t));

std::shared_ptr<gpu::Runtime> open_cuda_device(Settings& settings) {
  if (settings.backend == Backend::automatic) {
    settings.backend = settings.device ? automatic_backend(settings) : Backend::cuda;
  }
  if (settings.backend != Backend::cuda) {
    throw Error(fmt::format("backend is {}, but only cuda takes a batch that lies on a device",
                            to_string(settings.backend)));
  }
  return open_device(settings);
}

}  // namespace

DeviceBatch::DeviceBatch(std::shared_ptr<const qp::Plan> plan, Settings settings)
    : plan_(std::move(plan)),
      runtime_(open_cuda_device(settings)),
      solver_(gpu::make_array_solver(*runtime_, *plan_, settings, tolerance_of(settings))),
      largest_piece_(
          solver_->capacity_within(std::min(most_scratch_bytes, runtime_->available_bytes() / 4))) {
}

void DeviceBatch::solve(const Input& input, const DeviceBatchResult& result,
                        const DeviceBatchOptions& options) {
  if (!solver_) gpu::refuse_inherited_driver("CUDA");
  const std::size_t count = result.status.size();
  const std::size_t n = plan_->n;
  const std::size_t m = plan_->m;
  DeviceViews views(*runtime_, count);
  gpu::ArrayInputs inputs;
  if (!input.theta) {
    inputs = {views.input("q", input.q, n), views.input("l", input.l, m),
              views.input("u", input.u, m)};
  } else if (plan_->parameters.given) {
    inputs.theta = views.input("theta", *input.theta, plan_->parameters.count);
  } else {
    throw Error("theta is given, but the problem has no parameters");
  }
  if (options.warm_start) inputs.start = views.input("warm_start", *options.warm_start, m);
  const std::optional<std::span<int>>& iterations = result.iterations;
  const gpu::ArrayOutputs outputs{
      .status = views.integers("status", result.status.data(), count),
      .iterations = iterations
                        ? views.integers("iterations", iterations->data(), iterations->size())
                        : nullptr,
      .x = views.output("x", result.x, n),
      .y = views.output("y", result.y, m),
      .objective = views.output("objective", result.objective, 1),
      .residuals = views.output("residuals", result.residuals, 3),
      .violation = views.output("violation", result.violation, 1),
      .error_bound = views.output("error_bound", result.error_bound, 1)};
  if (count == 0) return;

  gpu::ArrayWorker& worker = worker_for(count);
  runtime_->wait_for(options.stream);
  worker.solve(inputs, outputs, count);
}

gpu::ArrayWorker& DeviceBatch::worker_for(std::size_t count) {
  const std::size_t wanted = std::min(count, largest_piece_);
  if (!worker_ || worker_->capacity() < wanted) {
    worker_ = {};  // its memory is free for the next
    worker_ = ProcessLocal(std::make_unique<gpu::ArrayWorker>(*solver_.get(), wanted));
  }
  return *worker_.get();
}

}  // namespace dfgm::solver
