// The artificial bee colony of Karaboga and Basturk, "A powerful and efficient algorithm for
// numerical function optimization" (2007). An employed bee visits each food source, onlookers visit
// the richer ones, and a scout replaces one that has not improved for too long.
#include <algorithm>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

/// One coordinate moves by φ(xᵢ − xₖ), for another source k and φ in [−1, 1].
Vector neighbour_of(std::size_t i, const Trials& sources, Random& random) {
  const std::size_t k = (i + 1 + random.below(sources.size() - 1)) % sources.size();
  Vector x = sources[i].x;
  const std::size_t j = random.below(x.size());
  x[j] += random.uniform(-1, 1) * (x[j] - sources[k].x[j]);
  return x;
}

Vector nectar_of(const Trials& sources) {
  Vector nectar;
  for (const Trial& source : sources) {
    nectar.push_back(source.score >= 0 ? 1 / (1 + source.score) : 1 - source.score);
  }
  return nectar;
}

}  // namespace

void bee_colony(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 6;
  const std::size_t limit = size * n;
  Trials sources = scattered(size, n, random);
  score(sources);
  std::vector<std::size_t> fruitless(size);
  std::vector<std::size_t> visited(size);
  Trials bees(size);
  Trials scout(1);
  for (bool onlookers = false;; onlookers = !onlookers) {
    const Vector nectar = nectar_of(sources);
    for (std::size_t b = 0; b < size; ++b) {
      visited[b] = onlookers ? random.roulette(nectar) : b;
      bees[b].x = neighbour_of(visited[b], sources, random);
    }
    score(bees);
    for (std::size_t b = 0; b < size; ++b) {
      const std::size_t i = visited[b];
      fruitless[i] = keep_better(sources[i], bees[b]) ? 0 : fruitless[i] + 1;
    }

    const auto stalest = std::ranges::max_element(fruitless);
    if (!onlookers || *stalest <= limit) continue;
    scout[0].x = random.point(n);
    score(scout);
    sources[static_cast<std::size_t>(stalest - fruitless.begin())] = scout[0];
    *stalest = 0;
  }
}

}  // namespace dfgm::design::search
