// Memory of a CUDA device, as a user of `Solver::solve_batch_on_device` would hold it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/runtime.hpp"
#include "dfgm/error.hpp"

namespace dfgm::testing {

/// Every call may throw `Error`.
template <class T>
class DeviceVector {
 public:
  DeviceVector(gpu::Runtime& runtime, std::span<const T> content)
      : size_(content.size()),
        queue_(runtime.make_queue(false)),
        buffer_(gpu::uploaded(runtime, *queue_, std::as_bytes(content))) {}
  DeviceVector(gpu::Runtime& runtime, std::size_t size, T fill = {})
      : DeviceVector(runtime, std::vector<T>(size, fill)) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(buffer_->pointer()); }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }

  [[nodiscard]] std::vector<T> content() const {
    std::vector<T> copy(size_);
    queue_->download(*buffer_, 0, std::as_writable_bytes(std::span(copy)));
    if (!queue_->finish()) throw Error(queue_->failure());
    return copy;
  }

 private:
  std::size_t size_;
  std::unique_ptr<gpu::Queue> queue_;
  std::unique_ptr<gpu::Buffer> buffer_;
};

}  // namespace dfgm::testing
