// What would become of a run if it went on. A run can be too short to show that: a plant that its
// inputs can no longer hold may have moved little, and one that a limit will hold may not be there.
#pragma once

#include <cstddef>

#include "design/loops/loops.hpp"

namespace dfgm::design {

/// One run of a controller.
struct AssessedRun {
  const Draws& draws;
  std::size_t run;
  const mpc::Blueprint& blueprint;
  const Settings& settings;
};

/// Spectral radii.
struct Growth {
  double plant = 0;
  double loop = 0;  ///< without limits; 0 unless it grows
};

struct Aftermath {
  bool runs_away = false;
  bool stays_at_limit = false;  ///< it is never off all limits for as long as half the run
  /// In its last part: whether a limit on inputs or rates binds, and one on anything else.
  bool at_input_limit = false, at_plant_limit = false;
};

/// Repeats the run on the CPU and carries it on, as `LinearPlant::calm_down` says, until its states
/// cover no new ground.
Aftermath aftermath_of(const AssessedRun& assessed, Growth growth);

/// For a stable loop, without repeating the run. If this holds, `aftermath_of` finds no running
/// away; it may also fail for a run that only needs long to settle.
bool soon_settles(const Draws& draws, const LiveRun& run, double plant_radius);

}  // namespace dfgm::design
