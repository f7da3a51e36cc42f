// Typical sizes of signals that have no `scale`. They change with a signal's unit as a scale does,
// so what is derived from them does not depend on units.
#pragma once

#include "dfgm/design.hpp"
#include "mpc/sampling.hpp"

namespace dfgm::mpc {

/// In scaled units, so 1 where a scale is given.
struct Sizes {
  VectorXd input, output;
  /// Only in a `Predictor`: the `visibility` of each state, for outputs of these sizes.
  VectorXd sight{};
};

/// Which scales a model came with, before it was completed.
struct GivenScales {
  explicit GivenScales(const Model& model)
      : inputs(!model.inputs.scale.empty()),
        outputs(!model.outputs.scale.empty()),
        disturbances(!model.disturbances.scale.empty()) {}

  bool inputs, outputs, disturbances;
};

/// A time of `strides`·2^`doublings` samples.
struct Window {
  int doublings = 0;
  std::size_t strides = 0;
  double rate = 0;  ///< of the fastest unstable mode, a sample

  bool operator==(const Window&) const = default;
};

/// The horizon, or the time in which the weights ask the loop to respond if that is longer: a
/// filter that is far faster than its loop only passes noise on. It ends early if an unstable mode
/// grows. The arguments are those of
/// `Gauge`.
Window response_window(const Design& design, const Sampled& sampled, GivenScales given);

/// Measures signals by how far they move the outputs within a window, delays aside.
class Gauge {
 public:
  /// For a completed design, and its model in scaled signals.
  Gauge(const Design& design, const Sampled& sampled, GivenScales given, Window window);

  /// The peak of each output after a unit step in each column of x⁺ = Ax + Bw, y = Cx + Dw.
  [[nodiscard]] MatrixXd gains(const MatrixXd& B, const MatrixXd& D) const;
  [[nodiscard]] const MatrixXd& input_gains() const { return input_gains_; }

  /// The inputs are sized so that each moves the weighted outputs equally far, or in the
  /// `proportions` that are not 0. An output's size is how far they then move it.
  [[nodiscard]] Sizes sizes(const VectorXd& proportions) const;

 private:
  [[nodiscard]] VectorXd input_sizes(const VectorXd& proportions) const;
  [[nodiscard]] VectorXd output_sizes(const VectorXd& input) const;

  MatrixXd A_, C_;  // A is that of a stride
  MatrixXd first_;  // y after one stride, from a constant that is added to x⁺
  std::size_t steps_;
  double growth_;  // in a stride; it is taken out of what comes after the window
  GivenScales given_;
  VectorXd importance_;  // of each output: 1 with a scale, else the root of its weight
  MatrixXd input_gains_;
};

/// The size of each column's signal at which it moves outputs of these sizes by 1; 0 if none does.
VectorXd matching_sizes(const MatrixXd& gains, const VectorXd& output_sizes);

/// Standard deviations a sample, in scaled units. They are also the default drifts of disturbances.
struct NoiseLevels {
  VectorXd input, measurement;
};

/// For a completed design with an estimator. A level that is not given follows those that are; with
/// none, it is a tenth of its signal's size.
NoiseLevels noise_levels(const Design& design, const Gauge& gauge);

}  // namespace dfgm::mpc
