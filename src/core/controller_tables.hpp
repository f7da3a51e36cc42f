// All that the controller's files of the core read of a controller. The library steps with it, the
// generator prints it, and closed loops on a device upload it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dfgm/matrix.hpp"

namespace dfgm::control {

#include "core/controller_types.h"

/// A state that holds an input as it was `age` samples ago.
struct PastInput {
  std::size_t input, age;
};

/// The matrices of estimator.h, in scaled deviations.
struct Observer {
  Matrix transition{};              ///< the next s from (s, u, v, 1)
  Matrix output_map{};              ///< y from (s, u, v)
  Matrix filter_gain{};             ///< Kalman's; empty if the state is measured
  Matrix from_model{}, to_model{};  ///< between the model's state and the first entries of s
  Matrix response{};  ///< y over the next steps from (s, u, v, 1), which `take_over` matches
  Matrix matching{};  ///< the change of s for a change of that response
  std::vector<PastInput> past{};
};

/// What hard limits do to the steady-state target: the problem of target.h. A limited signal is
/// offset + scale·value, and has two rows there, for its max and its min.
struct TargetLimits {
  std::vector<std::int32_t> target_limit_rows{};  ///< each signal's last, whose bounds hold at rest
  std::vector<Unit> target_units{};
  Matrix target_values{};  ///< at the target without limits, from (θ, 1); a step after another
  Vector target_normals{};
  std::vector<std::int32_t> target_ends{0, 0, 0, 0};
  Vector target_shift{};  ///< of the target's inputs, from x; a row after another
};

/// Here `from_model` and `to_model` are empty unless the model is reduced.
struct Tables : Observer, TargetLimits {
  Shape shape{};
  /// Of the inputs, the outputs, the measured disturbances, and the states.
  std::vector<Unit> signal_units{};

  /// The QP's rows; then the hard limits of step 0, of each input and of each rate.
  std::vector<LimitRow> limit_rows{};
  std::vector<Interval> design_limits{};  ///< for each of those
  std::vector<Link> links{};
  std::vector<std::int32_t> chain_starts{};  ///< of each input among the links, and their end

  std::vector<std::int32_t> delayed_inputs{};  ///< of each entry of the delay line

  Matrix first_move{};  ///< from ζ
  std::vector<std::int32_t> block_lengths{};
  Vector feedback{};  ///< on (s, u), a row for each entry of z; empty unless prestabilised
  /// The counts of steps whose limits an exact controller keeps, one after another, until a plan is
  /// verified. Each is at most half the one before, and the last keeps no limit.
  std::vector<std::int32_t> shorter_horizons{};
  Vector cost_roots{};  ///< of P's diagonal; empty if `most_growth` is 0

  /// The entries of the scratch vectors `seen` and `target_work`. `target_rows` has inputs + 2.
  [[nodiscard]] std::size_t seen() const noexcept {
    return std::max({first_move.rows(), output_map.rows(), to_model.rows(), target_values.rows()});
  }
  [[nodiscard]] std::size_t target_work() const noexcept {
    const std::size_t size = first_move.rows() + 2;
    return shape.target_limits == 0 ? 0 : 2 * target_limit_rows.size() + size * (2 * size + 3);
  }
};

}  // namespace dfgm::control
