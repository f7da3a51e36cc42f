// All of a closed loop but the controller, as plain matrices. Inputs u, outputs y, references r and
// measured disturbances v are the controller's scaled deviations (mpc/units.hpp); x is the plant's
// state less its operating point, with its delay line at the end. With the constants of a `Draw`,
// and a = w = the initial input at first, step k is
//
//     y  = output_gain ∘ (output·(x, a, v, 1)) + output_disturbance
//     m  = y + noise, or without an estimator the first of x + state_offset + noise
//     u  = the controller's move for m
//     w  = u + lag ∘ (w − u)
//     a  = input_gain ∘ w + input_disturbance
//     x⁺ = advance·(x, a, v, 1) + noise
//
// Entry i of a noise is its deviation times `RandomGenerator::normal(stream, k, i)`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dfgm/matrix.hpp"

namespace dfgm::design {

enum Channel : std::size_t {
  reference_channel,
  disturbance_channel,
  input_disturbance_channel,
  output_disturbance_channel,
  channel_count
};

/// The limits that a run can break, a row each. A row's value is gain·(y, u, Δu) + state_gain·x, in
/// units of the limit's size: half its span or, with one side, its distance from the operating
/// point.
struct Watched {
  Matrix gain{};
  Matrix state_gain{};  ///< empty if it is zero
  Vector min{}, max{};  ///< may be infinite
};

/// A row counts as violated if it is further than this past a bound.
inline constexpr double violation_tolerance = 1e-3;
/// A run has diverged once an output or input is not within this many typical sizes. It ends there,
/// and that step counts for nothing.
inline constexpr double runaway = 4096;

struct Testbed {
  std::size_t steps = 0;
  Matrix advance{}, output{};
  Vector state_offset{};  ///< an entry a measured state; empty with an estimator
  Vector initial_input{};
  Vector measurement_noise{};  ///< an entry for each of m
  Vector process_noise{};      ///< an entry for each of x
  /// The scenario's, with at least one row. The last is held.
  std::array<Matrix, channel_count> series{};
  std::size_t changes = 0;

  /// The yardstick's, as full matrices: see `RunSummary`.
  Matrix Q{}, R{}, S{};
  Vector input_target{};
  Watched watched{};
  Vector typical{};  ///< a power of 2 for each of (y, u)

  [[nodiscard]] std::size_t states() const noexcept { return advance.rows(); }
  [[nodiscard]] std::size_t inputs() const noexcept { return R.rows(); }
  [[nodiscard]] std::size_t outputs() const noexcept { return output.rows(); }
  [[nodiscard]] std::size_t disturbances() const noexcept {
    return advance.cols() - states() - inputs() - 1;
  }
};

/// A level holds from its onset until the next. Before the first it is 0.
struct Jumps {
  std::vector<std::uint32_t> onsets{};  ///< `Testbed::changes` steps, which do not fall
  Matrix levels{};                      ///< a row each
};

/// The constants of one run. Every list has its full length.
struct Draw {
  double amplitude = 1;
  Vector initial_state{};  ///< x, with the initial input along the delay line
  Vector input_gain{}, output_gain{}, lag{};
  std::array<Jumps, channel_count> jumps{};
};

/// A channel at any step, also past the end of the run: amplitude·series + level.
void channel_at(const Testbed& testbed, const Draw& draw, Channel channel, std::size_t step,
                std::span<double> values) noexcept;

}  // namespace dfgm::design
