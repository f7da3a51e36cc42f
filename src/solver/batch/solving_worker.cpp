// The host's threads only copy: the problems to page-locked memory, and the results from it.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "solver/batch/worker.hpp"

namespace dfgm::solver {
namespace {

/// One is filled, one read, and two keep the bus and the kernels busy.
constexpr std::size_t solving_slots = 4;
/// Of either kind in a slot, page-locked or scratch. Locking memory takes time.
constexpr std::size_t most_solving_slot_bytes = std::size_t{96} << 20U;
/// That a thread copies at a time.
constexpr std::size_t chunk_bytes = std::size_t{512} << 10U;

static_assert(sizeof(Status) == sizeof(std::int32_t) && sizeof(int) == sizeof(std::int32_t) &&
              sizeof(Residuals) == 3 * sizeof(double));

/// An array on the device, and its page-locked twin.
struct Twins {
  std::unique_ptr<gpu::Buffer> device, host;

  Twins(gpu::Runtime& runtime, std::size_t bytes)
      : device(runtime.allocate(bytes)), host(runtime.allocate_on_host(bytes)) {}
};

/// q or θ, l, u and the start. Those that a job lacks have no rows.
std::array<MatrixView, 4> inputs_of(const Job& job) noexcept {
  const BatchInput& input = job.input();
  return {input.theta.value_or(input.q), input.l, input.u, job.warm_start().value_or(MatrixView())};
}

std::array<std::size_t, 4> input_widths(const qp::Plan& plan) noexcept {
  return {std::max(plan.n, plan.parameters.count), plan.m, plan.m, plan.m};
}

/// In the order of `gpu::ArrayOutputs`.
std::array<void*, 8> outputs_of(BatchResult& result) noexcept {
  return {result.status.data(),    result.iterations.data(), result.x.data(),
          result.y.data(),         result.objective.data(),  result.residuals.data(),
          result.violation.data(), result.error_bound.data()};
}

std::array<std::size_t, 8> output_row_bytes(const qp::Plan& plan) noexcept {
  constexpr std::size_t real = sizeof(double);
  return {sizeof(Status), sizeof(int), plan.n * real, plan.m * real, real, 3 * real, real, real};
}

std::size_t problem_bytes(const qp::Plan& plan) noexcept {
  std::size_t bytes = 0;
  for (const std::size_t width : input_widths(plan)) bytes += width * sizeof(double);
  for (const std::size_t row : output_row_bytes(plan)) bytes += row;
  return bytes;
}

class SolvingSlot final : public Slot {
 public:
  SolvingSlot(gpu::Runtime& runtime, const gpu::ArraySolver& solver, const qp::Plan& plan,
              std::size_t capacity)
      : row_bytes_(output_row_bytes(plan)), worker_(solver, capacity) {
    for (const std::size_t width : input_widths(plan)) {
      inputs_.emplace_back(runtime, capacity * width * sizeof(double));
    }
    for (const std::size_t bytes : row_bytes_) outputs_.emplace_back(runtime, capacity * bytes);
  }

  // A row that stands for all goes once, with the first chunk.
  void fill(Range chunk, Job& job, Engine* /*engine*/) noexcept override {
    const std::array<MatrixView, 4> inputs = inputs_of(job);
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const MatrixView rows = inputs[k];
      const std::size_t bytes = rows.cols() * sizeof(double);
      if (bytes == 0 || (rows.rows() == 1 && chunk.first != piece_.first)) continue;
      std::memcpy(inputs_[k].host->host() + (chunk.first - piece_.first) * bytes,
                  row_of(rows, chunk.first).data(), (rows.rows() == 1 ? 1 : chunk.size()) * bytes);
    }
  }

  // The host has a say between the kernels, so the thread that starts a piece sees it through.
  void start(const Job& job) noexcept override {
    try {
      worker_.solve(upload(job), device_outputs(), piece_.size());
      for (std::size_t k = 0; k < outputs_.size(); ++k) {
        worker_.queue().download(*outputs_[k].device, 0,
                                 {outputs_[k].host->host(), piece_.size() * row_bytes_[k]});
      }
      device_ok_ = true;
    } catch (const std::exception&) {
      device_ok_ = false;
    }
    device_ok_ = worker_.queue().finish() && device_ok_;
  }

  bool wait() noexcept override { return device_ok_; }

  void read(Range chunk, Job& job, Engine* /*engine*/) noexcept override {
    if (!device_ok_) return job.store_device_error(chunk);
    const std::array<void*, 8> outputs = outputs_of(job.result());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const std::size_t bytes = row_bytes_[k];
      std::memcpy(static_cast<std::byte*>(outputs[k]) + chunk.first * bytes,
                  outputs_[k].host->host() + (chunk.first - piece_.first) * bytes,
                  chunk.size() * bytes);
    }
  }

 private:
  gpu::ArrayInputs upload(const Job& job) noexcept {
    const std::array<MatrixView, 4> inputs = inputs_of(job);
    std::array<gpu::Array, 4> arrays{};
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const MatrixView rows = inputs[k];
      if (rows.rows() == 0) continue;
      const std::size_t entries = (rows.rows() == 1 ? 1 : piece_.size()) * rows.cols();
      if (entries > 0) {
        worker_.queue().upload(*inputs_[k].device, 0,
                               {inputs_[k].host->host(), entries * sizeof(double)});
      }
      arrays[k] = {inputs_[k].device.get(), rows.rows() == 1 ? 0 : rows.cols()};
    }
    if (job.input().theta) return {.theta = arrays[0], .start = arrays[3]};
    return {.q = arrays[0], .l = arrays[1], .u = arrays[2], .start = arrays[3]};
  }

  [[nodiscard]] gpu::ArrayOutputs device_outputs() const noexcept {
    const auto reals = [&](std::size_t k) {
      return gpu::Array{outputs_[k].device.get(), row_bytes_[k] / sizeof(double)};
    };
    return {outputs_[0].device.get(),
            outputs_[1].device.get(),
            reals(2),
            reals(3),
            reals(4),
            reals(5),
            reals(6),
            reals(7)};
  }

  std::array<std::size_t, 8> row_bytes_;
  std::vector<Twins> inputs_, outputs_;
  bool device_ok_ = false;
  gpu::ArrayWorker worker_;  // last, so that its queue ends before the buffers
};

}  // namespace

// The slots leave at least half of the device's free memory to others.
Worker make_solving_worker(gpu::Runtime& runtime, const qp::Plan& plan, const Settings& settings,
                           std::size_t wanted) {
  const std::shared_ptr<gpu::ArraySolver> solver =
      gpu::make_array_solver(runtime, plan, settings, tolerance_of(settings));
  const std::size_t bytes =
      std::min(most_solving_slot_bytes, runtime.available_bytes() / (4 * solving_slots));
  Worker worker{.kernels = solver,
                .capacity = std::min(
                    {wanted, solver->capacity_within(bytes), 1 + bytes / problem_bytes(plan)}),
                .chunk = 1 + chunk_bytes / problem_bytes(plan),
                .needs_engine = false};
  while (worker.slots.size() < solving_slots) {
    worker.slots.push_back(std::make_unique<SolvingSlot>(runtime, *solver, plan, worker.capacity));
  }
  return worker;
}

}  // namespace dfgm::solver
