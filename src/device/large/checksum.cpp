#include "device/large/checksum.hpp"

#include <cmath>
#include <random>

#include "qp/floating_point.hpp"

namespace dfgm::gpu::large {

Checksum::Checksum(const qp::PaddedMatrix<double>& matrix, bool transposed)
    : w_(transposed ? matrix.cols() : matrix.rows()),
      sums_(transposed ? matrix.rows() : matrix.cols()),
      sizes_(sums_) {
  const auto each_entry = [&](const auto& visit) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
      for (std::size_t j = 0; j < matrix.cols(); ++j) {
        transposed ? visit(j, i, matrix(i, j)) : visit(i, j, matrix(i, j));
      }
    }
  };
  each_entry([&](std::size_t i, std::size_t, double entry) { w_[i] += entry * entry; });
  std::minstd_rand random;
  for (double& w : w_) {
    const double draw = 2 * static_cast<double>(random()) / std::minstd_rand::max() - 1;
    w = (draw + std::copysign(1.0, draw)) / (w > 0 ? std::sqrt(w) : 1);
  }
  each_entry([&](std::size_t i, std::size_t j, double entry) {
    const double term = w_[i] * entry;
    sums_[j] += term;
    sizes_[j] += term * term;
  });
  for (double& size : sizes_) size = std::sqrt(size);
}

// The allowance is what rounding errors usually add up to. A rare larger one only costs time.
bool Checksum::holds(const double* x, const double* y) const noexcept {
  double difference = 0;
  for (std::size_t i = 0; i < w_.size(); ++i) difference += w_[i] * y[i];
  double size = 0;
  for (std::size_t j = 0; j < sums_.size(); ++j) {
    difference -= sums_[j] * x[j];
    size += sizes_[j] * std::abs(x[j]);
  }
  const auto terms = static_cast<double>(w_.size() + sums_.size());
  return std::abs(difference) <= 4 * qp::epsilon * std::sqrt(terms) * size && std::isfinite(size);
}

}  // namespace dfgm::gpu::large
