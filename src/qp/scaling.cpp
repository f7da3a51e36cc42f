#include "qp/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "dfgm/error.hpp"
#include "qp/dense.hpp"
#include "qp/elimination.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {
namespace {

using dense::Padded;

/// So many rows at most are compared with each, so that the cost of `crowding` stays linear in m.
constexpr std::size_t most_compared = 2048;

/// A lower bound on λmax(S), by power iteration from a fixed pseudo-random start.
double estimate_largest_eigenvalue(const Padded& S) {
  constexpr int steps = 60;
  const std::size_t n = S.rows();
  const PanelMatrix panels(dense::whole(S).transposed());
  std::minstd_rand generator;  // NOLINT(cert-msc*): set-up must be repeatable
  Aligned<double> v = padded_vector(n);
  Aligned<double> next = v;
  for (std::size_t i = 0; i < n; ++i) v[i] = static_cast<double>(generator() % 2001) - 999.5;
  double length = std::sqrt(simd::dot(v.data(), v.data(), n));
  // λmax is at most the count of rows, so ten steps cannot overflow.
  for (int step = 1; step <= steps && length > 0; ++step) {
    simd::multiply(panels, v.data(), 1 / length, nullptr, next.data());
    v.swap(next);
    length = step % 10 == 0 || step == steps - 1 ? std::sqrt(simd::dot(v.data(), v.data(), n)) : 1;
  }
  return length;
}

/// λmax(S) < bound exactly when bound·I − S is positive definite.
bool is_upper_bound(Padded S, double bound) {
  for (std::size_t i = 0; i < S.rows(); ++i) {
    simd::scale(S.row(i), S.cols(), -1);
    S(i, i) += bound;
  }
  return dense::is_definite(std::move(S));
}

/// Every row, or `most_compared` at random.
std::vector<std::size_t> compared_rows(std::size_t m) {
  std::vector<std::size_t> rows(m);
  std::iota(rows.begin(), rows.end(), 0);
  if (m <= most_compared) return rows;
  std::minstd_rand generator;  // NOLINT(cert-msc*): set-up must be repeatable
  for (std::size_t k = 0; k < most_compared; ++k)
    std::swap(rows[k], rows[k + generator() % (m - k)]);
  rows.resize(most_compared);
  return rows;
}

/// Σ_j |GᵢGⱼ'| for each row i of length 1, and 1 for a zero row. `gram` is GG', or null.
Aligned<double> crowding(const Padded& G, const Padded* gram) {
  const std::size_t m = G.rows();
  const Aligned<double> ones = padded_vector(m, 1.0);
  Aligned<double> sums = ones;
  if (gram != nullptr && m <= most_compared) {
    for (std::size_t i = 0; i < m; ++i)
      sums[i] = std::max(simd::terms(gram->row(i), ones.data(), m), 1.0);
    return sums;
  }
  constexpr std::size_t band = 216;  // columns of GG' that are held at a time
  const std::vector<std::size_t> compared = compared_rows(m);
  const double weight = static_cast<double>(m) / static_cast<double>(compared.size());
  Padded others(std::min(band, m), G.cols());
  Padded cosines(m, others.rows());
  for (std::size_t first = 0; first < compared.size(); first += band) {
    const std::size_t count = std::min(band, compared.size() - first);
    for (std::size_t k = 0; k < count; ++k)
      std::copy_n(G.row(compared[first + k]), G.cols(), others.row(k));
    std::fill_n(cosines.row(0), m * cosines.stride(), 0);
    dense::add_product({cosines.row(0), m, count, cosines.stride()}, 1, dense::whole(G),
                       dense::ConstBlock{others.row(0), G.cols(), count, 1, others.stride()});
    for (std::size_t k = 0; k < count; ++k) cosines(compared[first + k], k) = 0;
    for (std::size_t i = 0; i < m; ++i)
      sums[i] += weight * simd::terms(cosines.row(i), ones.data(), count);
  }
  return sums;
}

}  // namespace

double lipschitz_constant(const Padded& G, const Padded* gram) {
  const dense::ConstBlock rows = dense::whole(G);
  const Padded S = G.rows() > G.cols() ? dense::padded_gram(rows.transposed())
                   : gram != nullptr   ? *gram
                                       : dense::padded_gram(rows);
  double diagonal_sum = 0;
  for (std::size_t i = 0; i < S.rows(); ++i) diagonal_sum += S(i, i);
  if (diagonal_sum == 0) return 1;
  const double mean = diagonal_sum / static_cast<double>(S.rows());
  const double estimate = std::max(estimate_largest_eigenvalue(S), mean);
  double margin = 1.0 / 1024;
  while (estimate * margin < diagonal_sum && !is_upper_bound(S, estimate * (1 + margin)))
    margin *= 4;
  return estimate * (1 + margin);
}

Aligned<double> scale_rows(Padded& G, Padded* gram) {
  const std::size_t m = G.rows();
  Aligned<double> scale = padded_vector(m);
  for (std::size_t i = 0; i < m; ++i) {
    const double norm = two_norm({G.row(i), G.cols()});
    scale[i] = norm > 0 ? 1 / norm : 0;
    if (!std::isfinite(norm * scale[i])) {
      throw Error("the sizes of P and A lie too far apart for float64: change the units");
    }
    simd::scale(G.row(i), G.cols(), scale[i]);
  }
  if (gram != nullptr) *gram = dense::padded_gram(dense::whole(G));
  Aligned<double> factors = crowding(G, gram);
  for (std::size_t i = 0; i < m; ++i) {
    factors[i] = 1 / std::sqrt(factors[i]);
    simd::scale(G.row(i), G.cols(), factors[i]);
  }
  // Where GG' is smaller than G'G, it gives the constant too.
  const bool is_reused = gram != nullptr && m <= G.cols();
  for (std::size_t i = 0; i < m && is_reused; ++i)
    simd::scale(gram->row(i), m, factors[i], factors.data());
  const double step = 1 / std::sqrt(lipschitz_constant(G, gram));
  for (double& factor : factors) factor *= step;
  for (std::size_t i = 0; i < m; ++i) {
    scale[i] *= factors[i];
    simd::scale(G.row(i), G.cols(), step);
    if (is_reused) simd::scale(gram->row(i), m, step * step);
    if (gram != nullptr && !is_reused) simd::scale(gram->row(i), m, factors[i], factors.data());
  }
  return scale;
}

}  // namespace dfgm::qp
