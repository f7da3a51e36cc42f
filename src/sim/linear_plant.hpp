// The linear plant of every closed loop on the host. Inputs u, outputs y, references r and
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

#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"
#include "sim/closed_loop.hpp"
#include "sim/random.hpp"

namespace dfgm::sim {

enum Channel : std::size_t {
  reference_channel,
  disturbance_channel,
  input_disturbance_channel,
  output_disturbance_channel,
  channel_count
};

const Signals& signals_of(const Model& model, Channel channel) noexcept;

/// A scenario as plain matrices, in the signals above.
struct ScaledScenario {
  std::size_t steps = 0;
  Matrix advance{}, output{};
  Vector state_offset{};  ///< an entry a measured state; empty with an estimator
  Vector initial_input{};
  Vector initial_state{};      ///< x, with the initial input along the delay line
  Vector measurement_noise{};  ///< an entry for each of m
  Vector process_noise{};      ///< an entry for each of x
  /// The scenario's, with at least one row. The last is held.
  std::array<Matrix, channel_count> series{};

  [[nodiscard]] std::size_t states() const noexcept { return advance.rows(); }
  [[nodiscard]] std::size_t inputs() const noexcept { return initial_input.size(); }
  [[nodiscard]] std::size_t outputs() const noexcept { return output.rows(); }
  [[nodiscard]] std::size_t disturbances() const noexcept {
    return advance.cols() - states() - inputs() - 1;
  }
};

/// For a completed design and a checked scenario. Throws `FieldError` if the plant cannot be
/// sampled.
ScaledScenario scale_scenario(const Design& design, const Scenario& scenario);
/// From standard deviations in the signals' own units.
void set_noise(ScaledScenario& scaled, const Design& design, const Vector& measurement,
               const Vector& process);
/// The deviations of levels; an empty list is the operating point.
Vector scaled_levels(const Vector& levels, const Signals& signals);

/// A level holds from its onset until the next. Before the first it is 0.
struct Jumps {
  std::vector<std::uint32_t> onsets{};  ///< steps, which do not fall
  Matrix levels{};                      ///< a row each
};

/// The constants of one run. Every list has its full length.
struct Draw {
  double amplitude = 1;
  Vector initial_state{};
  Vector input_gain{}, output_gain{}, lag{};
  std::array<Jumps, channel_count> jumps{};
};

/// The plant of one run after another. The controller's model must outlive this.
class LinearPlant final : public Plant {
 public:
  LinearPlant(const Model& model, ScaledScenario scaled);

  void start(Draw draw, RandomGenerator random);
  std::span<const double> outputs() override { return outputs_; }
  std::span<const double> measurement() override { return measurement_; }
  void advance(std::span<const double> input) override;
  [[nodiscard]] std::span<const double> state() const override {
    return {z_.data(), scaled_.states()};
  }

  /// For the rest of this run there is no noise, and each reference and disturbance is constant:
  /// at its last value if it had come to rest, else at what it kept up over the last quarter of the
  /// run, so that the peak of a wave is not taken for a load.
  void calm_down();

  /// A channel at any step, also past the end of the run: amplitude·series + level.
  void channel_at(Channel channel, std::size_t step, std::span<double> values) const noexcept;
  /// The first steps of the references or measured disturbances, in their own units.
  [[nodiscard]] Matrix series(Channel channel, std::size_t steps) const;

  [[nodiscard]] const Draw& draw() const noexcept { return draw_; }
  [[nodiscard]] std::size_t step() const noexcept { return step_; }
  [[nodiscard]] std::span<const double> y() const noexcept { return {y_.data(), outputs_.size()}; }

 private:
  [[nodiscard]] Matrix lasting_level(Channel channel) const;
  void observe() noexcept;
  [[nodiscard]] double noise(const Vector& deviations, Stream stream, std::size_t i) const noexcept;

  ScaledScenario scaled_;
  const Model& model_;
  qp::PanelMatrix advance_, output_;
  Draw draw_;
  RandomGenerator random_;
  std::size_t step_ = 0;
  bool noisy_ = true;
  Vector z_;  // (x, a, v, 1)
  Vector w_, input_disturbance_, output_disturbance_;
  qp::Aligned<double> next_, y_;
  Vector outputs_, measurement_;  // in their own units
};

}  // namespace dfgm::sim
