#include "mpc/linalg.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/MatrixFunctions>

#include "dfgm/error.hpp"

namespace dfgm::mpc {

MatrixXd times(const MatrixXd& A, const MatrixXd& B) { return A * B; }

MatrixXd inner(const MatrixXd& A, const MatrixXd& B) { return times(A.transpose(), B); }

MatrixXd beside(const MatrixXd& A, const MatrixXd& B) {
  MatrixXd both(A.rows(), A.cols() + B.cols());
  both.leftCols(A.cols()) = A;
  both.rightCols(B.cols()) = B;
  return both;
}

MatrixXd above(const MatrixXd& A, const MatrixXd& B) {
  MatrixXd both(A.rows() + B.rows(), A.cols());
  both.topRows(A.rows()) = A;
  both.bottomRows(B.rows()) = B;
  return both;
}

MatrixXd selection(const Eigen::ArrayX<bool>& chosen) {
  MatrixXd columns = zeros(chosen.size(), chosen.count());
  for (Index i = 0, j = 0; i < chosen.size(); ++i) {
    if (chosen(i)) columns(i, j++) = 1;
  }
  return columns;
}

MatrixXd symmetrised(const MatrixXd& S) { return (S + S.transpose()) / 2; }

VectorXd reciprocals(const VectorXd& v) { return (v.array() > 0).select(v.cwiseInverse(), 0); }

MatrixXd solve_balanced(const MatrixXd& A, const MatrixXd& B) {
  if (B.size() == 0) return B;
  return A.partialPivLu().solve(B);
}

MatrixXd solve(const MatrixXd& A, const MatrixXd& B) {
  if (B.size() == 0) return B;
  const VectorXd D = balancing(A, A.diagonal().cwiseAbs().maxCoeff());
  return D.asDiagonal() * solve_balanced(D.cwiseInverse().asDiagonal() * A * D.asDiagonal(),
                                         D.cwiseInverse().asDiagonal() * B);
}

MatrixXd solve_definite(const MatrixXd& S, const MatrixXd& B) {
  const VectorXd D = S.diagonal().cwiseSqrt().cwiseInverse();
  return D.asDiagonal() * solve_balanced(D.asDiagonal() * S * D.asDiagonal(), D.asDiagonal() * B);
}

// Badly scaled states would cost the scaling and squaring their digits.
MatrixXd exponential(const MatrixXd& A, double usual) {
  const VectorXd D = balancing(A, usual);
  const MatrixXd balanced = D.cwiseInverse().asDiagonal() * A * D.asDiagonal();
  const MatrixXd power = balanced.exp();
  return D.asDiagonal() * power * D.cwiseInverse().asDiagonal();
}

MatrixXd triangular_factor(const MatrixXd& A) {
  const Eigen::HouseholderQR<MatrixXd> qr(A);
  return qr.matrixQR().topRows(std::min(A.rows(), A.cols())).triangularView<Eigen::Upper>();
}

// Cholesky's factor with pivoting. A pivot that is only the rounding of its own entry is left out.
MatrixXd square_root(const MatrixXd& S) {
  MatrixXd rest = S;
  MatrixXd F = zeros(S.rows(), S.rows());
  for (Index k = 0; k < S.rows(); ++k) {
    Index j = 0;
    const double pivot = rest.diagonal().maxCoeff(&j);
    if (pivot > 1e-14 * std::abs(S(j, j))) F.row(k) = rest.row(j) / std::sqrt(pivot);
    rest -= inner(F.row(k), F.row(k));
    rest.row(j).setZero();
    rest.col(j).setZero();
  }
  return F;
}

MatrixXd spectral_root(const MatrixXd& S) {
  if (S.size() == 0) return S;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(S);
  return eigen.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal() *
         eigen.eigenvectors().transpose();
}

// FV has nearly orthogonal columns. Its triangular factor keeps what the eigenvectors V miss.
MatrixXd principal_root(const MatrixXd& F) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(inner(F, F));
  const MatrixXd V = eigen.eigenvectors().rowwise().reverse();
  MatrixXd R = triangular_factor(times(F, V));
  for (Index i = 0; i < R.rows(); ++i) R.row(i) *= std::copysign(1.0, R(i, i));
  return times(R, V.transpose()).colwise().reverse();
}

std::vector<std::complex<double>> eigenvalues(const MatrixXd& A, double usual) {
  if (A.size() == 0) return {};
  const VectorXd D = balancing(A, usual);
  const MatrixXd balanced = D.cwiseInverse().asDiagonal() * A * D.asDiagonal();
  const Eigen::EigenSolver<MatrixXd> eigen(balanced, false);
  if (eigen.info() != Eigen::Success) throw Error("the eigenvalues of the model do not converge");
  return {eigen.eigenvalues().data(), eigen.eigenvalues().data() + A.rows()};
}

double spectral_radius(const MatrixXd& A) {
  double radius = 0;
  for (const std::complex<double> value : eigenvalues(A))
    radius = std::max(radius, std::abs(value));
  return radius;
}

Svd svd(const MatrixXd& A) {
  if (A.size() == 0) return {zeros(A.rows(), 0), VectorXd(), zeros(A.cols(), 0)};
  const Eigen::JacobiSVD<MatrixXd, Eigen::HouseholderQRPreconditioner> parts(
      A, Eigen::ComputeThinU | Eigen::ComputeThinV);
  return {parts.matrixU(), parts.singularValues(), parts.matrixV()};
}

MatrixXd pseudo_inverse(const MatrixXd& A) {
  const Svd parts = svd(A);
  const Index rank = A.size() == 0 ? 0 : parts.rank(1e-10 * parts.values(0));
  return times(parts.V.leftCols(rank) * parts.values.head(rank).cwiseInverse().asDiagonal(),
               parts.U.leftCols(rank).transpose());
}

VectorXd balancing(const MatrixXd& A, double usual) {
  MatrixXd sizes = A.cwiseAbs();
  sizes.diagonal().setZero();
  VectorXd D = VectorXd::Ones(A.rows());
  bool changed = true;
  for (int sweep = 0; changed && sweep < 20; ++sweep) {
    changed = false;
    for (Index i = 0; i < A.rows(); ++i) {
      const double row = sizes.row(i).sum();
      const double column = sizes.col(i).sum();
      const bool is_end = row == 0 || column == 0;
      const double ratio =
          is_end ? std::pow((row + column) / usual, row > 0 ? 2 : -2) : row / column;
      if (is_end && row + column < 64 * usual) continue;  // round-off must not grow
      if (!std::isnormal(ratio) || (ratio < 4 && ratio > 0.25)) continue;
      const double factor = std::ldexp(1.0, std::ilogb(ratio) / 2);
      if (std::abs(std::ilogb(D(i) * factor)) > 300) continue;  // far from overflow
      sizes.col(i) *= factor;
      sizes.row(i) /= factor;
      D(i) *= factor;
      changed = true;
    }
  }
  return D;
}

}  // namespace dfgm::mpc
