#pragma once

#include "mpc/linalg.hpp"

namespace dfgm::mpc {

/// The reduced state is left·x, and x ≈ right·(reduced state), with left·right = I. The reduced
/// system is (left·A·right, left·B, C·right).
struct Projection {
  MatrixXd left, right;
  /// The first states hold the integrators and the unstable modes, exactly and decoupled from the
  /// rest.
  Index exact = 0;
  /// Twice the sum of the Hankel singular values that were cut: a bound on the H∞ error.
  double error_bound = 0;
};

/// Square-root balanced truncation of the stable part of a discrete system, to `order` states in
/// all, or fewer if the system has no more that matter. Throws `FieldError` if `order` cannot hold
/// the other modes. `as_released` repeats the arithmetic of release 3ea2d50, whose rounding chose
/// the signs of the states that it stored.
Projection balanced_truncation(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C, Index order,
                               bool as_released = false);

}  // namespace dfgm::mpc
