// A closed loop in one buffer. The host includes this too, in design/loops/device_loop.hpp.
// sim/linear_plant.hpp and design/loops/testbed.hpp explain the names.

enum { REFERENCE, DISTURBANCE, INPUT_DISTURBANCE, OUTPUT_DISTURBANCE, CHANNELS };

// A run's flags, each 0 or 1. The first lasts, and the others are of one step.
enum { ENDED, HAS_PLAN, TROUBLED, BINDING, TOO_LARGE, FLAGS };

// A run's row of results: sums over the steps before it ended, but for the worst violation. That of
// each watched limit follows.
enum {
  TRACKING,
  EFFORT,
  WORST_VIOLATION,
  SUM_OF_VIOLATIONS,
  COUNTED_STEPS,
  VIOLATING_STEPS,
  TROUBLED_STEPS,   // a rate limit gave way, or the first QP gave no move
  BINDING_STEPS,    // a multiplier is not 0
  TOO_LARGE_STEPS,  // a measurement, θ or the plan reached the ceiling
  SOUND_STEPS,  // all that the device did, less the solves that it left unfinished
  TOTALS
};

typedef struct {
  double reach;       // a run ends at the step in which the signal's size is not within this
  double resolution;  // times `reach`, at most 2³²
} SignalFacts;

// One signal at one step, over the runs that have not ended. The sum is of rint(value·resolution).
typedef struct {
  double least, most, sum, runs;
} Extent;

typedef struct {
  int rows, width;
  Place values;
  int jumps;  // the vector of a run's onsets, and then its levels
} Series;

// Where a run's vectors start.
typedef struct {
  int amplitude, input_gain, output_gain, lag;  // drawn, like the jumps and x
  int x, a, v;                                  // and then 1
  int w;
  int zeta, known, move, previous, l, u, widened, started;  // the controller's: see src/core/
  int flags, multipliers;                                   // y of each solver's last sample
  int violating, y, sent, change;                           // from here on, none outlasts a step
  int measured, references, foreseen;                       // the arguments of the step
  int next, seen, shifted;
  int errors, weighted, watched, next_x;  // errors: y − r, u − target, Δu
  int end;
} Vectors;

typedef struct {
  Shape shape;
  double violation_tolerance, ceiling;  // neither θ nor the plan may reach the second
  unsigned seed_low, seed_high;
  int states, changes, ahead;  // θ's first reference is that of step k + ahead
  Vectors at;
  Series series[CHANNELS];
  Place start;  // the vectors from a to the multipliers, before step 0
  Place state_offset, measurement_noise, process_noise;
  Place signal_units, limit_rows, design_limits, links, chain_starts, delayed_inputs;
  Place warm_sources, input_target, limits, signal_facts;
  Panels plant_advance, plant_output;
  Panels transition, output_map, filter_gain, from_model, to_model, first_move;
  Panels weights, watched, watched_state;
} Loop;
