// A memetic algorithm after Moscato, "On evolution, search, optimization, genetic algorithms and
// martial arts" (1989): a genetic algorithm whose best member learns by local search, and passes on
// what it learns. Crossover is Eshelman and Schaffer's BLX-0.5 (1993), and the local search is that
// of Solis and Wets, "Minimization by random search techniques" (1981).
#include <algorithm>
#include <cmath>

#include "design/tune/method.hpp"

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

/// Solis and Wets's step size ρ and bias, which last from one generation to the next.
class Climber {
 public:
  explicit Climber(std::size_t n) : bias_(n) {}

  Vector step(Random& random) const { return moved(bias_, rho_, random.normals(bias_.size())); }

  /// `sign`: 1 if the step was better, −1 if its opposite was, else 0.
  void learn(const Vector& step, int sign) {
    const double kept = sign > 0 ? 0.2 : sign < 0 ? 1 : 0.5;
    for (std::size_t j = 0; j < step.size(); ++j) bias_[j] = kept * bias_[j] + 0.4 * sign * step[j];
    successes_ = sign != 0 ? successes_ + 1 : 0;
    failures_ = sign == 0 ? failures_ + 1 : 0;
    if (successes_ >= 5) rho_ = std::min(2 * rho_, 0.5);
    if (failures_ >= 3) rho_ = rho_ > 1e-9 ? rho_ / 2 : first_rho;
    successes_ %= 5;
    failures_ %= 3;
  }

 private:
  static constexpr double first_rho = 0.1;

  Vector bias_;
  double rho_ = first_rho;
  int successes_ = 0, failures_ = 0;
};

}  // namespace

void memetic(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 12;
  constexpr int local_steps = 6;
  Trials population = scattered(size, n, random);
  score(population);
  rank(population);
  Climber climber(n);
  Trials children(size);
  Trials probe(1);
  for (;;) {
    for (Trial& child : children) child.x = child_of(population, random);
    score(children);
    population.insert(population.end(), children.begin(), children.end());
    rank(population);
    population.resize(size);

    for (int k = 0; k < local_steps; ++k) {
      const Vector step = climber.step(random);
      int success = 0;
      for (int sign = 1; sign >= -1 && success == 0; sign -= 2) {
        probe[0].x = moved(population[0].x, sign, step);
        score(probe);
        if (keep_better(population[0], probe[0])) success = sign;
      }
      climber.learn(step, success);
    }
  }
}

}  // namespace dfgm::design::search
