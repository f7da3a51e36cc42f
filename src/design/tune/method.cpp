#include "design/tune/method.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace dfgm::design::search {

double Random::uniform(double low, double high) {
  return low + (high - low) * (static_cast<double>(engine_() >> 11U) * 0x1p-53);
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(uniform(0, 2 * std::numbers::pi));
}

std::size_t Random::roulette(std::span<const double> weights) {
  double left = uniform(0, std::accumulate(weights.begin(), weights.end(), 0.0));
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) chosen = i;
    left -= weights[i];
  }
  return chosen;
}

std::vector<std::size_t> Random::order(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  for (std::size_t k = count; k > 1; --k) std::swap(indices[k - 1], indices[below(k)]);
  return indices;
}

Vector Random::point(std::size_t dimensions) {
  Vector x(dimensions);
  for (double& entry : x) entry = uniform();
  return x;
}

Vector Random::normals(std::size_t dimensions) {
  Vector z(dimensions);
  for (double& entry : z) entry = normal();
  return z;
}

Trials scattered(std::size_t count, std::size_t n, Random& random) {
  Trials trials{{Vector(n, 0.5)}};
  while (trials.size() < count) trials.push_back({random.point(n)});
  return trials;
}

void rank(Trials& trials) { std::ranges::stable_sort(trials, {}, &Trial::score); }

std::vector<std::size_t> ranking(const Vector& scores) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return scores[i]; });
  return order;
}

const Trial& best_of(const Trials& trials) {
  return *std::ranges::min_element(trials, {}, &Trial::score);
}

Vector moved(Vector x, double factor, const Vector& direction) {
  for (std::size_t j = 0; j < x.size(); ++j) x[j] += factor * direction[j];
  return x;
}

double squared_length(const Vector& x) {
  return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

}  // namespace dfgm::design::search
