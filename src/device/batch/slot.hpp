// One piece of a batch on its way through a device.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "device/batch/batch.hpp"
#include "qp/batch_backend.hpp"

namespace dfgm::gpu {

/// Arrays on the device, their page-locked copies, and a queue.
class BatchSlot final : public qp::BatchBackend {
 public:
  /// `kernel` must outlive it. Throws `Error`.
  BatchSlot(Runtime& runtime, BatchKernel& kernel, const qp::Plan& plan, Precision precision,
            std::size_t capacity, bool profile = false);

  void put(std::size_t index, const qp::Sample& sample, double floor,
           std::span<const double> lambda) noexcept override;
  void start(std::size_t count, const qp::Budget& budget) noexcept override;
  [[nodiscard]] bool wait() noexcept override;
  int get(std::size_t index, std::span<double> lambda) const noexcept override;

  /// Why the last `wait` failed; empty if it did not.
  [[nodiscard]] const std::string& failure() const noexcept { return failure_; }
  qp::DeviceProfile take_profile() noexcept { return stream_->take_profile(); }

 private:
  [[nodiscard]] std::span<int> iterations() const noexcept {
    return {reinterpret_cast<int*>(iterations_.host), count_};
  }

  BatchKernel& kernel_;
  std::size_t n_, m_;
  Precision precision_;
  Stream stream_;
  Mirror x0_, lo_, hi_, lambda_, floor_, iterations_;
  const Buffer* scratch_;
  std::size_t count_ = 0;
  qp::Budget budget_;
  std::string failure_;
};

}  // namespace dfgm::gpu
