#pragma once

#include "mpc/modes.hpp"

namespace dfgm::mpc {

/// The reduced system is (left·A·right, left·B, C·right). Its first states hold the integrators and
/// the unstable modes, exactly and decoupled from the rest.
///
/// Square-root balanced truncation of the stable part of a discrete system, to `order` states in
/// all, or fewer if the system has no more that matter. Throws `FieldError` if `order` cannot hold
/// the other modes. `as_released` repeats the arithmetic of release 3ea2d50, whose rounding chose
/// the signs of the states that it stored.
Coordinates balanced_truncation(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C,
                                Index order, bool as_released = false);

}  // namespace dfgm::mpc
