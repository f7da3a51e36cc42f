// How large a loop's signals are, judged by its plant, limits and scenario alone. The design is
// completed, and the testbed has its plant and series.
#pragma once

#include "design/loops/testbed.hpp"

namespace dfgm::design {

/// The variation of a file without a [campaign] table, as docs/campaign.md describes it.
sim::Variation automatic_variation(const Testbed& testbed, const Design& design,
                                   const sim::Scenario& scenario);

struct RunSizes {
  /// How far everything but the controller moves the scaled outputs, or asks them to move.
  Vector demand{};
  Vector typical{};  ///< for `Testbed::typical`
  /// Whether a size that the scales suggest was far off, and another took its place.
  bool corrected = false;
};

/// The testbed has its noise too.
RunSizes run_sizes(const Testbed& testbed, const Design& design, const sim::Variation& variation);

/// √(Σ Q_ii y_i²), which no unit changes if the cost is converted.
double weighted_size(const Testbed& testbed, const Vector& outputs) noexcept;

/// A channel's sizes in a variation.
const Vector& jump_sizes(const sim::Variation& variation, Channel channel) noexcept;

}  // namespace dfgm::design
