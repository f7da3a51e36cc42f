#include "mpc/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

/// A mode with |λ| above this is kept whole. Rounding splits a triple integrator by 1e-5.
constexpr double marginal_radius = 1 - 1e-4;

/// The projector onto the modes outside the circle of this radius, along the others: (I + sign Z)/2
/// for Z = (A + ρI)⁻¹(A − ρI), by Newton's iteration.
MatrixXd outer_projector(const MatrixXd& A, double radius) {
  const MatrixXd I = identity(A.rows());
  MatrixXd Z = solve(A + radius * I, A - radius * I);
  double change = 1;
  for (int step = 0; step < 100 && change > 1e-9; ++step) {
    const MatrixXd next = (Z + solve(Z, I)) / 2;
    change = (next - Z).norm() / next.norm();
    Z = next;
  }
  if (!(change < 1e-6)) {
    throw FieldError("model.reduce_to", "cannot be met: the stable modes do not separate");
  }
  return (I + (Z + solve(Z, I)) / 2) / 2;
}

/// Coordinates on the range of a projector of known rank. Another basis would turn the signs of
/// reduced states, on which stored learned starts depend.
Projection coordinates_of(const MatrixXd& projector, Index rank) {
  const MatrixXd basis = svd(projector).U.leftCols(rank);
  return {.left = inner(basis, projector), .right = basis};
}

/// X = AXA' + Q for a stable A, by doubling.
MatrixXd gramian(MatrixXd A, MatrixXd X) {
  for (int step = 0; step < 40 && A.norm() > 1e-10; ++step) {
    X += times(times(A, X), A.transpose());
    A = times(A, A);
  }
  return symmetrised(X);
}

Projection truncate_stable(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C, Index order) {
  const MatrixXd reach = square_root(gramian(A, times(B, B.transpose())));
  const MatrixXd sight = square_root(gramian(A.transpose(), inner(C, C)));
  const Svd hankel = svd(times(sight, reach.transpose()));
  const Index kept = A.size() == 0 ? 0 : std::min(order, hankel.rank(1e-13 * hankel.values(0)));
  const VectorXd weight = hankel.values.head(kept).cwiseSqrt().cwiseInverse();
  return {.left = inner(hankel.U.leftCols(kept) * weight.asDiagonal(), sight),
          .right = inner(reach, hankel.V.leftCols(kept) * weight.asDiagonal()),
          .error_bound = 2 * hankel.values.tail(hankel.values.size() - kept).sum()};
}

struct ModeSplit {
  Projection outer, stable;
};

ModeSplit split_modes(const MatrixXd& A) {
  const Index n = A.rows();
  Index outer = 0;
  double slowest_stable = 0;
  for (const std::complex<double> value : eigenvalues(A)) {
    if (std::abs(value) > marginal_radius) {
      ++outer;
    } else {
      slowest_stable = std::max(slowest_stable, std::abs(value));
    }
  }
  const Projection all{identity(n), identity(n)};
  const Projection none{zeros(0, n), zeros(n, 0)};
  if (outer == 0) return {none, all};
  if (outer == n) return {all, none};
  const MatrixXd projector = outer_projector(A, (slowest_stable + marginal_radius) / 2);
  return {coordinates_of(projector, outer), coordinates_of(identity(n) - projector, n - outer)};
}

/// State scales that balance [A B; C 0], with all inputs and outputs lumped into one more node.
VectorXd state_scales(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C) {
  const VectorXd D =
      balancing(above(beside(A, B.rowwise().norm()), beside(C.colwise().norm(), zeros(1, 1))));
  return D.head(A.rows());
}

}  // namespace

Projection balanced_truncation(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C,
                               Index order) {
  const VectorXd D = state_scales(A, B, C);
  ModeSplit modes = split_modes(D.cwiseInverse().asDiagonal() * A * D.asDiagonal());
  for (Projection* part : {&modes.outer, &modes.stable}) {
    part->left = part->left * D.cwiseInverse().asDiagonal();
    part->right = D.asDiagonal() * part->right;
  }
  const auto& [outer, stable] = modes;
  const Index exact = outer.left.rows();
  if (order < exact) {
    throw FieldError(
        "model.reduce_to",
        fmt::format("is {}, but the model has {} integrators and unstable modes, which "
                    "must all be kept",
                    order, exact));
  }
  const Projection cut =
      truncate_stable(times(stable.left, times(A, stable.right)), times(stable.left, B),
                      times(C, stable.right), order - exact);
  return {.left = above(outer.left, times(cut.left, stable.left)),
          .right = beside(outer.right, times(stable.right, cut.right)),
          .exact = exact,
          .error_bound = cut.error_bound};
}

}  // namespace dfgm::mpc
