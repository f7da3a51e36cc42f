#pragma once

#include <cstddef>
#include <span>

#include "qp/backend.hpp"

namespace dfgm::qp {

/// A device that iterates on many samples of one plan at once. What a sample gets does not depend,
/// in any bit, on its index or on the other samples.
class BatchBackend {
 public:
  virtual ~BatchBackend() = default;

  /// `floor` stands for `Budget::floor`; `lambda` is the start, m entries. Threads may call at once
  /// for different indices.
  virtual void put(std::size_t index, const Sample& sample, double floor,
                   std::span<const double> lambda) noexcept = 0;
  /// Starts the first `count` samples, each with its own stopping test, and returns at once.
  virtual void start(std::size_t count, const Budget& budget) noexcept = 0;
  /// False: the device failed, and there are no results.
  [[nodiscard]] virtual bool wait() noexcept = 0;
  /// Gives the last iterate, and returns the iterations. Threads may call at once.
  virtual int get(std::size_t index, std::span<double> lambda) const noexcept = 0;
};

}  // namespace dfgm::qp
