#pragma once

#include "dfgm/design.hpp"
#include "mpc/reduction.hpp"
#include "mpc/signal_sizes.hpp"

namespace dfgm::mpc {

/// The model that a controller predicts with: sampled, in scaled deviations, reduced, with its
/// delay line, and with constant disturbances d that add Bd·d to x⁺ and Cd·d to y.
struct Predictor : Delayed {
  Coordinates projection;  ///< between the model's states and the first states here
  MatrixXd Bd, Cd;
  MatrixXd Ud;         ///< the disturbance at the inputs is Ud·d
  VectorXd drift;      ///< the standard deviation of d⁺ − d
  MatrixXd B_at_once;  ///< B as it would be without delays
  Sampled unreduced;   ///< in scaled signals
  Window window;       ///< over which the sizes were taken
  Sizes sizes;
  NoiseLevels noise;  ///< only with an estimator
};

/// For a completed design. Throws `FieldError` if the inputs cannot stabilise the model. With
/// `as_released`, its states are those that the releases 3ea2d50 and 23ae44e chose and stored.
Predictor make_predictor(const Design& design, GivenScales given, bool as_released = false);

/// The system of the state (x, d).
System with_disturbance_states(const Predictor& predictor);

/// Throws `FieldError`, with the mode at fault, if there is no stable filter.
control::Observer design_observer(const Design& design, const Predictor& predictor);

}  // namespace dfgm::mpc
