// The host's threads only copy: the problems to page-locked memory, and the results from it.
#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <numeric>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "solver/batch/devices.hpp"

namespace dfgm::solver {
namespace {

/// One is filled, one read, and two keep the bus and the kernels busy.
constexpr std::size_t solving_slots = 4;
/// Of either kind in a slot, page-locked or scratch. Locking memory takes time.
constexpr std::size_t most_solving_slot_bytes = std::size_t{96} << 20U;
/// That a thread copies at a time.
constexpr std::size_t chunk_bytes = std::size_t{512} << 10U;

static_assert(sizeof(Residuals) == 3 * sizeof(double));

/// Those of `gpu::ArrayInputs`, and then of `gpu::ArrayOutputs`.
using RowBytes = std::array<std::size_t, 13>;
constexpr std::size_t inputs = 5;

RowBytes row_bytes(const qp::Plan& plan) noexcept {
  constexpr std::size_t one = sizeof(double);
  const std::size_t n = plan.n * one, m = plan.m * one;
  return {n,       m,   m,  plan.parameters.count * one, m, sizeof(Status), sizeof(int), n, m, one,
          3 * one, one, one};
}

/// Those that a job lacks have no rows.
std::array<MatrixView, inputs> inputs_of(const Job& job) noexcept {
  const BatchInput& input = job.input();
  return {input.q, input.l, input.u, input.theta.value_or(MatrixView()),
          job.warm_start().value_or(MatrixView())};
}

class SolvingSlot final : public Slot {
 public:
  SolvingSlot(const gpu::ArraySolver& solver, const RowBytes& rows, std::size_t capacity)
      : worker_(solver, capacity) {
    for (const std::size_t bytes : rows) mirrors_.emplace_back(worker_.stream, capacity, bytes);
  }

  // A row that stands for all goes once, with the first chunk.
  void fill(Range chunk, Job& job, Engine* /*engine*/) noexcept override {
    const std::array given = inputs_of(job);
    for (std::size_t k = 0; k < inputs; ++k) {
      const MatrixView rows = given[k];
      if (rows.cols() == 0 || (rows.rows() == 1 && chunk.first != piece_.first)) continue;
      std::memcpy(mirrors_[k].row(chunk.first - piece_.first), row_of(rows, chunk.first).data(),
                  std::min(rows.rows(), chunk.size()) * mirrors_[k].row_bytes);
    }
  }

  // The host has a say between the kernels, so the thread that starts a piece sees it through.
  void start(const Job& job) noexcept override {
    const auto input = [&, given = inputs_of(job)](std::size_t k) {
      const std::size_t rows = given[k].rows();
      mirrors_[k].upload(*worker_.stream, std::min(rows, piece_.size()));
      return gpu::Array{rows > 0 ? mirrors_[k].device : nullptr, rows > 1 ? given[k].cols() : 0};
    };
    const std::span outputs = std::span(mirrors_).subspan(inputs);
    const auto output = [&](std::size_t k) {
      return gpu::Array{outputs[k].device, outputs[k].row_bytes / sizeof(double)};
    };
    try {
      worker_.solve({input(0), input(1), input(2), input(3), input(4)},
                    {outputs[0].device, outputs[1].device, output(2), output(3), output(4),
                     output(5), output(6), output(7)},
                    piece_.size());
      for (const gpu::Mirror& each : outputs) each.download(*worker_.stream, piece_.size());
      device_ok_ = true;
    } catch (const std::exception&) {
      device_ok_ = false;
    }
    device_ok_ = worker_.stream->finish() && device_ok_;
  }

  bool wait() noexcept override { return device_ok_; }

  void read(Range chunk, Job& job, Engine* /*engine*/) noexcept override {
    if (!device_ok_) return job.store_device_error(chunk);
    BatchResult& result = job.result();
    const gpu::Mirror* from = &mirrors_[inputs];
    for (void* const to : std::initializer_list<void*>{
             result.status.data(), result.iterations.data(), result.x.data(), result.y.data(),
             result.objective.data(), result.residuals.data(), result.violation.data(),
             result.error_bound.data()}) {
      std::memcpy(static_cast<std::byte*>(to) + chunk.first * from->row_bytes,
                  from->row(chunk.first - piece_.first), chunk.size() * from->row_bytes);
      ++from;
    }
  }

 private:
  gpu::ArrayWorker worker_;
  std::vector<gpu::Mirror> mirrors_;
  bool device_ok_ = false;
};

}  // namespace

// The slots leave at least half of the device's free memory to others.
Worker make_solving_worker(gpu::Runtime& runtime, const qp::Plan& plan, const Settings& settings,
                           std::size_t wanted) {
  const std::shared_ptr<gpu::ArraySolver> solver =
      gpu::make_array_solver(runtime, plan, settings, tolerance_of(settings));
  const std::size_t bytes =
      std::min(most_solving_slot_bytes, runtime.available_bytes() / (4 * solving_slots));
  const RowBytes rows = row_bytes(plan);
  const std::size_t problem_bytes = std::reduce(rows.begin(), rows.end());
  Worker worker{
      .kernels = solver,
      .capacity = std::min({wanted, solver->capacity_within(bytes), 1 + bytes / problem_bytes}),
      .chunk = 1 + chunk_bytes / problem_bytes,
      .needs_engine = false};
  while (worker.slots.size() < solving_slots) {
    worker.slots.push_back(std::make_unique<SolvingSlot>(*solver, rows, worker.capacity));
  }
  return worker;
}

}  // namespace dfgm::solver
