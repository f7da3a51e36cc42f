// How far the signals of a trace went.
#pragma once

#include <cstddef>
#include <vector>

#include "design/loops/draws.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::design {

/// The furthest that a row of `Watched` is past a bound.
struct Excess {
  std::size_t row = 0;
  std::size_t step = 0;
  double amount = 0;  ///< in the signal's units
  double share = 0;   ///< of the limit's size
};

/// Of the limits that are violated, the worst first. A limit with no size of its own, such as
/// y ≥ 0, takes the range of its signal.
std::vector<Excess> excesses_of(const Draws& draws, const sim::Trace& trace);

/// The peak of the outputs, in units of what the scenario asks of them or does to them: by the
/// weighted norm or, where that is 0, output by output. Infinite if an output is not finite.
double excursion_of(const Draws& draws, const sim::Trace& trace);

}  // namespace dfgm::design
