// Whole closed loops on a device. A step of all the runs of a piece is a few launches, with nothing
// crossing to the host: `observe`, `pose`, the batch kernel, `recover` and `act`. All but the batch
// kernel work in float64.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "device/loops/closed_loop.hpp"
#include "device/loops/layout.hpp"

namespace dfgm::gpu {

/// Runs that go through the kernels together. No bit of a run's result depends on the others.
struct LoopPiece {
  std::size_t first = 0;  ///< the number of the first run; all are below 2³¹
  Matrix draws{};         ///< a row of constants a run: see `LoopPlant`
  std::size_t steps = 0;
  bool iterates = true;  ///< false: as with a budget of 0
  bool wants_extents = false;
  /// Gets the steps that are done, while the device is idle. It may throw.
  std::function<void(std::size_t)> progress{};
};

/// Sums over the steps before the run ended, but for the worst violation.
struct RunTotals {
  double tracking, effort, worst_violation, violation;
  double steps, violating_steps;
  double troubled_steps;   ///< a rate limit gave way, or the first QP gave no move
  double binding_steps;    ///< a multiplier is not 0
  double too_large_steps;  ///< a measurement, θ or the plan reached the ceiling
  double sound_steps;      ///< all of the piece's, unless the device failed
};

/// One signal at one step, over the runs that have not ended.
struct Extent {
  double least, most;  ///< ∞ and −∞ without a run
  double sum;          ///< of rint(value·resolution), which is exact
  double runs;
};

struct LoopResults {
  std::vector<RunTotals> totals{};
  Matrix worst{};  ///< a row a run: how far each watched value went past its limits, or 0
  /// If wanted, for each step: 1 or 0 for whether a limit is violated, then each of (y, u).
  std::vector<Extent> extents{};
};

ArrayKernels choose_loop_kernels(const Device& device, int architecture, const qp::Plan& plan);

/// A closed loop's tables and kernels on a device. It serves one thread at a time, and every member
/// throws `Error` if the device fails.
class LoadedLoop {
 public:
  /// `settings` have a fixed budget and no tolerance; `tolerance` is that of the solver's check.
  LoadedLoop(Runtime& runtime, const ClosedLoop& loop, const Settings& settings, double tolerance);

  /// The most runs that a piece should have now, and at least 1.
  [[nodiscard]] std::size_t capacity() const;

  LoopResults run(const LoopPiece& piece);

 private:
  class Pass;

  struct Solver {
    std::unique_ptr<Buffer> plan;
    std::unique_ptr<BatchKernel> kernel;  ///< null if no sample can need iterations
  };

  /// Of the batch kernels, for this many runs.
  [[nodiscard]] std::size_t kernel_scratch_bytes(std::size_t count) const noexcept;

  Runtime& runtime_;
  Settings settings_;
  double tolerance_;
  std::size_t n_, m_;
  LoopSizes sizes_;
  std::size_t table_bytes_ = 0;
  std::unique_ptr<Buffer> tables_;
  std::vector<Solver> solvers_;
  std::unique_ptr<Function> observe_, pose_, recover_, act_, gather_;
  std::size_t lanes_, workers_;  // see kernels/arrays/team.cl
};

}  // namespace dfgm::gpu
