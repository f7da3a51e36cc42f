#include "solver/batch/device_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dfgm/error.hpp"
#include "solver/backends.hpp"
#include "solver/engine.hpp"

namespace dfgm::solver {
namespace {

/// Or a quarter of the device's free memory, if that is less. A larger batch goes in pieces.
constexpr std::size_t most_scratch_bytes = std::size_t{512} << 20;

static_assert(sizeof(Status) == sizeof(std::int32_t) && sizeof(int) == sizeof(std::int32_t));

/// The kernels count in 32 bits. This also keeps every size in bytes within 64.
constexpr std::size_t largest_device_size = std::size_t{1} << 30;

struct Region {
  std::string name;
  std::uintptr_t address;
  std::size_t rows, row_bytes, period, entry_bytes;  // the period is from one row to the next
  bool written;

  [[nodiscard]] std::size_t extent() const noexcept { return (rows - 1) * period + row_bytes; }
};

// Two arrays may lie among each other as columns of one table.
bool overlap(const Region& first, const Region& second) noexcept {
  if (first.address > second.address) return overlap(second, first);
  const std::size_t gap = second.address - first.address;
  if (gap >= first.extent()) return false;
  if (first.period == 0 || second.period % first.period != 0) return true;
  return gap % first.period < first.row_bytes ||
         gap % first.period + second.row_bytes > first.period;
}

/// Turns the user's views of `count` problems into the kernels' arrays, which last as long as this.
/// Each call throws `Error` on a wrong shape or pointer, or if an output overlaps another array.
struct DeviceViews {
  const gpu::Buffer* integers(const std::string& name, const void* data, std::size_t size) {
    if (size != count) {
      throw Error(
          fmt::format("{} has {} entries, but must have {}, as status has", name, size, count));
    }
    return borrow(name, data, 1, 1, sizeof(int), true);
  }

  gpu::Array output(const std::string& name, const std::optional<DeviceOutput>& view,
                    std::size_t cols) {
    return view ? array(name, *view, cols) : gpu::Array{};
  }

  template <bool writable>
  gpu::Array array(const std::string& name, const DeviceView<writable>& view, std::size_t cols) {
    if (view.cols() != cols) {
      throw Error(fmt::format("{} has {} columns, but must have {}", name, view.cols(), cols));
    }
    if (cols == 0) return {};
    if (view.rows() != count && (writable || view.rows() != 1)) {
      throw Error(fmt::format("{} has {} rows, but must have {}{}, as status has entries", name,
                              view.rows(), writable ? "" : "1, or ", count));
    }
    const std::size_t stride = view.rows() > 1 ? view.stride() : 0;
    const std::size_t least = writable && count > 1 ? cols : 0;
    if (stride < least || stride > largest_device_size) {
      throw Error(fmt::format("the stride of {} is {}, but must be from {} to {}", name, stride,
                              least, largest_device_size));
    }
    const std::size_t entry_bytes = gpu::real_bytes(view.precision());
    return {borrow(name, view.data(), cols, stride, entry_bytes, writable), stride,
            view.precision()};
  }

  // A problem reads its start before it writes its y, so those two may be the same array.
  const gpu::Buffer* borrow(const std::string& name, const void* data, std::size_t cols,
                            std::size_t stride, std::size_t entry_bytes, bool written) {
    if (count == 0) return nullptr;
    if (data == nullptr) throw Error(fmt::format("{} is a null pointer", name));
    const Region region{name,
                        reinterpret_cast<std::uintptr_t>(data),
                        count,
                        cols * entry_bytes,
                        stride * entry_bytes,
                        entry_bytes,
                        written};
    if (region.address % entry_bytes != 0) {
      throw Error(fmt::format("{} is not aligned to its entries of {} bytes", name, entry_bytes));
    }
    buffers.push_back(runtime.borrow(data, region.extent(), name));
    for (const Region& other : regions) {
      const bool in_place = other.name == "warm_start" && name == "y" &&
                            other.address == region.address && other.period == region.period &&
                            other.entry_bytes == entry_bytes;
      if ((written || other.written) && !in_place && overlap(region, other)) {
        throw Error(fmt::format("{} overlaps {}", name, other.name));
      }
    }
    regions.push_back(region);
    return buffers.back().get();
  }

  gpu::Runtime& runtime;
  std::size_t count;
  std::vector<Region> regions{};
  std::vector<std::unique_ptr<gpu::Buffer>> buffers{};
};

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
  if (count > largest_device_size) {
    throw Error(fmt::format("status has {} entries, but a batch has at most {} problems", count,
                            largest_device_size));
  }
  DeviceViews views{*runtime_, count};
  gpu::ArrayInputs inputs;
  if (!input.theta) {
    inputs = {views.array("q", input.q, n), views.array("l", input.l, m),
              views.array("u", input.u, m)};
  } else if (plan_->parameters.given) {
    inputs.theta = views.array("theta", *input.theta, plan_->parameters.count);
  } else {
    throw Error("theta is given, but the problem has no parameters");
  }
  if (options.warm_start) inputs.start = views.array("warm_start", *options.warm_start, m);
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

  const std::size_t wanted = std::min(count, largest_piece_);
  if (!worker_ || worker_->capacity() < wanted) {
    worker_ = {};  // its memory is free for the next
    worker_ = ProcessLocal(std::make_unique<gpu::ArrayWorker>(*solver_.get(), wanted));
  }
  runtime_->wait_for(options.stream);
  worker_->solve(inputs, outputs, count);
}

}  // namespace dfgm::solver
