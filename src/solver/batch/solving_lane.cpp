// The host's threads only copy: the problems to page-locked memory, and the results from it.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "solver/batch/lane.hpp"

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

class SolvingSlot {
 public:
  SolvingSlot(gpu::Runtime& runtime, const gpu::ArraySolver& solver, const qp::Plan& plan,
              std::size_t capacity)
      : row_bytes_(output_row_bytes(plan)), lane_(solver, capacity) {
    for (const std::size_t width : input_widths(plan)) {
      inputs_.emplace_back(runtime, capacity * width * sizeof(double));
    }
    for (const std::size_t bytes : row_bytes_) outputs_.emplace_back(runtime, capacity * bytes);
  }

  void open(Range piece) noexcept { piece_ = piece; }
  [[nodiscard]] bool device_ok() const noexcept { return device_ok_; }

  // A row that stands for all goes once, with the first chunk.
  void fill(Range chunk, const Job& job) noexcept {
    const std::array<MatrixView, 4> inputs = inputs_of(job);
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const MatrixView rows = inputs[k];
      const std::size_t bytes = rows.cols() * sizeof(double);
      if (bytes == 0 || (rows.rows() == 1 && chunk.first != piece_.first)) continue;
      std::memcpy(inputs_[k].host->host() + (chunk.first - piece_.first) * bytes,
                  row_of(rows, chunk.first).data(), (rows.rows() == 1 ? 1 : chunk.size()) * bytes);
    }
  }

  void run(const Job& job) noexcept {
    try {
      lane_.solve(upload(job), device_outputs(), piece_.size());
      for (std::size_t k = 0; k < outputs_.size(); ++k) {
        lane_.queue().download(*outputs_[k].device, 0,
                               {outputs_[k].host->host(), piece_.size() * row_bytes_[k]});
      }
      device_ok_ = true;
    } catch (const std::exception&) {
      device_ok_ = false;
    }
    device_ok_ = lane_.queue().finish() && device_ok_;
  }

  void read(Range chunk, Job& job) const noexcept {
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
        lane_.queue().upload(*inputs_[k].device, 0,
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
  Range piece_;
  bool device_ok_ = false;
  gpu::ArrayLane lane_;  // last, so that its queue ends before the buffers
};

class SolvingLane final : public Lane {
 public:
  // The slots leave at least half of the device's free memory to others.
  SolvingLane(gpu::Runtime& runtime, const qp::Plan& plan, const Settings& settings,
              std::size_t wanted)
      : solver_(gpu::make_array_solver(runtime, plan, settings, tolerance_of(settings))),
        chunk_(1 + chunk_bytes / problem_bytes(plan)) {
    const std::size_t bytes =
        std::min(most_solving_slot_bytes, runtime.available_bytes() / (4 * solving_slots));
    capacity_ =
        std::min({wanted, solver_->capacity_within(bytes), 1 + bytes / problem_bytes(plan)});
    for (std::unique_ptr<SolvingSlot>& slot : slots_) {
      slot = std::make_unique<SolvingSlot>(runtime, *solver_, plan, capacity_);
    }
  }

  [[nodiscard]] std::size_t slots() const noexcept override { return slots_.size(); }
  [[nodiscard]] std::size_t capacity() const noexcept override { return capacity_; }
  [[nodiscard]] std::size_t chunk() const noexcept override { return chunk_; }
  [[nodiscard]] bool needs_worker() const noexcept override { return false; }

  void open(std::size_t slot, Range piece) noexcept override { slots_[slot]->open(piece); }
  void fill(std::size_t slot, Range chunk, Job& job, Worker* /*worker*/) noexcept override {
    slots_[slot]->fill(chunk, job);
  }
  // The host has a say between the kernels, so the thread that starts a piece sees it through.
  void start(std::size_t slot, const Job& job) noexcept override { slots_[slot]->run(job); }
  bool wait(std::size_t slot) noexcept override { return slots_[slot]->device_ok(); }
  void read(std::size_t slot, Range chunk, Job& job, Worker* /*worker*/) noexcept override {
    slots_[slot]->read(chunk, job);
  }

 private:
  std::unique_ptr<gpu::ArraySolver> solver_;
  std::size_t chunk_;
  std::size_t capacity_ = 0;
  std::array<std::unique_ptr<SolvingSlot>, solving_slots> slots_;
};

}  // namespace

std::unique_ptr<Lane> make_solving_lane(gpu::Runtime& runtime, const qp::Plan& plan,
                                        const Settings& settings, std::size_t wanted) {
  return std::make_unique<SolvingLane>(runtime, plan, settings, wanted);
}

}  // namespace dfgm::solver
