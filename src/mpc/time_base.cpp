#include <algorithm>
#include <cmath>

#include "mpc/complete.hpp"
#include "mpc/field_error.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::mpc {

void require_sampled_look(const Matrix& A, const std::string& key) {
  const std::vector<std::complex<double>> poles = eigenvalues(view(A));
  double radius = 0;
  for (const std::complex<double> pole : poles) radius = std::max(radius, std::abs(pole));
  // Rounding moves a k-fold pole by ε^(1/k) of A's size. No choice of units changes this size.
  const double size = std::sqrt(view(A).cwiseProduct(view(A).transpose()).cwiseAbs().sum());
  const bool all_at_zero = radius <= 1e-8 + 1e-4 * size;
  const auto is_left = [&](std::complex<double> pole) { return pole.real() <= 1e-4 * radius; };
  const auto alternates_and_grows = [](std::complex<double> pole) {
    return pole.real() <= 1e-4 * std::abs(pole) && std::abs(pole) > 1 + 1e-4;
  };
  const char* sign = nullptr;
  if (std::ranges::any_of(poles, alternates_and_grows)) {
    sign = "a pole in the left half-plane outside the unit circle";
  }
  if (!all_at_zero && std::ranges::all_of(poles, is_left))
    sign = "every pole in the left half-plane";
  if (sign == nullptr) return;
  throw FieldError(key + ".continuous", std::string("is missing, and A looks continuous, with ") +
                                            sign + "; say true, or false if it is discrete");
}

}  // namespace dfgm::mpc
