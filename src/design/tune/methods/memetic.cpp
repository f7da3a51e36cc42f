// A memetic algorithm after Moscato, "On evolution, search, optimization, genetic algorithms and
// martial arts" (1989): a genetic algorithm whose best member learns by local search, and passes on
// what it learns. Crossover is Eshelman and Schaffer's BLX-0.5 (1993), and the local search is that
// of Solis and Wets, "Minimization by random search techniques" (1981).
#include <algorithm>

#include "design/tune/search.hpp"

namespace dfgm::design::search {
namespace {

/// The better of two in a ranked population.
const Vector& tournament(const Trials& population, Random& random) {
  const std::size_t first = random.below(population.size());
  return population[std::min(first, random.below(population.size()))].x;
}

Vector child_of(const Trials& population, Random& random) {
  Vector child = tournament(population, random);
  const Vector& mate = tournament(population, random);
  for (std::size_t j = 0; j < child.size(); ++j) {
    child[j] += random.uniform(-0.5, 1.5) * (mate[j] - child[j]);
    if (random.chance(0.1)) child[j] += 0.1 * random.normal();
  }
  return child;
}

}  // namespace

void memetic(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 12;
  constexpr int local_steps = 6;
  Trials population = scattered(size, n, random);
  score(population);
  rank(population);
  // Solis and Wets's step size ρ and bias last from one generation to the next.
  constexpr double first_rho = 0.1;
  double rho = first_rho;
  Vector bias(n);
  int successes = 0, failures = 0;
  Trials children(size);
  Trials probe(1);
  for (;;) {
    for (Trial& child : children) child.x = child_of(population, random);
    score(children);
    population.insert(population.end(), children.begin(), children.end());
    rank(population);
    population.resize(size);

    for (int k = 0; k < local_steps; ++k) {
      const Vector step = plus(bias, rho, random.normals(n));
      int success = 0;  // 1 if the step is better, and −1 if its opposite is
      for (int sign = 1; sign >= -1 && success == 0; sign -= 2) {
        probe[0].x = plus(population[0].x, sign, step);
        score(probe);
        if (keep_better(population[0], probe[0])) success = sign;
      }
      bias = plus(times(success > 0 ? 0.2 : success < 0 ? 1 : 0.5, bias), 0.4 * success, step);
      successes = success != 0 ? successes % 5 + 1 : 0;
      failures = success == 0 ? failures % 3 + 1 : 0;
      if (successes == 5) rho = std::min(2 * rho, 0.5);
      if (failures == 3) rho = rho > 1e-9 ? rho / 2 : first_rho;
    }
  }
}

}  // namespace dfgm::design::search
