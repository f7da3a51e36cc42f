// The controller of plasma current and shape, as a design for the general MPC layer.
#pragma once

#include "tokamak/open_loop.hpp"
#include "tokamak/study.hpp"

namespace dfgm::tokamak {

inline constexpr double volts_per_input = 1e3;

/// One design, made for one plant, that runs at the operating point of any.
class ShapeControl {
 public:
  ShapeControl(const Machine& machine, const OpenLoop& plant, const Options& options);

  /// The controlled outputs from those of an `OpenLoop`: coil currents in kA, Ip in MA, and
  /// U'g/√(number of gaps) in cm, for the leading left singular vectors U of the gap gain.
  [[nodiscard]] const MatrixXd& output_map() const { return output_map_; }
  [[nodiscard]] Vector operating_point(const OpenLoop& plant, const Moment& moment) const;

  /// A plant as the controller sees it: stabilised, and in the controller's signals.
  [[nodiscard]] Model model_of(const OpenLoop& plant) const;
  [[nodiscard]] Design design_at(const Vector& operating_point) const;

 private:
  [[nodiscard]] Weights weights(const MatrixXd& steady) const;

  Machine machine_;
  Options options_;
  MatrixXd output_map_;
  Design design_;
};

}  // namespace dfgm::tokamak
