#pragma once

#include <cstddef>
#include <memory>

#include "device/runtime.hpp"
#include "qp/batch_backend.hpp"
#include "solver/batch/job.hpp"
#include "solver/batch/worker.hpp"

namespace dfgm::solver {

/// The way of a batch through one device. A slot holds a piece, which is opened, filled, started,
/// waited for and read. Threads fill and read different chunks of it at once.
class Lane {
 public:
  virtual ~Lane() = default;

  [[nodiscard]] virtual std::size_t slots() const noexcept = 0;
  /// The most problems in a piece.
  [[nodiscard]] virtual std::size_t capacity() const noexcept = 0;
  /// The problems that are worth a thread's while to fill or read.
  [[nodiscard]] virtual std::size_t chunk() const noexcept = 0;
  /// If not, `fill` and `read` take null for theirs.
  [[nodiscard]] virtual bool needs_worker() const noexcept = 0;

  virtual void open(std::size_t slot, Range piece) noexcept = 0;
  virtual void fill(std::size_t slot, Range chunk, Job& job, Worker* worker) noexcept = 0;
  virtual void start(std::size_t slot, const Job& job) noexcept = 0;
  /// False: the device failed, and `read` will give `device_error`.
  virtual bool wait(std::size_t slot) noexcept = 0;
  virtual void read(std::size_t slot, Range chunk, Job& job, Worker* worker) noexcept = 0;
};

/// The device only iterates, by `lead_in` in an exact solve. The host does the rest.
std::unique_ptr<Lane> make_iterating_lane(std::unique_ptr<qp::BatchBackend> backend,
                                          const qp::Plan& plan, const LeadIn& lead_in);

/// The device does all of a fixed budget, the check in float64 included. It has room for pieces of
/// `wanted` problems, or fewer where memory is short. Throws `Error`.
std::unique_ptr<Lane> make_solving_lane(gpu::Runtime& runtime, const qp::Plan& plan,
                                        const Settings& settings, std::size_t wanted);

}  // namespace dfgm::solver
