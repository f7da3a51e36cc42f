// The verdict on a closed loop, for simulations, campaigns and tokamaks alike.
#pragma once

#include <optional>

#include "design/loops/loops.hpp"
#include "design/verdict/drawn_poles.hpp"
#include "report/report.hpp"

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

/// The steps at the end of a run that were solved with no limit binding.
std::size_t free_steps_of(const sim::Trace& trace);

/// For a stable loop: whether `assess` has to carry the run on, and so needs its disturbances.
bool may_run_away(const AssessedRun& assessed, std::size_t free_steps, const DrawnPoles& poles);

/// Whether the signals went so far that an unstable loop counts as diverged.
bool leaves_bounds(const Draws& draws, const sim::Trace& trace);

/// `trace` is that of the run, and `pole` the growing one of its loop.
sim::Assessment assess(const AssessedRun& assessed, const sim::Trace& trace,
                       const DrawnPoles& poles, std::optional<Pole> pole);
/// The same, for a caller that has no poles yet.
sim::Assessment assess(const AssessedRun& assessed, const sim::Trace& trace);

/// The draws whose run 0 is the scenario itself, with its noise.
Draws undrawn(const Design& design, const sim::Scenario& scenario);

/// The specification's scenario, with its verdict. `blueprint` is null, or saves the set-up.
report::Run simulate(const Specification& spec, std::shared_ptr<const mpc::Blueprint> blueprint,
                     const Settings& settings, const sim::Recording& recording);

}  // namespace dfgm::design
