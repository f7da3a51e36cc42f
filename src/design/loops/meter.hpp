#pragma once

#include <span>

#include "design/loops/draws.hpp"

namespace dfgm::design {

/// Q, R and S along the diagonal.
Matrix error_weights(const Testbed& testbed);

/// Measures the steps of one run after another. The draws must outlive this.
class Meter {
 public:
  explicit Meter(const Draws& draws);

  void start() noexcept;
  /// Takes the next step: the plant's scaled outputs, and the move in its own units.
  void take(std::span<const double> y, std::span<const double> move) noexcept;

  /// (y, u, Δu)
  [[nodiscard]] std::span<const double> signals() const noexcept { return signals_; }
  /// Adds the step's terms of `RunSummary::tracking` and `effort`, for the plant's present
  /// reference.
  void add_costs(const sim::LinearPlant& plant, double& tracking, double& effort) noexcept;
  /// Q(y − r) comes first, as of the last `add_costs`.
  [[nodiscard]] const double* weighted_errors() const noexcept { return weighted_.data(); }
  /// The value of each row of `Watched`, at the plant's state x.
  std::span<const double> watched(std::span<const double> x) noexcept;
  /// The furthest that a row is past a bound, or 0. Each row's entry in `worst` rises to its own.
  double violation(std::span<const double> x, std::span<double> worst) noexcept;

 private:
  const Testbed& testbed_;
  const Signals& inputs_;
  qp::PanelMatrix weights_, gain_, state_gain_;
  Vector signals_;
  Vector errors_;  // (y − r, u − target, Δu)
  qp::Aligned<double> weighted_, values_, state_part_;
};

}  // namespace dfgm::design
