#include "qp/stationarity_proof.hpp"

#include <algorithm>
#include <cmath>

#include "qp/dense.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

// ‖D⁻¹(I − PH)D‖∞, and γ·‖D⁻¹|P||H|D‖∞ for the rounding both in that product and in Hq.
double x0_error(const Matrix& P, const Matrix& H, const Vector& scale) {
  const std::size_t n = P.rows();
  const Matrix PH = dense::product(P, H);
  Vector H_sums(n);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t k = 0; k < n; ++k) H_sums[j] += std::abs(H(j, k)) * scale[k];
  }
  const double gamma = static_cast<double>(n + 4) * epsilon;
  double largest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    double sum = 0;
    for (std::size_t j = 0; j < n; ++j) {
      sum +=
          std::abs(PH(i, j) - (i == j ? 1 : 0)) * scale[j] + gamma * std::abs(P(i, j)) * H_sums[j];
    }
    largest = std::max(largest, sum / scale[i]);
  }
  return largest;
}

// ‖D⁻¹(PRᵢ − e_i Aᵢ)‖∞, and the rounding in that, in R'λ and in y = Eλ.
Aligned<double> recovery_errors(const Plan& plan) {
  Aligned<double> errors = padded_vector(plan.m);
  Aligned<double> difference = padded_vector(plan.n);
  const double gamma = static_cast<double>(plan.n + plan.m + 4) * epsilon / 2;
  for (std::size_t i = 0; i < plan.m; ++i) {
    const double e = plan.rows.scale[i];
    simd::multiply(plan.P, plan.R.row(i), 1, nullptr, difference.data());
    for (std::size_t j = 0; j < plan.n; ++j) difference[j] -= e * plan.A_rows(i, j);
    errors[i] = simd::max_norm(difference.data(), plan.n, plan.x_unit.data()) +
                gamma * plan.P_norm * simd::max_norm(plan.R.row(i), plan.n, plan.x_scale.data()) +
                2 * epsilon * e * plan.rows.even_norm[i];
  }
  return errors;
}

}  // namespace dfgm::qp
