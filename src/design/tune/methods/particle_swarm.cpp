// Kennedy and Eberhart, "Particle swarm optimization" (1995), with the constriction of Clerc and
// Kennedy (2002):  v ← χ[v + φr₁(own best − x) + φr₂(swarm's best − x)].  A wall stops a particle.
#include "design/tune/search.hpp"

namespace dfgm::design::search {

void particle_swarm(std::size_t n, Random& random, const Scorer& score) {
  constexpr std::size_t size = 12;
  constexpr double chi = 0.7298;
  constexpr double phi = 2.05;
  Trials particles = scattered(size, n, random);
  Matrix v(size, n);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < n; ++j) v(i, j) = (random.uniform() - particles[i].x[j]) / 2;
  }
  Trials memory = particles;
  for (;;) {
    score(particles);
    for (std::size_t i = 0; i < size; ++i) keep_better(memory[i], particles[i]);
    const Vector& leader = best_of(memory).x;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        double& x = particles[i].x[j];
        const double own = random.uniform(0, phi) * (memory[i].x[j] - x);
        const double social = random.uniform(0, phi) * (leader[j] - x);
        v(i, j) = chi * (v(i, j) + own + social);
        x += v(i, j);
        if (x < 0 || x > 1) v(i, j) = 0;
      }
    }
  }
}

}  // namespace dfgm::design::search
