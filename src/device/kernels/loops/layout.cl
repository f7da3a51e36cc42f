// A closed loop in one buffer. The host includes this too, in loops/layout.cpp, which fills it.
// loops/closed_loop.hpp explains the names.

enum { REFERENCE, DISTURBANCE, INPUT_DISTURBANCE, OUTPUT_DISTURBANCE, CHANNELS };

// A run's flags, each 0 or 1. The first lasts, and the others are of one step.
enum { ENDED, HAS_PLAN, TROUBLED, BINDING, TOO_LARGE, FLAGS };

// A run's row of results. The worst violation of each watched limit follows.
enum {
  TRACKING,
  EFFORT,
  WORST_VIOLATION,
  SUM_OF_VIOLATIONS,
  COUNTED_STEPS,
  VIOLATING_STEPS,
  TROUBLED_STEPS,
  BINDING_STEPS,
  TOO_LARGE_STEPS,
  SOUND_STEPS,  // all that the device did, less the solves that it left unfinished
  TOTALS
};

typedef struct {
  double reach, resolution;
} SignalFacts;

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
  double violation_tolerance, ceiling;
  unsigned seed_low, seed_high;
  int states, changes, ahead;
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
