// Eusuff, Lansey and Pasha, "Shuffled frog-leaping algorithm" (2006). The worst frog of a
// submemeplex leaps towards its best; failing that, towards the best of all; failing that,
// anywhere. A leap may go twice the way, with the acceleration factor of Elbeltagi, Hegazy and
// Grierson (2007): in real numbers the frogs would otherwise never leave the hull of their first
// places.
#include <algorithm>
#include <numeric>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

constexpr std::size_t memeplexes = 3;
constexpr std::size_t memeplex_size = 5;

struct Leap {
  Trial* worst;
  const Trial* best;
};

/// Ranks the memeplex, and draws a submemeplex with triangular probabilities.
Leap choose_leap(Trials& memeplex, Random& random) {
  constexpr int submemeplex_size = 4;
  rank(memeplex);
  Vector weights(memeplex.size());
  std::iota(weights.rbegin(), weights.rend(), 1.0);
  std::size_t best = memeplex.size();
  std::size_t worst = 0;
  for (int k = 0; k < submemeplex_size; ++k) {
    const std::size_t drawn = random.roulette(weights);
    weights[drawn] = 0;
    best = std::min(best, drawn);
    worst = std::max(worst, drawn);
  }
  return {&memeplex[worst], &memeplex[best]};
}

Vector landing(Vector x, const Vector& goal, Random& random) {
  constexpr double acceleration = 2;
  constexpr double longest = 0.5;
  for (std::size_t j = 0; j < x.size(); ++j) {
    x[j] += std::clamp(random.uniform(0, acceleration) * (goal[j] - x[j]), -longest, longest);
  }
  return x;
}

}  // namespace

void frog_leaping(std::size_t n, Random& random, const Scorer& score) {
  Trials frogs = scattered(memeplexes * memeplex_size, n, random);
  score(frogs);
  for (;;) {
    rank(frogs);
    std::vector<Trials> ponds(memeplexes);
    for (std::size_t i = 0; i < frogs.size(); ++i) ponds[i % memeplexes].push_back(frogs[i]);

    // The memeplexes are independent, so they leap side by side.
    for (std::size_t step = 0; step < memeplex_size; ++step) {
      std::vector<Leap> leaps(memeplexes);
      for (std::size_t m = 0; m < memeplexes; ++m) leaps[m] = choose_leap(ponds[m], random);
      for (int attempt = 0; attempt < 3; ++attempt) {
        Trials tried;
        for (const Leap& leap : leaps) {
          const Vector& goal = attempt == 0 ? leap.best->x : frogs[0].x;
          tried.push_back({attempt == 2 ? random.point(n) : landing(leap.worst->x, goal, random)});
        }
        score(tried);
        for (std::size_t m = leaps.size(); m-- > 0;) {
          if (attempt < 2 && tried[m].score >= leaps[m].worst->score) continue;
          *leaps[m].worst = tried[m];
          leaps.erase(leaps.begin() + static_cast<std::ptrdiff_t>(m));
        }
      }
    }

    frogs.clear();
    for (const Trials& pond : ponds) frogs.insert(frogs.end(), pond.begin(), pond.end());
  }
}

}  // namespace dfgm::design::search
