#include "device/batch/slot.hpp"

#include <algorithm>

namespace dfgm::gpu {

BatchSlot::BatchSlot(Runtime& runtime, BatchKernel& kernel, const qp::Plan& plan,
                     Precision precision, std::size_t capacity, bool profile)
    : kernel_(kernel),
      n_(plan.n),
      m_(plan.m),
      precision_(precision),
      stream_(runtime, profile),
      x0_(stream_, capacity, batch_width(n_) * real_bytes(precision)),
      lo_(stream_, capacity, batch_width(m_) * real_bytes(precision)),
      hi_(stream_, capacity, lo_.row_bytes),
      lambda_(stream_, capacity, lo_.row_bytes),
      floor_(stream_, capacity, real_bytes(precision)),
      iterations_(stream_, capacity, sizeof(int)),
      scratch_(stream_.allocate(kernel.scratch_bytes(capacity))) {}

void BatchSlot::put(std::size_t index, const qp::Sample& sample, double floor,
                    std::span<const double> lambda) noexcept {
  store_reals(sample.x0.first(n_), precision_, x0_.row(index));
  store_reals(sample.lo.first(m_), precision_, lo_.row(index));
  store_reals(sample.hi.first(m_), precision_, hi_.row(index));
  store_reals(lambda.first(m_), precision_, lambda_.row(index));
  store_reals({&floor, 1}, precision_, floor_.row(index));
  // An earlier sample with NaN may have left that in the padding.
  std::fill(lambda_.row(index) + m_ * real_bytes(precision_), lambda_.row(index + 1), std::byte{0});
}

void BatchSlot::start(std::size_t count, const qp::Budget& budget) noexcept {
  count_ = count;
  budget_ = budget;
  std::ranges::fill(iterations(), 0);
  if (count == 0 || budget.iterations <= 0) return;
  for (const Mirror* array : {&lo_, &hi_, &lambda_, &iterations_}) array->upload(*stream_, count);
  for (const Mirror* array : {&x0_, &floor_})
    array->upload(*stream_, budget.stop_early ? count : 0);
  kernel_.enqueue(*stream_,
                  {x0_.device, lo_.device, hi_.device, floor_.device, lambda_.device,
                   iterations_.device, scratch_},
                  count, budget);
  for (const Mirror* array : {&lambda_, &iterations_}) array->download(*stream_, count);
  stream_->busy();
}

// The counts were zero on the host and on the device, so an old result cannot pass for a new one.
bool BatchSlot::wait() noexcept {
  const auto has_ended = [&](int done) {
    const bool stopped = budget_.stop_early && done > 0 && done % qp::test_interval == 0;
    return stopped ? done <= budget_.iterations : done == std::max(budget_.iterations, 0);
  };
  failure_ = stream_->finish() ? "" : stream_->failure();
  if (failure_.empty() && !std::ranges::all_of(iterations(), has_ended))
    failure_ = "it left a problem unfinished";
  return failure_.empty();
}

int BatchSlot::get(std::size_t index, std::span<double> lambda) const noexcept {
  load_reals(lambda_.row(index), precision_, lambda.first(m_));
  return iterations()[index];
}

}  // namespace dfgm::gpu
