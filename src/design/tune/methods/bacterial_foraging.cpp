// Passino, "Biomimicry of bacterial foraging for distributed optimization and control" (2002):
// chemotaxis by tumbles and swims, swarming, reproduction of the healthier half, and dispersal. The
// signal between cells has the paper's shape on its field of side 30. Its depth follows the spread
// of the scores, whose unit is not known here.
#include <cmath>

#include "design/tune/method.hpp"

namespace dfgm::design::search {
namespace {

constexpr std::size_t colony_size = 6;

/// J_cc, of a colony as it stood at the start of a chemotactic step.
class Signal {
 public:
  explicit Signal(Trials colony) : cells_(std::move(colony)) {
    rank(cells_);
    const double spread = cells_[colony_size / 2].score - cells_[0].score;
    depth_ = spread < failed / 2 ? 0.1 * spread : 0;
  }

  /// The score as a cell feels it: J + J_cc.
  [[nodiscard]] double felt(const Trial& place) const {
    double sum = 0;
    for (const Trial& cell : cells_) {
      const double squared = 30 * 30 * squared_length(moved(place.x, -1, cell.x));
      sum += std::exp(-10 * squared) - std::exp(-0.2 * squared);
    }
    return place.score + depth_ * sum;
  }

 private:
  Trials cells_;
  double depth_;
};

struct Swim {
  std::size_t cell;
  Vector step;
};

std::vector<Swim> tumbles(std::size_t n, Random& random) {
  constexpr double stride = 0.08;  // C
  std::vector<Swim> swims;
  for (std::size_t i = 0; i < colony_size; ++i) {
    const Vector delta = moved(Vector(n, -1.0), 2, random.point(n));
    swims.push_back({i, moved(Vector(n), stride / std::sqrt(squared_length(delta)), delta)});
  }
  return swims;
}

Trials reproduced(const Trials& colony, const Vector& accumulated) {
  const std::vector<std::size_t> order = ranking(accumulated);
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
      const Signal signal(colony);
      std::vector<Swim> swims = tumbles(n, random);
      for (int stroke = 0; stroke <= swim_length; ++stroke) {
        Trials tried;
        for (const Swim& swim : swims) tried.push_back({moved(colony[swim.cell].x, 1, swim.step)});
        score(tried);
        for (std::size_t k = swims.size(); k-- > 0;) {
          Trial& cell = colony[swims[k].cell];
          const bool better = signal.felt(tried[k]) < signal.felt(cell);
          cell = tried[k];
          if (!better) swims.erase(swims.begin() + static_cast<std::ptrdiff_t>(k));
        }
      }
      for (std::size_t i = 0; i < colony_size; ++i) accumulated[i] += signal.felt(colony[i]);
    }
    colony = reproduced(colony, accumulated);
    if (generation % generations != 0) continue;

    Trials stayed;
    Trials dispersed;
    for (const Trial& cell : colony) {
      if (random.chance(dispersal)) {
        dispersed.push_back({random.point(n)});
      } else {
        stayed.push_back(cell);
      }
    }
    score(dispersed);
    colony = stayed;
    colony.insert(colony.end(), dispersed.begin(), dispersed.end());
  }
}

}  // namespace dfgm::design::search
