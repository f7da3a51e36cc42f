#pragma once

#include <span>
#include <vector>

#include "design/loops/drawn_plant.hpp"
#include "design/loops/outcome.hpp"

namespace dfgm::mpc {
class Core;
}

namespace dfgm::design {

/// Q, R and S along the diagonal.
Matrix error_weights(const Testbed& testbed);

/// Measures one run after another. The arguments must outlive this; `envelopes` may be null.
class Meter {
 public:
  Meter(const Draws& draws, Envelopes* envelopes);

  /// Takes a step, once the controller has moved and before the plant has. False if the run has
  /// diverged.
  bool measure(const DrawnPlant& plant, const mpc::Core& controller,
               std::span<const double> move) noexcept;
  /// Ends a run, and is ready for the next.
  RunSummary finish() noexcept;

 private:
  void forget_run() noexcept;
  double violation_of(std::span<const double> x) noexcept;
  void widen_envelopes(bool violating) noexcept;

  const Testbed& testbed_;
  const Signals& inputs_;
  Envelopes* envelopes_;
  qp::PanelMatrix weights_, gain_, state_gain_;
  Vector signals_;  // (y, u, Δu)
  Vector errors_;   // (y − r, u − target, Δu)
  qp::Aligned<double> weighted_, values_, state_part_;
  Vector worst_;     // of this run, by row
  RunSummary sums_;  // not yet divided by the steps
};

}  // namespace dfgm::design
