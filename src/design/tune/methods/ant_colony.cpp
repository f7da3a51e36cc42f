// ACO_R, of Socha and Dorigo, "Ant colony optimization for continuous domains" (2008), on the
// cube's own axes. The pheromone is an archive of the k best points. An ant picks one by its rank,
// and draws each coordinate around it, as widely as the archive lies from it.
#include <cmath>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

Vector ant_near(const Trial& guide, const Trials& archive, Random& random) {
  constexpr double xi = 0.85;
  Vector x = guide.x;
  for (std::size_t j = 0; j < x.size(); ++j) {
    double distance = 0;
    for (const Trial& other : archive) distance += std::abs(other.x[j] - guide.x[j]);
    x[j] += xi * distance / static_cast<double>(archive.size() - 1) * random.normal();
  }
  return x;
}

}  // namespace

void ant_colony(std::size_t n, Random& random, const Scorer& score) {
  constexpr double q = 0.1;
  const std::size_t k = 10 + n;
  Vector weights(k);
  for (std::size_t l = 0; l < k; ++l) {
    weights[l] = std::exp(-std::pow(static_cast<double>(l) / (q * static_cast<double>(k)), 2) / 2);
  }
  Trials archive = scattered(k, n, random);
  score(archive);
  Trials ants(2);
  for (;;) {
    rank(archive);
    archive.resize(k);
    for (Trial& ant : ants) ant.x = ant_near(archive[random.roulette(weights)], archive, random);
    score(ants);
    archive.insert(archive.end(), ants.begin(), ants.end());
  }
}

}  // namespace dfgm::design::search
