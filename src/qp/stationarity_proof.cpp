#include "qp/stationarity_proof.hpp"

#include <algorithm>
#include <cmath>

#include "qp/dense.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

// ‖D⁻¹(I − PH)D‖∞, and γ·‖D⁻¹|P||H|D‖∞ for the rounding both in that product and in Hq.
double x0_error(const Plan& plan, const PaddedMatrix<double>& H) {
  const std::size_t n = plan.n;
  dense::Padded PH = dense::padded_product(dense::whole(plan.P_rows), dense::whole(H));
  Aligned<double> H_sums = padded_vector(n);
  for (std::size_t j = 0; j < n; ++j) H_sums[j] = simd::terms(H.row(j), plan.x_scale.data(), n);
  const double gamma = static_cast<double>(n + 4) * epsilon;
  double largest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    PH(i, i) -= 1;
    const double sum = simd::terms(PH.row(i), plan.x_scale.data(), n) +
                       gamma * simd::terms(plan.P_rows.row(i), H_sums.data(), n);
    largest = std::max(largest, sum * plan.x_unit[i]);
  }
  return largest;
}

// ‖D⁻¹(PRᵢ − e_i Aᵢ)‖∞, and the rounding in that, in R'λ and in y = Eλ.
Aligned<double> recovery_errors(const Plan& plan) {
  Aligned<double> errors = padded_vector(plan.m);
  const double gamma = static_cast<double>(plan.n + plan.m + 4) * epsilon / 2;
  dense::Padded band(std::min<std::size_t>(plan.m, 200), plan.n);  // rows of RP
  for (std::size_t i = 0; i < plan.m; ++i) {
    double* difference = band.row(i % band.rows());
    if (i % band.rows() == 0) {
      const std::size_t height = std::min(band.rows(), plan.m - i);
      std::fill_n(difference, height * band.stride(), 0);
      dense::add_product(dense::whole(band).part(0, 0, height, plan.n), 1,
                         dense::whole(plan.R).part(i, 0, height, plan.n),
                         dense::whole(plan.P_rows));
    }
    const double e = plan.rows.scale[i];
    const double* a = plan.A_rows.row(i);
    const Extent extent = plan.rows.extent[i];
    for (std::size_t j = extent.first; j < extent.end; ++j) difference[j] -= e * a[j];
    errors[i] = simd::max_norm(difference, plan.n, plan.x_unit.data()) +
                gamma * plan.P_norm * simd::max_norm(plan.R.row(i), plan.n, plan.x_scale.data()) +
                2 * epsilon * e * plan.rows.even_norm[i];
  }
  return errors;
}

}  // namespace dfgm::qp
