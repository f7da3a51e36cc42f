// Minimises a function over the unit cube. A method never returns, so that it reads like its paper;
// its `Scorer` throws when the budget is spent.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "design/vectors.hpp"

namespace dfgm::design::search {

/// The standard fixes its engines but not its distributions, so these are our own. Take one draw an
/// expression: compilers order operands differently.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [low, high).
  double uniform(double low = 0, double high = 1);
  double normal();
  bool chance(double probability) { return uniform() < probability; }
  std::size_t below(std::size_t count) { return engine_() % count; }
  /// An index, with a probability in proportion to its weight. Some weight must be positive.
  std::size_t roulette(std::span<const double> weights);
  /// 0 to count − 1, shuffled.
  std::vector<std::size_t> order(std::size_t count);

  /// Uniform in the unit cube.
  Vector point(std::size_t dimensions);
  Vector normals(std::size_t dimensions);

 private:
  std::mt19937_64 engine_;
};

/// Stands for NaN and the infinities, so that methods can add and subtract any scores.
inline constexpr double failed = 1e100;

struct Trial {
  Vector x{};
  double score = failed;  ///< lower is better
};
using Trials = std::vector<Trial>;

/// Clips the points to the unit cube, and fills in their scores.
using Scorer = std::function<void(Trials&)>;

/// Each searches n dimensions. Populations are sized for budgets of a few hundred evaluations.
using Method = void(std::size_t n, Random& random, const Scorer& score);
Method evolutionary, memetic, clonal_selection, particle_swarm, frog_leaping, cat_swarm,
    bacterial_foraging, ant_colony, bee_colony, random_search;

/// A first population: the cube's centre, where the tuner puts the weights it was given, and
/// uniform points.
Trials scattered(std::size_t count, std::size_t n, Random& random);

/// Best first. Ties keep their order.
void rank(Trials& trials);
const Trial& best_of(const Trials& trials);

inline bool keep_better(Trial& held, const Trial& offered) {
  const bool better = offered.score < held.score;
  if (better) held = offered;
  return better;
}

const std::map<std::string, Method*>& methods();

/// A score for each point. One that is not finite is worse than any other.
using Objective = std::function<Vector(const std::vector<Vector>& points)>;

/// Scores exactly `budget` points, and returns the earliest of the best. Its score is `failed` if
/// there was no finite one.
Trial minimise(const std::string& method, std::size_t dimensions, std::size_t budget,
               std::uint64_t seed, const Objective& objective);

}  // namespace dfgm::design::search
