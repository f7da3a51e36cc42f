#pragma once

#include <cstddef>

#include "dfgm/solver.hpp"
#include "threads.hpp"

namespace dfgm::python {

/// Each sets a field of a problem, needs no GIL, and works once. A keyword of None empties its
/// field.
using ProblemChanges = std::vector<std::function<void(Problem&)>>;
ProblemChanges changes_of(const nb::dict& keywords);
nb::dict to_dict(const Problem& problem);

/// The lengths of a sample's arguments.
struct Sizes {
  std::size_t n = 0, m = 0;
  std::optional<std::size_t> parameters{};
};

/// A solver that threads may share.
struct SharedSolver {
  SharedSolver(const Problem& problem, const Settings& requested);

  Turns turns;
  Turns problem_turns;  ///< of updates and pickles, so that a pickle never waits for a batch
  // Guarded by `turns`:
  Solver solver;
  // Guarded by the GIL:
  Vector start;  ///< the multipliers that the next solve starts from; empty for none
  Sizes sizes;
  Settings settings;  ///< in force
};

}  // namespace dfgm::python
