// Chu, Tsai and Pan, "Cat swarm optimization" (2006). Most cats seek: they look at a few places
// nearby, and move to one by roulette. The others trace: v ← v + rc(best − x). The seeking range is
// a share of the cube, not of the coordinate's value, which would favour one corner.
#include <algorithm>
#include <cmath>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

Vector sought(Vector x, Random& random) {
  constexpr double range = 0.1;    // SRD
  constexpr double changed = 0.8;  // CDC
  std::vector<std::size_t> chosen = random.order(x.size());
  chosen.resize(static_cast<std::size_t>(std::lround(changed * static_cast<double>(x.size()))));
  for (const std::size_t j : chosen) x[j] += random.uniform(-range, range);
  return x;
}

Vector traced(Vector x, std::span<double> v, const Vector& best, Random& random) {
  constexpr double c = 2;
  constexpr double fastest = 0.15;
  for (std::size_t j = 0; j < x.size(); ++j) {
    v[j] = std::clamp(v[j] + random.uniform(0, c) * (best[j] - x[j]), -fastest, fastest);
    x[j] += v[j];
  }
  return x;
}

/// With a probability in proportion to the lead over the worst place.
const Trial& pick_place(const Trials& places, Random& random) {
  const double worst = std::ranges::max_element(places, {}, &Trial::score)->score;
  const bool all_equal = best_of(places).score == worst;
  Vector weights;
  for (const Trial& place : places) weights.push_back(all_equal ? 1 : worst - place.score);
  return places[random.roulette(weights)];
}

}  // namespace

void cat_swarm(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 3;
  constexpr std::size_t tracers = 1;  // MR = 1/3
  constexpr std::size_t copies = 4;   // SMP = 5, with the cat's own place
  Trials cats = scattered(size, n, random);
  score(cats);
  Trial best = best_of(cats);
  Matrix v(size, n);
  for (;;) {
    const std::vector<std::size_t> order = random.order(size);
    Trials tried;
    for (std::size_t k = 0; k < size; ++k) {
      const Vector& x = cats[order[k]].x;
      if (k < tracers) tried.push_back({traced(x, v.row(order[k]), best.x, random)});
      for (std::size_t c = 0; k >= tracers && c < copies; ++c) tried.push_back({sought(x, random)});
    }
    score(tried);
    keep_better(best, best_of(tried));

    for (std::size_t k = 0; k < tracers; ++k) cats[order[k]] = tried[k];
    auto next = tried.begin() + tracers;
    for (std::size_t k = tracers; k < size; ++k, next += copies) {
      Trials places(next, next + copies);
      places.push_back(cats[order[k]]);
      cats[order[k]] = pick_place(places, random);
    }
  }
}

}  // namespace dfgm::design::search
