#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "design/learn/fit.hpp"

namespace dfgm::design::learning {

/// What a trainer keeps from one step to the next. Each uses some of it.
struct Memory {
  double rate = 0, damping = 0;
  Vector change{}, gradient{}, rates{};
};

/// A step of a method that lowers the loss of one fit, on all its examples at once. False if it can
/// go no further.
using Trainer = bool(Fit&, Point&, Memory&);
const std::map<std::string, Trainer*>& trainers();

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
