#include "design/learn/training.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "design/learn/trainer.hpp"

namespace dfgm::design::learning {
namespace {

/// Training from one set of random weights.
class Start {
 public:
  Start(const Perceptron& network, const Examples& training, const Examples& validation,
        const Schedule& schedule, std::mt19937_64& generator)
      : fit_(network, training),
        check_(network, validation),
        trainer_(trainers().at(schedule.trainer)),
        patience_(schedule.epochs / 4 + 1),
        zero_{.training = fit_.at(Vector(network.weight_count())).loss,
              .validation = check_.at(Vector(network.weight_count())).loss},
        point_(fit_.at(network.random_weights(generator))) {
    note();
  }

  void run_until(std::size_t epochs, const std::function<void(std::size_t)>& after_step) {
    while (fit_.epochs() < epochs && !trained_.stopped_early) {
      const bool moved = trainer_(fit_, point_) && std::isfinite(point_.loss);
      if (moved) note();
      trained_.stopped_early = !moved || fit_.epochs() > trained_.best.epoch + patience_;
      after_step(std::min(fit_.epochs(), epochs));
    }
  }

  [[nodiscard]] const Trained& trained() const noexcept { return trained_; }

 private:
  void note() {
    const Checkpoint now{fit_.epochs(), point_.loss / zero_.training,
                         check_.at(point_.weights).loss / zero_.validation};
    trained_.history.push_back(now);
    if (trained_.weights.empty() || now.validation < trained_.best.validation) {
      trained_.best = now;
      trained_.weights = point_.weights;
    }
  }

  Fit fit_, check_;
  Trainer trainer_;
  std::size_t patience_;
  Checkpoint zero_;
  Point point_;
  Trained trained_;
};

}  // namespace

Trained train(const Perceptron& network, const Examples& training, const Examples& validation,
              const Schedule& schedule) {
  const std::size_t trial = schedule.epochs / 8;
  const auto total = static_cast<double>((schedule.starts - 1) * trial + schedule.epochs);
  std::size_t spent = 0;  // on the other starts
  const auto show = [&](std::size_t epochs) {
    if (schedule.progress) schedule.progress(static_cast<double>(spent + epochs) / total);
  };
  std::mt19937_64 generator(schedule.seed);
  std::unique_ptr<Start> best;
  for (std::size_t k = 0; k < schedule.starts; ++k) {
    spent = k * trial;
    auto start = std::make_unique<Start>(network, training, validation, schedule, generator);
    start->run_until(trial, show);
    if (!best || start->trained().best.validation < best->trained().best.validation) {
      best = std::move(start);
    }
  }
  best->run_until(schedule.epochs, show);
  return best->trained();
}

}  // namespace dfgm::design::learning
