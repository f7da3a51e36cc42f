// Eigen's decompositions, behind plain functions so that each is compiled once.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "qp/eigen.hpp"

namespace dfgm::mpc {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline MatrixXd identity(Index size) { return MatrixXd::Identity(size, size); }
inline MatrixXd zeros(Index rows, Index cols) { return MatrixXd::Zero(rows, cols); }

/// AB and A'B.
MatrixXd times(const MatrixXd& A, const MatrixXd& B);
MatrixXd inner(const MatrixXd& A, const MatrixXd& B);
/// [A B] and [A; B].
MatrixXd beside(const MatrixXd& A, const MatrixXd& B);
MatrixXd above(const MatrixXd& A, const MatrixXd& B);
/// The columns of the identity at which `chosen` is true.
MatrixXd selection(const Eigen::ArrayX<bool>& chosen);
/// (S + S')/2
MatrixXd symmetrised(const MatrixXd& S);
/// 1/v, and 0 where v is not positive.
VectorXd reciprocals(const VectorXd& v);

/// A⁻¹B, by LU with partial pivoting, for an A whose rows are in comparable units.
MatrixXd solve_balanced(const MatrixXd& A, const MatrixXd& B);
/// The same for any units of the states on which A acts.
MatrixXd solve(const MatrixXd& A, const MatrixXd& B);
/// S⁻¹B for a positive definite S, whatever the units of its rows.
MatrixXd solve_definite(const MatrixXd& S, const MatrixXd& B);
/// e^A. Here and below, `usual` is that of `balancing`.
MatrixXd exponential(const MatrixXd& A, double usual = 1);
/// The upper triangular R of A = QR, with min(rows, cols) rows.
MatrixXd triangular_factor(const MatrixXd& A);
/// A square F with F'F = S for a semidefinite S, whatever the units of its rows.
MatrixXd square_root(const MatrixXd& S);
/// The F whose rows lie along the eigenvectors of S. Negative eigenvalues count as 0.
MatrixXd spectral_root(const MatrixXd& S);
/// The same for S = F'F with a square F, to the rounding of F and not that of S.
MatrixXd principal_root(const MatrixXd& F);

std::vector<std::complex<double>> eigenvalues(const MatrixXd& A, double usual = 1);
double spectral_radius(const MatrixXd& A);

/// A = U·diag(values)·V', thin, with falling values.
struct Svd {
  MatrixXd U;
  VectorXd values;
  MatrixXd V;

  /// The count of values above `threshold`.
  [[nodiscard]] Index rank(double threshold) const { return (values.array() > threshold).count(); }
};
Svd svd(const MatrixXd& A);
/// A⁺, in which singular values below 1e-10 of the largest count as 0.
MatrixXd pseudo_inverse(const MatrixXd& A);
/// D with D⁻¹AD balanced: each row as large as its column, or at most about `usual` if the other is
/// empty. Powers of 2.
VectorXd balancing(const MatrixXd& A, double usual = 1);

}  // namespace dfgm::mpc
