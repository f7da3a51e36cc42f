#pragma once

#include <cstddef>
#include <span>

#include "design/loops/draws.hpp"
#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::design {

/// The plant of one run after another: the step of testbed.hpp. The draws must outlive this.
class DrawnPlant final : public sim::Plant {
 public:
  explicit DrawnPlant(const Draws& draws);

  void start(std::size_t run);
  std::span<const double> outputs() override { return outputs_; }
  std::span<const double> measurement() override { return measurement_; }
  void advance(std::span<const double> input) override;
  [[nodiscard]] std::span<const double> state() const override { return x(); }

  /// For the rest of this run there is no noise, and each reference and disturbance is constant:
  /// at its last value if it had come to rest, else at what it kept up over the last quarter of the
  /// run, so that the peak of a wave is not taken for a load.
  void calm_down();

  /// The references or measured disturbances from step `first` on, in their own units, for as many
  /// steps as `values` has room.
  void foresee(Channel channel, std::size_t first, std::span<double> values) const noexcept;

  [[nodiscard]] const Draw& draw() const noexcept { return draw_; }
  [[nodiscard]] std::size_t step() const noexcept { return step_; }
  /// x and y of testbed.hpp.
  [[nodiscard]] std::span<const double> x() const noexcept {
    return {z_.data(), testbed_.states()};
  }
  [[nodiscard]] std::span<const double> y() const noexcept { return {y_.data(), outputs_.size()}; }

 private:
  void observe() noexcept;
  [[nodiscard]] double noise(const Vector& deviations, Stream stream, std::size_t i) const noexcept;

  const Draws& draws_;
  const Testbed& testbed_;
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

}  // namespace dfgm::design
