#include "design/tune/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/errors.hpp"

namespace dfgm::design::search {
namespace {

struct Method {
  std::string_view name;
  Routine (*start)(std::size_t, Random);
};

constexpr std::array<Method, 10> methods{{{"frog-leaping", frog_leaping},
                                          {"evolutionary", evolutionary},
                                          {"memetic", memetic},
                                          {"clonal-selection", clonal_selection},
                                          {"particle-swarm", particle_swarm},
                                          {"cat-swarm", cat_swarm},
                                          {"bacterial-foraging", bacterial_foraging},
                                          {"ant-colony", ant_colony},
                                          {"bee-colony", bee_colony},
                                          {"random", random_search}}};

Routine start_method(std::string_view name, std::size_t dimensions, std::uint64_t seed) {
  const auto* const found = std::ranges::find(methods, name, &Method::name);
  if (found == methods.end()) {
    io::fail("method is '{}', but must be one of {}", name, fmt::join(method_names(), ", "));
  }
  if (dimensions == 0) throw Error("a search needs at least one dimension");
  return found->start(dimensions, Random(seed));
}

}  // namespace

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  names.reserve(methods.size());
  for (const Method& method : methods) names.emplace_back(method.name);
  return names;
}

Search::Search(std::string_view method, std::size_t dimensions, std::size_t budget,
               std::uint64_t seed)
    : routine_(start_method(method, dimensions, seed)),
      left_(budget),
      best_{Vector(dimensions, 0.5)} {
  advance();
}

void Search::tell(std::span<const double> scores) {
  if (scores.size() != points_.size()) {
    io::fail("{} scores were told for {} points", scores.size(), points_.size());
  }
  for (std::size_t i = 0; i < scores.size(); ++i) {
    Trial& trial = (*trials_)[i];
    trial.score = std::isfinite(scores[i]) ? std::clamp(scores[i], -failed, failed) : failed;
    keep_better(best_, trial);
  }
  left_ -= scores.size();
  advance();
}

void Search::advance() {
  points_.clear();
  while (left_ > 0 && points_.empty()) {
    trials_ = &routine_.next();
    for (Trial& trial : *trials_) {
      for (double& entry : trial.x) entry = std::clamp(entry, 0.0, 1.0);
      if (points_.size() < left_) points_.push_back(trial.x);
    }
  }
}

}  // namespace dfgm::design::search
