// What is kept of closed loops. Signals are those of testbed.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "design/loops/testbed.hpp"

namespace dfgm::design {

/// Means and counts are over the steps that ran; with none they are 0. A step's violation is the
/// furthest that a row of `Watched` is past a bound, or 0.
struct RunSummary {
  double tracking = 0;        ///< the mean of (y − r)'Q(y − r)
  double effort = 0;          ///< the mean of (u − input_target)'R(u − input_target) + Δu'SΔu
  double violation = 0;       ///< of the worst step
  double mean_violation = 0;  ///< over the steps
  std::uint32_t steps = 0;    ///< fewer than the testbed's only if it diverged
  std::uint32_t violating_steps = 0;  ///< past `violation_tolerance`
  std::uint32_t troubled_steps = 0;   ///< see `report::is_troubled`
  std::uint32_t binding_steps = 0;    ///< with a multiplier that is not 0
  bool diverged = false;
  bool cleared = false;  ///< by `LoopOptions::clears`

  [[nodiscard]] double cost() const noexcept { return tracking + effort; }
  bool operator==(const RunSummary&) const = default;
};

/// The steps of the fixed-point sums in one typical size. 2³¹ runs cannot overflow them.
inline constexpr double sum_resolution = 1 << 20;

/// Extremes and integers only, so that sets of runs merge exactly in any order.
struct Envelopes {
  Envelopes() = default;
  /// Of no runs.
  explicit Envelopes(const Testbed& testbed);

  /// A row a step, and a column for each of (y, u).
  Matrix least, most;             ///< ∞ and −∞ where no run got that far
  std::vector<std::int64_t> sum;  ///< of llrint(value / typical · sum_resolution), row by row
  /// An entry a step: the runs that got that far, and those of them that violate a limit there.
  std::vector<std::int64_t> alive, violating;
  /// An entry a row of `Watched`: the runs that violate it, and its worst violation, or 0.
  std::vector<std::int64_t> offenders;
  Vector worst;

  /// Adds a run at one step, with signals that start with (y, u).
  void add_step(const Testbed& testbed, std::size_t step, std::span<const double> signals,
                bool violates) noexcept;
  /// Adds a run's worst violation of each row.
  void add_violations(std::span<const double> violations) noexcept;
  /// Both must be of the same testbed.
  void merge(const Envelopes& other) noexcept;
  bool operator==(const Envelopes&) const = default;
};

}  // namespace dfgm::design
