// What a search method is written with. A method is a coroutine, so that it reads like its paper:
// `co_yield trials` clips their points to the unit cube and comes back with their scores. It never
// ends; `Search` stops it when the budget is spent.
#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "dfgm/matrix.hpp"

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

class Routine {
 public:
  struct promise_type {
    Trials* asked = nullptr;

    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Trials& trials) noexcept {
      asked = &trials;
      return {};
    }
    void return_void() noexcept {}
    [[noreturn]] void unhandled_exception() { throw; }
  };

  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  /// Runs the method until it wants scores again.
  Trials& next() {
    handle_.resume();
    return *handle_.promise().asked;
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// Each searches n dimensions. Populations are sized for budgets of a few hundred evaluations.
Routine evolutionary(std::size_t n, Random random);
Routine memetic(std::size_t n, Random random);
Routine clonal_selection(std::size_t n, Random random);
Routine particle_swarm(std::size_t n, Random random);
Routine frog_leaping(std::size_t n, Random random);
Routine cat_swarm(std::size_t n, Random random);
Routine bacterial_foraging(std::size_t n, Random random);
Routine ant_colony(std::size_t n, Random random);
Routine bee_colony(std::size_t n, Random random);
Routine random_search(std::size_t n, Random random);

/// A first population: the cube's centre, where the tuner puts the weights it was given, and
/// uniform points.
Trials scattered(std::size_t count, std::size_t n, Random& random);

/// Best first. Ties keep their order.
void rank(Trials& trials);
std::vector<std::size_t> ranking(const Vector& scores);
const Trial& best_of(const Trials& trials);

inline bool keep_better(Trial& held, const Trial& offered) {
  const bool better = offered.score < held.score;
  if (better) held = offered;
  return better;
}

/// x + factor·direction.
Vector moved(Vector x, double factor, const Vector& direction);
double squared_length(const Vector& x);

}  // namespace dfgm::design::search
