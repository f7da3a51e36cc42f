#include "design/tune/search.hpp"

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

const Trial& best_of(const Trials& trials) {
  return *std::ranges::min_element(trials, {}, &Trial::score);
}

const std::map<std::string, Method*>& methods() {
  static const std::map<std::string, Method*> all{{"frog-leaping", frog_leaping},
                                                  {"evolutionary", evolutionary},
                                                  {"memetic", memetic},
                                                  {"clonal-selection", clonal_selection},
                                                  {"particle-swarm", particle_swarm},
                                                  {"cat-swarm", cat_swarm},
                                                  {"bacterial-foraging", bacterial_foraging},
                                                  {"ant-colony", ant_colony},
                                                  {"bee-colony", bee_colony},
                                                  {"random", random_search}};
  return all;
}

Trial minimise(const std::string& method, std::size_t dimensions, std::size_t budget,
               std::uint64_t seed, const Objective& objective) {
  struct Spent : std::exception {};
  Trial best{Vector(dimensions, 0.5)};
  const Scorer score = [&](Trials& trials) {
    std::vector<Vector> points;
    for (Trial& trial : trials) {
      for (double& entry : trial.x) entry = std::clamp(entry, 0.0, 1.0);
      if (points.size() < budget) points.push_back(trial.x);
    }
    const Vector scores = points.empty() ? Vector() : objective(points);
    for (std::size_t i = 0; i < points.size(); ++i, --budget) {
      trials[i].score = std::isfinite(scores[i]) ? std::clamp(scores[i], -failed, failed) : failed;
      keep_better(best, trials[i]);
    }
    if (budget == 0) throw Spent();
  };
  Random random(seed);
  try {
    methods().at(method)(dimensions, random, score);
  } catch (const Spent&) {  // NOLINT(bugprone-empty-catch): the only way out of a method
  }
  return best;
}

}  // namespace dfgm::design::search
