#include "device/batch/slot.hpp"

#include <algorithm>
#include <cstring>

#include "device/batch/layout.hpp"

namespace dfgm::gpu {

BatchSlot::BatchSlot(Runtime& runtime, BatchKernel& kernel, const qp::Plan& plan,
                     Precision precision, std::size_t capacity, bool profile)
    : kernel_(kernel),
      n_(plan.n),
      m_(plan.m),
      precision_(precision),
      x0_{batch_width(n_) * real_bytes(precision)},
      lo_{batch_width(m_) * real_bytes(precision)},
      hi_{lo_.row_bytes},
      lambda_{lo_.row_bytes},
      floor_{real_bytes(precision)},
      iterations_{sizeof(std::int32_t)},
      staging_(runtime.allocate_on_host(capacity * sample_bytes(plan, precision))),
      scratch_(runtime.allocate(kernel.scratch_bytes(capacity))),
      queue_(runtime.make_queue(profile)) {
  std::byte* next = staging_->host();
  for (Array* array : {&x0_, &lo_, &hi_, &lambda_, &floor_, &iterations_}) {
    array->device = runtime.allocate(capacity * array->row_bytes);
    array->host = next;
    next = array->row(capacity);
  }
}

std::size_t BatchSlot::sample_bytes(const qp::Plan& plan, Precision precision) noexcept {
  const std::size_t numbers = batch_width(plan.n) + 3 * batch_width(plan.m) + 1;
  return numbers * real_bytes(precision) + sizeof(std::int32_t);
}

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
  std::fill(iterations_.row(0), iterations_.row(count), std::byte{0});
  if (count == 0 || budget.iterations <= 0) return;

  const auto upload = [&](const Array& array) {
    queue_->upload(*array.device, 0, {array.row(0), array.row(count)});
  };
  for (const Array* array : {&lo_, &hi_, &lambda_}) upload(*array);
  if (budget.stop_early) {
    upload(x0_);
    upload(floor_);
  }
  queue_->clear(*iterations_.device, count * sizeof(std::int32_t));
  kernel_.enqueue(*queue_,
                  {x0_.device.get(), lo_.device.get(), hi_.device.get(), floor_.device.get(),
                   lambda_.device.get(), iterations_.device.get(), scratch_.get()},
                  count, budget);
  for (const Array* array : {&lambda_, &iterations_}) {
    queue_->download(*array->device, 0, {array->row(0), array->row(count)});
  }
  queue_->busy();
}

// The counts were zero on the host and on the device, so an old result cannot pass for a new one.
bool BatchSlot::wait() noexcept {
  queue_ok_ = queue_->finish();
  if (!queue_ok_) return false;
  for (std::size_t index = 0; index < count_ && budget_.iterations > 0; ++index) {
    const int done = iterations_of(index);
    const bool stopped = budget_.stop_early && done > 0 && done % qp::test_interval == 0;
    if (stopped ? done > budget_.iterations : done != budget_.iterations) return false;
  }
  return true;
}

std::string BatchSlot::failure() const {
  return queue_ok_ ? "it left a problem unfinished" : queue_->failure();
}

int BatchSlot::get(std::size_t index, std::span<double> lambda) const noexcept {
  load_reals(lambda_.row(index), precision_, lambda.first(m_));
  return iterations_of(index);
}

int BatchSlot::iterations_of(std::size_t index) const noexcept {
  std::int32_t iterations = 0;
  std::memcpy(&iterations, iterations_.row(index), sizeof(iterations));
  return iterations;
}

}  // namespace dfgm::gpu
