// Passino, "Biomimicry of bacterial foraging for distributed optimization and control" (2002):
// chemotaxis by tumbles and swims, swarming, reproduction of the healthier half, and dispersal. The
// signal between cells has the paper's shape on its field of side 30. Its depth follows the spread
// of the scores, whose unit is not known here.
#include <cmath>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

constexpr std::size_t colony_size = 6;

/// The score as a cell feels it: J + J_cc, of the ranked colony at the start of a chemotactic step.
double felt(const Trial& place, const Trials& cells) {
  const double spread = cells[colony_size / 2].score - cells[0].score;
  double sum = 0;
  for (const Trial& cell : cells) {
    const Vector apart = plus(place.x, -1, cell.x);
    const double squared = 30 * 30 * dot(apart, apart);
    sum += std::exp(-10 * squared) - std::exp(-0.2 * squared);
  }
  return place.score + (spread < failed / 2 ? 0.1 * spread : 0) * sum;
}

struct Swim {
  std::size_t cell;
  Vector step;
};

std::vector<Swim> tumbles(std::size_t n, Random& random) {
  constexpr double stride = 0.08;  // C
  std::vector<Swim> swims;
  for (std::size_t i = 0; i < colony_size; ++i) {
    const Vector delta = plus(Vector(n, -1.0), 2, random.point(n));
    swims.push_back({i, times(stride / std::sqrt(dot(delta, delta)), delta)});
  }
  return swims;
}

Trials reproduced(const Trials& colony, const Vector& accumulated) {
  std::vector<std::size_t> order(colony_size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return accumulated[i]; });
  Trials next;
  for (std::size_t i = 0; i < colony_size; ++i) next.push_back(colony[order[i / 2]]);
  return next;
}

}  // namespace

void bacterial_foraging(std::size_t n, Random& random, const Scorer& score) {
  constexpr int swim_length = 4;      // N_s
  constexpr int lifetime = 2;         // N_c
  constexpr int generations = 6;      // N_re
  constexpr double dispersal = 0.25;  // p_ed
  Trials colony = scattered(colony_size, n, random);
  score(colony);
  for (int generation = 1;; ++generation) {
    Vector accumulated(colony_size);
    for (int step = 0; step < lifetime; ++step) {
      Trials cells = colony;
      rank(cells);
      std::vector<Swim> swims = tumbles(n, random);
      for (int stroke = 0; stroke <= swim_length; ++stroke) {
        Trials tried;
        for (const Swim& swim : swims) tried.push_back({plus(colony[swim.cell].x, 1, swim.step)});
        score(tried);
        for (std::size_t k = swims.size(); k-- > 0;) {
          Trial& cell = colony[swims[k].cell];
          const bool better = felt(tried[k], cells) < felt(cell, cells);
          cell = tried[k];
          if (!better) swims.erase(swims.begin() + static_cast<std::ptrdiff_t>(k));
        }
      }
      for (std::size_t i = 0; i < colony_size; ++i) accumulated[i] += felt(colony[i], cells);
    }
    colony = reproduced(colony, accumulated);
    if (generation % generations != 0) continue;

    Trials dispersed;
    std::erase_if(colony, [&](const Trial&) {
      const bool leaves = random.chance(dispersal);
      if (leaves) dispersed.push_back({random.point(n)});
      return leaves;
    });
    score(dispersed);
    colony.insert(colony.end(), dispersed.begin(), dispersed.end());
  }
}

}  // namespace dfgm::design::search
