#include "mpc/reduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/field_error.hpp"
#include "mpc/modes.hpp"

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

/// A mode stays only if its Hankel value is well above what rounding leaves of the largest, and of
/// `input_size`, the norm of B before the other modes were split off.
Projection truncate_stable(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C, Index order,
                           double input_size) {
  if (A.size() == 0) return {};
  const MatrixXd reach = gramian_root(A.transpose(), B.transpose());
  const MatrixXd sight = gramian_root(A, C);
  const Svd hankel = svd(times(sight, reach.transpose()));
  const double rounding = std::max(1e-13 * hankel.values(0), 3e-15 * input_size * sight.norm());
  const Index kept = std::min(order, hankel.rank(rounding));
  const VectorXd weight = hankel.values.head(kept).cwiseSqrt().cwiseInverse();
  return {.left = inner(hankel.U.leftCols(kept) * weight.asDiagonal(), sight),
          .right = inner(reach, hankel.V.leftCols(kept) * weight.asDiagonal()),
          .error_bound = 2 * hankel.values.tail(hankel.values.size() - kept).sum()};
}

/// State scales that balance [A B; C 0], with all inputs and outputs lumped into one more node.
VectorXd state_scales(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C) {
  const VectorXd D =
      balancing(above(beside(A, B.rowwise().norm()), beside(C.colwise().norm(), zeros(1, 1))));
  return D.head(A.rows());
}

/// 1 for each state to which a chain of entries that are not 0 leads from B, else 0.
VectorXd linked_states(const MatrixXd& A, const MatrixXd& B) {
  VectorXd linked = B.cwiseAbs().rowwise().sum().cwiseSign();
  for (double count = 0; linked.sum() > count;) {
    count = linked.sum();
    linked = (linked + times(A.cwiseAbs(), linked)).cwiseSign();
  }
  return linked;
}

/// The count of stable modes that can link an input to an output. The Hankel values of the others
/// are rounding, which must not decide whether they stay.
Index linking_modes(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C) {
  const VectorXd links =
      linked_states(A, B).cwiseProduct(linked_states(A.transpose(), C.transpose()));
  std::vector<Index> states;
  for (Index i = 0; i < links.size(); ++i) {
    if (links(i) > 0) states.push_back(i);
  }
  if (std::ssize(states) == A.rows()) return A.rows();
  const std::optional<ModeSplit> modes = split_modes(A(states, states));
  return modes ? modes->stable.left.rows() : A.rows();
}

}  // namespace

Projection balanced_truncation(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C,
                               Index order) {
  const VectorXd D = state_scales(A, B, C);
  std::optional<ModeSplit> modes = split_modes(D.cwiseInverse().asDiagonal() * A * D.asDiagonal());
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
  const Projection cut = truncate_stable(
      times(stable.left, times(A, stable.right)), times(stable.left, B), times(C, stable.right),
      std::min(order - exact, linking_modes(A, B, C)), (D.cwiseInverse().asDiagonal() * B).norm());
  return {.left = above(outer.left, times(cut.left, stable.left)),
          .right = beside(outer.right, times(stable.right, cut.right)),
          .exact = exact,
          .error_bound = cut.error_bound};
}

}  // namespace dfgm::mpc
