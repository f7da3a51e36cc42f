#include "mpc/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

/// A square F with F'F = X = A'XA + C'C for a stable A, by doubling. X itself would hold a mode
/// that C misses only to the root of the rounding.
MatrixXd gramian_root(MatrixXd A, const MatrixXd& C) {
  MatrixXd F = triangular_factor(above(C, zeros(A.rows(), A.rows())));
  for (int step = 0; step < 40 && A.norm() > 1e-10; ++step) {
    F = triangular_factor(above(F, times(F, A)));
    A = times(A, A);
  }
  return principal_root(F);
}

/// The same from X itself.
MatrixXd released_root(MatrixXd A, const MatrixXd& C) {
  MatrixXd X = inner(C, C);
  for (int step = 0; step < 40 && A.norm() > 1e-10; ++step) {
    X += times(inner(A, X), A);
    A = times(A.transpose(), A.transpose()).transpose();
  }
  return spectral_root(symmetrised(X));
}

/// A state is left out if its Hankel value is rounding, or if it is reached far less than it is
/// seen, or the reverse: a slow mode magnifies the rounding that links it up to 1e-7. The sizes are
/// the norms of B and C before the other modes were split off.
Coordinates truncate_stable(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C, Index order,
                            double B_size, double C_size, bool as_released) {
  if (A.size() == 0) return {};
  const auto root = as_released ? released_root : gramian_root;
  const MatrixXd reach = root(A.transpose(), B.transpose());
  const MatrixXd sight = root(A, C);
  const Svd hankel = svd(times(sight, reach.transpose()));
  const MatrixXd left = inner(hankel.U, sight);
  const MatrixXd right = inner(reach, hankel.V);
  std::vector<Index> kept;
  for (Index i = 0; i < hankel.rank(1e-13 * hankel.values(0)) && std::ssize(kept) < order; ++i) {
    const double sight_over_reach = left.row(i).norm() * (reach.norm() + B_size) /
                                    (right.col(i).norm() * (sight.norm() + C_size));
    if (as_released || (sight_over_reach > 1e-6 && sight_over_reach < 1e6)) kept.push_back(i);
  }
  const VectorXd weight = hankel.values(kept).cwiseSqrt().cwiseInverse();
  return {.left = weight.asDiagonal() * left(kept, Eigen::all),
          .right = right(Eigen::all, kept) * weight.asDiagonal()};
}

}  // namespace

Coordinates balanced_truncation(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C,
                                Index order, bool as_released) {
  // State scales that balance [A B; C 0], with all inputs and outputs lumped into one more node.
  const MatrixXd system =
      above(beside(A, B.rowwise().norm()), beside(C.colwise().norm(), zeros(1, 1)));
  const double usual = as_released ? INFINITY : 1;
  const VectorXd D = balancing(system, usual).head(A.rows());
  std::optional<ModeSplit> modes =
      split_modes(D.cwiseInverse().asDiagonal() * A * D.asDiagonal(), usual);
  if (!modes) {
    throw FieldError("model.reduce_to", "cannot be met: the stable modes do not separate");
  }
  for (Coordinates* part : {&modes->outer, &modes->stable}) {
    part->left = part->left * D.cwiseInverse().asDiagonal();
    part->right = D.asDiagonal() * part->right;
  }
  const auto& [outer, stable] = *modes;
  const Index exact = outer.left.rows();
  if (order < exact) {
    throw FieldError(
        "model.reduce_to",
        fmt::format("is {}, but the model has {} integrators and unstable modes, which "
                    "must all be kept",
                    order, exact));
  }
  const Coordinates cut = truncate_stable(times(stable.left, times(A, stable.right)),
                                          times(stable.left, B), times(C, stable.right),
                                          order - exact, (D.cwiseInverse().asDiagonal() * B).norm(),
                                          (C * D.asDiagonal()).norm(), as_released);
  return {.left = above(outer.left, times(cut.left, stable.left)),
          .right = beside(outer.right, times(stable.right, cut.right))};
}

}  // namespace dfgm::mpc
