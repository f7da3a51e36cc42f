#pragma once

#include <memory>
#include <optional>
#include <span>

#include "dfgm/batch.hpp"
#include "dfgm/device_batch.hpp"
#include "dfgm/problem.hpp"
#include "dfgm/result.hpp"
#include "dfgm/settings.hpp"

namespace dfgm {

namespace qp {
struct Plan;
class Workspace;
}  // namespace qp
namespace solver {
class Batch;
class DeviceBatch;
class Engine;
class LazyEngine;
}  // namespace solver

/// Solves a sequence of problems, whose P and A stay or change.
///
/// The constructor copies what it needs, and throws `Error` on bad input. On the CPU, `solve` never
/// allocates, throws, prints or locks. Solvers share no state; one solver serves one thread at a
/// time.
class Solver {
 public:
  explicit Solver(const Problem& problem, const Settings& settings = {});
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// q has n entries, l and u have m. The next solve overwrites the result.
  const Result& solve(std::span<const double> q, std::span<const double> l,
                      std::span<const double> u) noexcept;
  /// Takes q, l and u from `Problem::parameters`.
  const Result& solve(std::span<const double> theta) noexcept;

  /// Solves a problem for each row, each with a status of its own and apart from the others. The
  /// warm start and the last result of `solve` stay as they are. The result takes over the memory
  /// of `reuse`. Throws `Error` on a wrong shape or option, or if a device cannot be set up,
  /// and then leaves `reuse` as it was.
  BatchResult solve_batch(MatrixView q, MatrixView l, MatrixView u,
                          const BatchOptions& options = {}, BatchResult&& reuse = {});
  BatchResult solve_batch(MatrixView theta, const BatchOptions& options = {},
                          BatchResult&& reuse = {});

  /// A batch with a fixed budget, from a CUDA device's memory to that memory. It returns when the
  /// results are complete. Throws `Error` on a wrong shape, pointer or setting, before it writes
  /// anything, or if the device fails, and then no result means anything.
  void solve_batch_on_device(DeviceInput q, DeviceInput l, DeviceInput u,
                             const DeviceBatchResult& result,
                             const DeviceBatchOptions& options = {});
  void solve_batch_on_device(DeviceInput theta, const DeviceBatchResult& result,
                             const DeviceBatchOptions& options = {});

  /// Offers m multipliers as the start of the next solve, which takes them if they are better than
  /// zero. Throws `Error` on a wrong length or an entry that is not finite.
  void warm_start(std::span<const double> y);
  /// Forgets every earlier sample.
  void reset() noexcept;

  /// Takes a changed problem, and keeps the warm start if it has as many rows. This ends the life
  /// of the last result. If it throws `Error`, nothing has changed. While the sizes stay, an exact
  /// solver on the CPU allocates nothing: docs/library.md lists the exceptions.
  void update(const Problem& problem);
  /// The same for new matrices alone.
  void update(MatrixView P, MatrixView A);
  /// A copy of the problem as it is now, with P in full.
  [[nodiscard]] Problem problem() const;

  /// A fixed budget that is certain, rounding apart, to bring ‖x − x*‖∞ within `accuracy` for every
  /// sample. It needs a bound on each |y_i|: a row with only a linear weight has its own, and
  /// `y_bound` may give m more. Empty without them, for a singular P, and above 16 million.
  [[nodiscard]] std::optional<int> iterations_for(double accuracy,
                                                  std::span<const double> y_bound = {}) const;

  /// The settings in force, with every automatic choice filled in.
  [[nodiscard]] const Settings& settings() const noexcept;

 private:
  void set_up(const Problem& problem);
  bool updates_lazily(MatrixView P, MatrixView A) noexcept;
  [[nodiscard]] std::shared_ptr<const qp::Plan> plan() const;
  [[nodiscard]] const qp::Workspace& workspace() const noexcept;
  solver::Batch& batch();
  solver::DeviceBatch& device_batch();

  Settings requested_;
  Problem rest_;  // all but P and A
  std::unique_ptr<solver::Engine> engine_;
  std::unique_ptr<solver::LazyEngine> lazy_engine_;  // null if it does not suit the problem
  bool is_lazy_ = false;                             // it holds the present matrices
  std::unique_ptr<solver::Batch> batch_;
  std::unique_ptr<solver::DeviceBatch> device_batch_;
};

/// Solves one problem, with no more set-up than it needs. Throws `Error` as `Solver` does.
Result solve(const Problem& problem, std::span<const double> q, std::span<const double> l,
             std::span<const double> u, const Settings& settings = {});

}  // namespace dfgm
