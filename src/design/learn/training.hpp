#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "design/learn/fit.hpp"

namespace dfgm::design::learning {

struct Schedule {
  std::string trainer{};
  std::size_t epochs = 0;  ///< of the start that goes on; its last step may pass them
  std::size_t starts = 1;
  std::uint64_t seed = 0;
  std::function<void(double)> progress{};  ///< gets the share that is done
};

/// The losses after a step, over those of a network that gives zero.
struct Checkpoint {
  std::size_t epoch = 0;
  double training = 0;
  double validation = 0;
};

struct Trained {
  Vector weights{};  ///< those with the least validation loss
  Checkpoint best{};
  std::vector<Checkpoint> history{};  ///< of the start that went on
  bool stopped_early = false;
};

/// Each start trains from random weights for an eighth of the epochs. The one with the least
/// validation loss goes on, until the epochs are spent or a quarter of them bring it no lower.
Trained train(const Perceptron& network, const Examples& training, const Examples& validation,
              const Schedule& schedule);

}  // namespace dfgm::design::learning
