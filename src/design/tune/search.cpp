#include "design/tune/search.hpp"

#include <algorithm>
#include <cmath>

namespace dfgm::design::search {

const std::map<std::string, Method*>& methods() {
  static const std::map<std::string, Method*> all{{"frog-leaping", frog_leaping},
                                                  {"evolutionary", evolutionary},
                                                  {"memetic", memetic},
                                                  {"clonal-selection", clonal_selection},
                                                  {"particle-swarm", particle_swarm},
                                                  {"cat-swarm", cat_swarm},
                                                  {"bacterial-foraging", bacterial_foraging},
                                                  {"ant-colony", ant_colony},
                                                  {"bee-colony", bee_colony},
                                                  {"random", random_search}};
  return all;
}

Trial minimise(const std::string& method, std::size_t dimensions, std::size_t budget,
               std::uint64_t seed, const Objective& objective) {
  struct Spent : std::exception {};
  Trial best{Vector(dimensions, 0.5)};
  const Scorer score = [&](Trials& trials) {
    std::vector<Vector> points;
    for (Trial& trial : trials) {
      for (double& entry : trial.x) entry = std::clamp(entry, 0.0, 1.0);
      if (points.size() < budget) points.push_back(trial.x);
    }
    const Vector scores = points.empty() ? Vector() : objective(points);
    for (std::size_t i = 0; i < points.size(); ++i, --budget) {
      trials[i].score = std::isfinite(scores[i]) ? std::clamp(scores[i], -failed, failed) : failed;
      keep_better(best, trials[i]);
    }
    if (budget == 0) throw Spent();
  };
  Random random(seed);
  try {
    methods().at(method)(dimensions, random, score);
  } catch (const Spent&) {  // NOLINT(bugprone-empty-catch): the only way out of a method
  }
  return best;
}

}  // namespace dfgm::design::search
