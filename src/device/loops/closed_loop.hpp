// A family of closed loops, as plain matrices and a seed. Inputs u, outputs y, references r and
// measured disturbances v are in the controller's scaled deviations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/controller_tables.hpp"
#include "dfgm/matrix.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

/// With the constants of a run, and a = w = `initial_input` at first, step k is
///
///     y  = output_gain ∘ (output·(x, a, v, 1)) + output_disturbance
///     m  = y + noise, or with a `state_offset` the first of x + state_offset + noise
///     u  = the controller's move for m
///     w  = u + lag ∘ (w − u)
///     a  = input_gain ∘ w + input_disturbance
///     x⁺ = advance·(x, a, v, 1) + noise
///
/// A run's constants are one row: its amplitude, input gains, output gains and lags; for each
/// channel `changes` onsets that do not fall, and then as many rows of levels; and the first x. A
/// channel is amplitude·series, plus the level of the last onset so far.
struct LoopPlant {
  Matrix advance{}, output{};
  Vector state_offset{};
  Vector initial_input{};
  /// Deviations. Entry i is drawn by Philox4x32-10 from the counter (run, k, i, 0 or 1).
  Vector measurement_noise{}, process_noise{};
  std::uint64_t seed = 0;
  /// r, v, and the input and output disturbances: a row a step, of which the last is held.
  std::array<Matrix, 4> series{};
  std::size_t changes = 0;
};

struct LoopController {
  /// The QP and, if there is one, that of the steps in which it is infeasible. They differ only in
  /// soft weights, and l and u share their gain from θ.
  std::vector<std::shared_ptr<const qp::Plan>> plans{};
  std::vector<std::int32_t> warm_sources{};  ///< the row whose last multiplier may start each row
  control::Tables tables{};
  Vector known{}, move{}, l{}, u{};  ///< before step 0; `known` is (s, u, v)
  double ceiling = infinite_bound;   ///< neither θ nor the plan may reach it
  std::size_t ahead = 0;             ///< θ's first reference is that of step k + ahead
};

struct LoopSignal {
  double reach;       ///< a run ends at the step in which the signal's size is not within this
  double resolution;  ///< see `Extent`; times `reach`, at most 2³²
};

/// What is measured of a run.
struct LoopMeter {
  Matrix weights{};  ///< on (y − r, u − input_target, Δu); y's block stands apart
  Vector input_target{};
  /// The watched values are gain·(y, u, Δu) + state_gain·x; the second may be empty.
  Matrix gain{}, state_gain{};
  std::vector<control::Interval> limits{};
  double violation_tolerance = 0;
  std::vector<LoopSignal> signals{};  ///< of (y, u)
};

struct ClosedLoop {
  LoopPlant plant{};
  LoopController controller{};
  LoopMeter meter{};
};

}  // namespace dfgm::gpu
