// Gradient iterations on many samples of one plan.
#pragma once

#include <cstddef>
#include <memory>

#include "device/runtime.hpp"
#include "device/tables.hpp"

namespace dfgm::gpu {

/// The entries in a row of `BatchArrays`.
constexpr std::size_t batch_width(std::size_t entries) noexcept { return round_up(entries, 4); }

/// The bytes of a sample in them, besides its scratch.
constexpr std::size_t batch_bytes(std::size_t n, std::size_t m, Precision precision) noexcept {
  return (batch_width(n) + 3 * batch_width(m) + 2) * real_bytes(precision);
}

/// On the device, in its precision, a row a sample. A row has `batch_width` of n or of m
/// entries, and the padding is zero. A sample that holds NaN spoils no other.
struct BatchArrays {
  const Buffer* x0;  ///< read only by the stopping test
  const Buffer* lo;
  const Buffer* hi;
  const Buffer* floor;   ///< a number a sample, for `Budget::floor`; likewise
  const Buffer* lambda;  ///< the start, and then the last iterate
  /// An int32 a sample. The caller sets 0 to run it, and −1 to skip it. The kernel leaves the
  /// iteration at which it ended.
  const Buffer* iterations;
  const Buffer* scratch;  ///< of `BatchKernel::scratch_bytes`, holding anything
  /// The caller has negated the `iterations` of samples that stopped early. They start again from
  /// there, with what is left of the budget.
  bool resumes = false;
};

/// A plan's tables and kernel on a device. Threads may call at once, each with its own queue.
class BatchKernel {
 public:
  virtual ~BatchKernel() = default;
  /// Enough for any count up to this one.
  [[nodiscard]] virtual std::size_t scratch_bytes(std::size_t count) const noexcept = 0;
  /// How many samples keep the whole device busy.
  [[nodiscard]] virtual std::size_t full_load() const noexcept = 0;
  /// Returns at once, unless the run takes hundreds of launches.
  virtual void enqueue(Queue& queue, const BatchArrays& arrays, std::size_t count,
                       const qp::Budget& budget) noexcept = 0;
};

/// Needs m > 0 and free > 0, runs a known-answer check, and throws `Error`.
std::unique_ptr<BatchKernel> make_batch_kernel(Runtime& runtime, const qp::Plan& plan,
                                               Precision precision);

}  // namespace dfgm::gpu
