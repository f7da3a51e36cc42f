// Standard test functions on the unit cube. Each has its least value, 0, away from the centre.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <string>

#include "design/tune/search.hpp"

namespace dfgm::testing {

using Function = std::function<double(const Vector&)>;

/// The point in a box of this width, relative to the optimum.
inline Vector from_optimum(Vector x, double width) {
  for (std::size_t j = 0; j < x.size(); ++j) {
    x[j] = width * (x[j] - (j % 2 == 0 ? 0.18 : 0.71) - 0.02 * static_cast<double>(j % 7));
  }
  return x;
}

inline double sphere(const Vector& x) {
  const Vector apart = from_optimum(x, 10.24);
  return design::dot(apart, apart);
}

inline double rosenbrock(const Vector& x) {
  const Vector d = from_optimum(x, 4.096);
  double sum = 0;
  for (std::size_t j = 0; j + 1 < d.size(); ++j) {
    sum += 100 * std::pow(d[j + 1] + 1 - std::pow(d[j] + 1, 2), 2) + d[j] * d[j];
  }
  return sum;
}

inline double rastrigin(const Vector& x) {
  double sum = 0;
  for (const double d : from_optimum(x, 10.24)) {
    sum += d * d + 10 - 10 * std::cos(2 * std::numbers::pi * d);
  }
  return sum;
}

inline design::search::Trial minimise(const std::string& method, const Function& function,
                                      std::size_t dimensions, std::size_t budget,
                                      std::uint64_t seed) {
  return design::search::minimise(method, dimensions, budget, seed, [&](const auto& points) {
    Vector scores(points.size());
    std::ranges::transform(points, scores.begin(), function);
    return scores;
  });
}

/// Random search comes last.
inline std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const auto& method : design::search::methods()) names.push_back(method.first);
  return names;
}

}  // namespace dfgm::testing
