// CLONALG, of de Castro and Von Zuben, "Learning and optimization using the clonal selection
// principle" (2002). The better an antibody, the more clones it gets and the less they mutate.
// Mutation is Gaussian, as in de Castro and Timmis's opt-aiNet (2002), and affinity goes by rank.
#include <cmath>

#include "design/tune/search.hpp"

namespace dfgm::design::search {

void clonal_selection(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 6;
  constexpr std::size_t selected = 4;
  constexpr double widest = 0.3;
  constexpr double rho = 2;
  Trials antibodies = scattered(size, n, random);
  score(antibodies);
  for (;;) {
    rank(antibodies);
    Trials clones;
    std::vector<std::size_t> parents;
    for (std::size_t i = 0; i < selected; ++i) {
      const double affinity = 1 - static_cast<double>(i) / (size - 1);
      const double alpha = widest * std::exp(-rho * affinity);
      for (long left = std::lround(size / static_cast<double>(i + 1)); left > 0; --left) {
        clones.push_back({plus(antibodies[i].x, alpha, random.normals(n))});
        parents.push_back(i);
      }
    }
    clones.push_back({random.point(n)});  // receptor editing: it replaces the worst antibody
    score(clones);
    for (std::size_t c = 0; c < parents.size(); ++c) keep_better(antibodies[parents[c]], clones[c]);
    antibodies.back() = clones.back();
  }
}

}  // namespace dfgm::design::search
