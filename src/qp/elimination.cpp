#include "qp/elimination.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "qp/dense.hpp"
#include "qp/eigen.hpp"

namespace dfgm::qp {
namespace {

/// A row this close to the span of the equalities, relative to its length, lies in it.
constexpr double span_tolerance = 1e-13;

/// Whether the rows end in more zeros than they start with, by a tenth of their length.
bool ends_in_zeros(const Matrix& A) {
  constexpr std::size_t least_rows = 256, stride = 7;  // a sample of the rows will do
  double surplus = 0;
  for (std::size_t i = 0; i < A.rows() && A.rows() > least_rows; i += stride) {
    const auto [first, end] = dense::columns_in_use(dense::whole(A), i, 1);
    if (end > 0) surplus += 0.9 - static_cast<double>(first + end) / static_cast<double>(A.cols());
  }
  return surplus > 0;
}

}  // namespace

double two_norm(std::span<const double> v) noexcept {
  const double plain = std::transform_reduce(v.begin(), v.end(), v.begin(), 0.0);
  if (plain > 1e-200 && plain < 1e200) return std::sqrt(plain);
  double largest = 0;
  for (const double entry : v) largest = std::max(largest, std::abs(entry));
  if (largest == 0) return 0;
  double sum = 0;
  for (const double entry : v) sum += (entry / largest) * (entry / largest);
  return largest * std::sqrt(sum);
}

Elimination::Elimination(const Problem& problem, Vector scale) : sizes_(std::move(scale)) {
  const std::vector<std::size_t>& declared = problem.equalities;
  is_causal_ = declared.empty() && ends_in_zeros(problem.A);
  if (declared.empty()) return;

  // Even columns and rows of length 1, so that no units decide the rank.
  Eigen::MatrixXd columns(sizes_.size(), declared.size());
  Vector norms(declared.size());
  for (std::size_t k = 0; k < declared.size(); ++k) {
    const Vector row = in_even_units(problem.A.row(declared[k]));
    norms[k] = two_norm(row);
    columns.col(eigen_index(k)) = view(row) / (norms[k] > 0 ? norms[k] : 1);
  }

  // The columns times Π are [Y Z]·[U *; 0 0], so B' = YU and B⁺ = YU⁻ᵀ.
  Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr(columns);
  const Eigen::Index rank = qr.setThreshold(span_tolerance).rank();
  Eigen::MatrixXd Q = qr.householderQ();
  Q.array().colwise() /= view(sizes_).array();
  Z_ = to_matrix(Q.rightCols(Q.cols() - rank));
  const auto U = qr.matrixR().topLeftCorner(rank, rank).triangularView<Eigen::Upper>();
  pseudo_inverse_ = to_matrix(U.solve(Q.leftCols(rank).transpose()).transpose());
  for (Eigen::Index k = 0; k < rank; ++k) {
    const auto chosen = static_cast<std::size_t>(qr.colsPermutation().indices()(k));
    basis_.push_back(static_cast<std::uint32_t>(declared[chosen]));
    view(pseudo_inverse_).col(k) /= norms[chosen];
  }
}

Vector Elimination::in_even_units(std::span<const double> row) const {
  Vector even(row.size());
  std::ranges::transform(row, sizes_, even.begin(), std::divides());
  return even;
}

dense::Padded Elimination::reduce(const dense::Padded& S) const {
  if (basis_.empty()) return S;
  const dense::Padded SZ = dense::padded_product(dense::whole(S), dense::whole(Z_));
  return dense::padded_product(dense::whole(Z_).transposed(), dense::whole(SZ),
                               dense::Shape::symmetric);
}

dense::Padded Elimination::reduce_rows(const dense::Padded& A) const {
  if (basis_.empty()) return A;
  dense::Padded reduced = dense::padded_product(dense::whole(A), dense::whole(Z_));
  for (std::size_t i = 0; i < A.rows(); ++i) {
    const std::span<double> row = dense::whole(reduced).row(i);
    if (two_norm(row) <= 2 * span_tolerance * two_norm(in_even_units(dense::whole(A).row(i))))
      std::ranges::fill(row, 0);
  }
  return reduced;
}

dense::Padded Elimination::expand(const dense::Padded& M) const {
  return basis_.empty() ? M : dense::padded_product(dense::whole(Z_), dense::whole(M));
}

}  // namespace dfgm::qp
