// What the driver and a solver's adapter know of each other.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dfgm/io.hpp"

namespace dfgm::peers {

struct Sequence : io::Sequence {
  /// If P and A change: a row a sample. `problem` then has those from before the first sample.
  Matrix P{}, A{};

  [[nodiscard]] bool changes() const { return !P.empty(); }
};

/// A solver that is set up for one sequence, and has solved none of it.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Not timed: copies a sample into buffers of the solver's own layout, as its user's code would
  /// have left it.
  virtual void stage(std::size_t sample) = 0;
  /// Timed: the update and the solve. False if the solver reports a failure.
  virtual bool solve() = 0;
  /// Starts with the n variables of the sequence.
  [[nodiscard]] virtual const double* x() const = 0;
};

/// One way to configure a solver.
struct Entry {
  std::string solver{};
  std::string variant{};  ///< all but the knob; holds no comma
  double knob = 0;        ///< the tolerance, or the budget K
  std::function<std::unique_ptr<Contender>()> set_up{};
};

using Entries = std::vector<Entry>;

}  // namespace dfgm::peers

/// Each peer's module exports this. The sequence outlives the entries.
extern "C" [[gnu::visibility("default")]] void add_peer_entries(
    const dfgm::peers::Sequence& sequence, dfgm::peers::Entries& entries);
