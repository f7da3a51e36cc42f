// One piece of a batch on its way through a device.
#pragma once

#include <cstddef>
#include <memory>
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

  /// What a sample takes on the host, and on the device besides its scratch.
  static std::size_t sample_bytes(const qp::Plan& plan, Precision precision) noexcept;

  void put(std::size_t index, const qp::Sample& sample, double floor,
           std::span<const double> lambda) noexcept override;
  void start(std::size_t count, const qp::Budget& budget) noexcept override;
  [[nodiscard]] bool wait() noexcept override;
  int get(std::size_t index, std::span<double> lambda) const noexcept override;

  /// Why the last `wait` failed.
  [[nodiscard]] std::string failure() const;
  qp::DeviceProfile take_profile() noexcept { return queue_->take_profile(); }

 private:
  struct Array {
    std::size_t row_bytes;
    std::unique_ptr<Buffer> device{};
    std::byte* host = nullptr;

    [[nodiscard]] std::byte* row(std::size_t index) const noexcept {
      return host + index * row_bytes;
    }
  };

  [[nodiscard]] int iterations_of(std::size_t index) const noexcept;

  BatchKernel& kernel_;
  std::size_t n_, m_;
  Precision precision_;
  Array x0_, lo_, hi_, lambda_, floor_, iterations_;
  std::unique_ptr<Buffer> staging_, scratch_;
  std::unique_ptr<Queue> queue_;  // last, as it waits for the commands that use the others
  std::size_t count_ = 0;
  qp::Budget budget_;
  bool queue_ok_ = true;
};

}  // namespace dfgm::gpu
