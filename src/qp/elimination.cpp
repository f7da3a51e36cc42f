#include "qp/elimination.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "qp/dense.hpp"

namespace dfgm::qp {
namespace {

/// A row this close to the span of the equalities, relative to its length, lies in it.
constexpr double span_tolerance = 1e-13;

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
  if (declared.empty()) return;

  // Even columns and rows of length 1, so that no units decide the rank.
  Matrix rows(declared.size(), problem.A.cols());
  Vector norms(declared.size());
  for (std::size_t k = 0; k < declared.size(); ++k) {
    const Vector row = in_even_units(problem.A.row(declared[k]));
    norms[k] = two_norm(row);
    if (norms[k] == 0) continue;
    for (std::size_t j = 0; j < rows.cols(); ++j) rows(k, j) = row[j] / norms[k];
  }

  dense::RowSpace space = dense::row_space(rows, span_tolerance);
  Z_ = std::move(space.null_space);
  pseudo_inverse_ = std::move(space.pseudo_inverse);
  for (std::size_t k = 0; k < space.basis.size(); ++k) {
    basis_.push_back(static_cast<std::uint32_t>(declared[space.basis[k]]));
    for (std::size_t j = 0; j < rows.cols(); ++j) pseudo_inverse_(j, k) /= norms[space.basis[k]];
  }
  for (Matrix* matrix : {&Z_, &pseudo_inverse_}) {
    for (std::size_t j = 0; j < matrix->rows(); ++j) {
      for (double& entry : matrix->row(j)) entry /= sizes_[j];
    }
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
