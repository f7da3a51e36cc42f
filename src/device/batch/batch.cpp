#include "device/batch/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "device/batch/layout.hpp"
#include "device/batch/slot.hpp"
#include "device/kernel_choice.hpp"
#include "device/known_answer.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

// One is being filled or read, one is on the bus and one is in the kernel.
constexpr std::size_t slot_count = 3;
// Locking memory takes time, and larger pieces are no faster.
constexpr std::size_t most_slot_bytes = std::size_t{128} << 20U;
constexpr std::size_t least_useful_capacity = 256;

// Runs a sample in every place of a group and in one of the next, which must all agree.
class EveryPlace final : public qp::BackendInterface {
 public:
  EveryPlace(Runtime& runtime, BatchKernel& kernel, const qp::Plan& plan, const BatchLayout& layout)
      : count_(layout.problems + 1),
        slot_(runtime, kernel, plan, layout.precision, count_),
        other_(plan.m) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    for (std::size_t index = 0; index < count_; ++index) {
      slot_.put(index, sample, budget.floor, lambda);
    }
    slot_.start(count_, budget);
    failed_ = !slot_.wait();
    if (failed_) return {.device_ok = false};
    qp::Progress progress{.iterations = slot_.get(0, lambda)};
    for (std::size_t index = 1; index < count_ && progress.device_ok; ++index) {
      progress.device_ok =
          slot_.get(index, other_) == progress.iterations && std::ranges::equal(other_, lambda);
    }
    return progress;
  }

  [[nodiscard]] std::optional<std::string> failure() const {
    return failed_ ? std::optional(slot_.failure()) : std::nullopt;
  }

 private:
  std::size_t count_;
  BatchSlot slot_;
  Vector other_;
  bool failed_ = false;
};

// A kernel's own limit on the group is only known once it is built.
BatchLayout layout_that_runs(Runtime& runtime, const qp::Plan& plan, Precision precision) {
  Device device = runtime.device();
  while (true) {
    BatchLayout layout =
        std::move(batch_layouts(plan, precision, device, runtime.architecture()).front());
    const std::size_t limit = runtime.build(layout.program, "iterate_batch")->thread_limit();
    if (layout.threads <= limit) return layout;
    device.work_group_limit = limit;
  }
}

// The slots leave at least half of the free memory to others.
std::size_t slot_capacity(const Runtime& runtime, const BatchKernel& kernel,
                          std::size_t sample_bytes, std::size_t wanted) {
  const std::size_t by_device =
      runtime.available_bytes() / (2 * slot_count) / (sample_bytes + kernel.scratch_bytes(1));
  const std::size_t by_speed = std::max(kernel.full_load(), least_useful_capacity);
  return std::max<std::size_t>(
      std::min({wanted, by_device, by_speed, most_slot_bytes / sample_bytes}), 1);
}

class SlottedBackend final : public qp::BatchBackend {
 public:
  SlottedBackend(Runtime& runtime, const qp::Plan& plan, Precision precision, std::size_t wanted)
      : kernel_(make_batch_kernel(runtime, plan, precision)),
        capacity_(
            slot_capacity(runtime, *kernel_, BatchSlot::sample_bytes(plan, precision), wanted)) {
    for (std::unique_ptr<BatchSlot>& slot : slots_) {
      slot = std::make_unique<BatchSlot>(runtime, *kernel_, plan, precision, capacity_);
    }
  }

  [[nodiscard]] std::size_t slots() const noexcept override { return slots_.size(); }
  [[nodiscard]] std::size_t capacity() const noexcept override { return capacity_; }

  void put(std::size_t slot, std::size_t index, const qp::Sample& sample, double floor,
           std::span<const double> lambda) noexcept override {
    slots_[slot]->put(index, sample, floor, lambda);
  }
  void start(std::size_t slot, std::size_t count, const qp::Budget& budget) noexcept override {
    slots_[slot]->start(count, budget);
  }
  [[nodiscard]] bool wait(std::size_t slot) noexcept override { return slots_[slot]->wait(); }
  int get(std::size_t slot, std::size_t index, std::span<double> lambda) const noexcept override {
    return slots_[slot]->get(index, lambda);
  }

 private:
  std::unique_ptr<BatchKernel> kernel_;
  std::size_t capacity_;
  std::array<std::unique_ptr<BatchSlot>, slot_count> slots_;
};

}  // namespace

std::unique_ptr<BatchKernel> make_batch_kernel(Runtime& runtime, const qp::Plan& plan,
                                               Precision precision) {
  const Device& device = runtime.device();
  require_precision(device, precision);
  const BatchLayout layout = layout_that_runs(runtime, plan, precision);
  std::unique_ptr<BatchKernel> kernel = load_batch_kernel(runtime, plan, layout);
  EveryPlace trial(runtime, *kernel, plan, layout);
  if (!gives_known_answers(trial, plan, precision)) {
    if (const auto cause = trial.failure()) {
      throw Error(fmt::format("the {} batch kernel could not run on {}: {}", layout.name,
                              device.name, *cause));
    }
    throw Error(fmt::format(
        "the {} batch kernel fails its known-answer check on {}: try another device or driver",
        layout.name, device.name));
  }
  return kernel;
}

std::unique_ptr<qp::BatchBackend> make_batch_backend(Runtime& runtime, const qp::Plan& plan,
                                                     Precision precision, std::size_t wanted) {
  return std::make_unique<SlottedBackend>(runtime, plan, precision, wanted);
}

}  // namespace dfgm::gpu
