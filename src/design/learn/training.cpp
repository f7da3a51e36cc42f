#include "design/learn/training.hpp"

#include <algorithm>
#include <cmath>
#include <list>

namespace dfgm::design::learning {

Trained train(const Perceptron& network, const Examples& training, const Examples& validation,
              const Schedule& schedule) {
  struct Start {
    Fit fit;
    Point point{};
    Memory memory{};
    Trained trained{};
  };
  const std::size_t trial = schedule.epochs / 8;
  const std::size_t patience = schedule.epochs / 4 + 1;
  const auto total = static_cast<double>((schedule.starts - 1) * trial + schedule.epochs);
  Fit check(network, validation);
  Checkpoint zero{.validation = check.at(Vector(network.weight_count())).loss};
  const auto note = [&](Start& start) {
    Trained& trained = start.trained;
    trained.history.push_back({start.fit.epochs(), start.point.loss / zero.training,
                               check.at(start.point.weights).loss / zero.validation});
    if (!trained.weights.empty() && !(trained.history.back().validation < trained.best.validation))
      return;
    trained.best = trained.history.back();
    trained.weights = start.point.weights;
  };
  const auto run_until = [&](Start& start, std::size_t epochs, std::size_t spent_on_others) {
    auto& [fit, point, memory, trained] = start;
    while (fit.epochs() < epochs && !trained.stopped_early) {
      const bool moved =
          trainers().at(schedule.trainer)(fit, point, memory) && std::isfinite(point.loss);
      if (moved) note(start);
      trained.stopped_early = !moved || fit.epochs() > trained.best.epoch + patience;
      const std::size_t spent = spent_on_others + std::min(fit.epochs(), epochs);
      if (schedule.progress) schedule.progress(static_cast<double>(spent) / total);
    }
  };
  std::mt19937_64 generator(schedule.seed);
  std::list<Start> starts;  // the best so far, and the one on trial
  for (std::size_t k = 0; k < schedule.starts; ++k) {
    Start& start = starts.emplace_back(Start{{network, training}});
    zero.training = start.fit.at(Vector(network.weight_count())).loss;
    start.point = start.fit.at(network.random_weights(generator));
    note(start);
    run_until(start, trial, k * trial);
    if (start.trained.best.validation < starts.front().trained.best.validation) starts.pop_front();
    if (starts.size() > 1) starts.pop_back();
  }
  run_until(starts.front(), schedule.epochs, (schedule.starts - 1) * trial);
  return starts.front().trained;
}

}  // namespace dfgm::design::learning
