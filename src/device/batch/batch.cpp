#include "device/batch/batch.hpp"

#include <algorithm>
#include <string>

#include "device/batch/layout.hpp"
#include "device/batch/slot.hpp"
#include "device/known_answer.hpp"

namespace dfgm::gpu {
namespace {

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
    if (!slot_.wait()) return {.device_ok = false};
    qp::Progress progress{.iterations = slot_.get(0, lambda)};
    for (std::size_t index = 1; index < count_ && progress.device_ok; ++index) {
      progress.device_ok =
          slot_.get(index, other_) == progress.iterations && std::ranges::equal(other_, lambda);
    }
    return progress;
  }

  [[nodiscard]] std::string failure() const { return slot_.failure(); }

 private:
  std::size_t count_;
  BatchSlot slot_;
  Vector other_;
};

}  // namespace

std::unique_ptr<BatchKernel> make_batch_kernel(Runtime& runtime, const qp::Plan& plan,
                                               Precision precision) {
  const Device& device = runtime.device();
  require_precision(device, precision);
  const BatchLayout layout = choose_and_build(runtime, "iterate_batch", [&](const Device& limits) {
    return std::move(batch_layouts(plan, precision, limits, runtime.architecture()).front());
  });
  std::unique_ptr<BatchKernel> kernel = load_batch_kernel(runtime, plan, layout);
  EveryPlace trial(runtime, *kernel, plan, layout);
  if (!gives_known_answers(trial, plan, precision)) {
    refuse_kernel("the batch kernel " + layout.name, device, trial.failure());
  }
  return kernel;
}

}  // namespace dfgm::gpu
