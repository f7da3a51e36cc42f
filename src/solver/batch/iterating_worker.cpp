// An engine begins each problem twice: first to hand its iterations to the device, and then to take
// them back and end it. So nothing of a problem is kept in between.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "device/batch/slot.hpp"
#include "solver/batch/choice.hpp"
#include "solver/batch/devices.hpp"

namespace dfgm::solver {
namespace {

/// One is being filled or read, one is on the bus and one is in the kernel.
constexpr std::size_t iterating_slots = 3;
/// Locking memory takes time, and larger pieces are no faster.
constexpr std::size_t most_iterating_slot_bytes = std::size_t{128} << 20U;
constexpr std::size_t least_useful_capacity = 256;

class IteratingSlot final : public Slot {
 public:
  IteratingSlot(std::unique_ptr<qp::BatchBackend> backend, std::size_t capacity,
                const LeadIn& lead_in)
      : backend_(std::move(backend)), lead_in_(lead_in), places_(capacity) {}

  void open(Range problems) noexcept override {
    piece_ = problems;
    used_ = 0;
  }

  void fill(Range chunk, Job& job, Engine* engine) noexcept override {
    const qp::FloatingPointMode mode;
    engine->set_lead_in(lead_in_);
    for (std::size_t problem = chunk.first; problem < chunk.end; ++problem) {
      const std::optional<qp::Budget> budget = engine->begin(job.load(problem, *engine));
      std::optional<std::uint32_t>& place = places_[problem - piece_.first];
      place.reset();
      if (!budget) {
        job.store(problem, engine->result());
        continue;
      }
      place = used_++;
      if (*place == 0) budget_ = *budget;
      backend_->put(*place, engine->instance().sample(), budget->floor, engine->multipliers());
    }
  }

  void start(const Job& /*job*/) noexcept override {
    if (used_ > 0) backend_->start(used_, budget_);
  }

  bool wait() noexcept override { return device_ok_ = used_ == 0 || backend_->wait(); }

  void read(Range chunk, Job& job, Engine* engine) noexcept override {
    const qp::FloatingPointMode mode;
    LeadIn lead_in = lead_in_;
    lead_in.trial_is_made = true;
    engine->set_lead_in(lead_in);
    for (std::size_t problem = chunk.first; problem < chunk.end; ++problem) {
      const std::optional<std::uint32_t> place = places_[problem - piece_.first];
      if (!place) continue;
      engine->begin(job.load(problem, *engine));
      const int iterations = backend_->get(*place, engine->multipliers());
      job.store(problem, engine->end(budget_, {device_ok_, iterations}));
    }
  }

 private:
  std::unique_ptr<qp::BatchBackend> backend_;
  LeadIn lead_in_;
  /// Each problem's index on the device. One that needs no iterations has none.
  std::vector<std::optional<std::uint32_t>> places_;
  qp::Budget budget_;  // the same for all, but for the floor
  bool device_ok_ = true;
  alignas(64) std::atomic<std::uint32_t> used_ = 0;  // on a cache line of its own
};

}  // namespace

std::unique_ptr<Slot> make_iterating_slot(std::unique_ptr<qp::BatchBackend> backend,
                                          std::size_t capacity, const LeadIn& lead_in) {
  return std::make_unique<IteratingSlot>(std::move(backend), capacity, lead_in);
}

// The slots leave at least half of the device's free memory to others.
Worker make_iterating_worker(gpu::Runtime& runtime, const qp::Plan& plan, Precision precision,
                             std::size_t wanted, const LeadIn& lead_in) {
  const std::shared_ptr<gpu::BatchKernel> kernel = gpu::make_batch_kernel(runtime, plan, precision);
  const std::size_t bytes = gpu::batch_bytes(plan.n, plan.m, precision);
  const std::size_t by_device =
      runtime.available_bytes() / (2 * iterating_slots) / (bytes + kernel->scratch_bytes(1));
  const std::size_t by_speed = std::max(kernel->full_load(), least_useful_capacity);
  const std::size_t capacity = std::max<std::size_t>(
      std::min({wanted, by_device, by_speed, most_iterating_slot_bytes / bytes}), 1);
  Worker worker{.kernels = kernel, .capacity = capacity, .chunk = chunk_size(plan, {})};
  while (worker.slots.size() < iterating_slots) {
    auto backend = std::make_unique<gpu::BatchSlot>(runtime, *kernel, plan, precision, capacity);
    worker.slots.push_back(make_iterating_slot(std::move(backend), capacity, lead_in));
  }
  return worker;
}

}  // namespace dfgm::solver
