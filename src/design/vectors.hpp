// Arithmetic on whole vectors, such as all of a network's weights or a point of a search.
#pragma once

#include <cmath>
#include <numeric>
#include <span>

#include "qp/entries.hpp"

namespace dfgm::design {

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// ‖a − b‖∞; infinite if an entry is NaN.
inline double largest_gap(const Vector& a, const Vector& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double gap = std::abs(a[k] - b[k]);
    largest = std::isnan(gap) ? HUGE_VAL : std::fmax(largest, gap);
  }
  return largest;
}

/// a + factor·b
inline Vector plus(Vector a, double factor, const Vector& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += factor * b[k];
  return a;
}

inline Vector times(double factor, Vector a) {
  for (double& entry : a) entry *= factor;
  return a;
}

}  // namespace dfgm::design
