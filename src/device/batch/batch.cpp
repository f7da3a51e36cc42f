#include "device/batch/batch.hpp"

#include <algorithm>
#include <string>

#include "device/batch/layout.hpp"
#include "device/batch/slot.hpp"
#include "device/known_answer.hpp"

namespace dfgm::gpu {
namespace {

// Runs a sample in every place of a group and in one of the next, which must all agree.
struct EveryPlace final : qp::BackendInterface {
  EveryPlace(BatchSlot& own, std::size_t places) : slot(own), count(places) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    for (std::size_t index = 0; index < count; ++index) {
      slot.put(index, sample, budget.floor, lambda);
    }
    slot.start(count, budget);
    if (!slot.wait()) return {.device_ok = false};
    qp::Progress progress{.iterations = slot.get(0, lambda)};
    Vector other(lambda.size());
    for (std::size_t index = 1; index < count && progress.device_ok; ++index) {
      progress.device_ok =
          slot.get(index, other) == progress.iterations && std::ranges::equal(other, lambda);
    }
    return progress;
  }

  BatchSlot& slot;
  std::size_t count;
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
  BatchSlot slot(runtime, *kernel, plan, precision, layout.problems + 1);
  EveryPlace trial(slot, layout.problems + 1);
  if (!gives_known_answers(trial, plan, precision)) {
    refuse_kernel("the batch kernel " + layout.name, device, slot.failure());
  }
  return kernel;
}

}  // namespace dfgm::gpu
