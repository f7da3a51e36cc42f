// A closed loop, as loops/layout.cpp lays it out in one buffer. loops/closed_loop.hpp explains the
// names. A run is a sample of arrays/team.cl, whose scratch goes on with the vectors of the loop.

enum { REFERENCE, DISTURBANCE, INPUT_DISTURBANCE, OUTPUT_DISTURBANCE, CHANNELS };

// A run's flags, each 0 or 1. The first lasts, and the others are of one step.
enum { ENDED, HAS_PLAN, TROUBLED, BINDING, TOO_LARGE };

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
  double min, max;
} Interval;

typedef struct {
  Interval amplitude, rate;
  int amplitude_row, rate_row;
} Block;

typedef struct {
  Interval amplitude, rate;
  double target;
  int first_block, blocks;
} InputFacts;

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
  int s, held, known_v;                           // what the estimator knows
  int z, theta, references, previous, foreseen;   // and then 1
  int flags, multipliers;                         // y of each solver's last sample
  int violating, y, u, change;                    // from here on, none outlasts a step
  int lower, upper, shifted;                      // a row of the QP each
  int errors, weighted, watched, next_x, next_s;  // errors: y − r, u − target, Δu
  int spare;
  int end;
} Vectors;

typedef struct {
  double violation_tolerance, ceiling;
  unsigned seed_low, seed_high;
  int states, inputs, outputs, disturbances, estimates, measured_states;
  int changes, ahead;
  Vectors at;
  Series series[CHANNELS];
  Place start;  // the vectors from a to the multipliers, before step 0
  Place state_offset, measurement_noise, process_noise;
  Place input_facts, blocks, bounds, warm_sources, limits, signal_facts;
  Panels plant_advance, plant_output, model_advance, model_output, correction, first_move;
  Panels weights, watched, watched_state;
} Loop;

// What the kernels of a step begin with. The piece has `count` runs.
#define LOOP_PARAMETERS                                                                \
  GLOBAL const Plan *plan, GLOBAL const Loop *loop, GLOBAL double *scratch, int lanes, \
      int workers, int count
#define JOIN_LOOP(shares) join_loop(plan, loop, scratch, shares, lanes, workers)

#define OWN(vector, i) AT(loop->at.vector, i)
#define FLAG(which) OWN(flags, which)
#define ENTRY(Type, table, i) TABLE(Type, loop, loop->table)[i]
// out = base + M·in, for a matrix of the loop.
#define APPLY(M, in, base, out) multiply(with_tables_of(t, loop), loop->M, in, 1, base, out)

FUNCTION Team join_loop(GLOBAL const Plan* plan, GLOBAL const Loop* loop, GLOBAL double* scratch,
                        LOCAL double* shares, int lanes, int workers) {
  Team t = join_team(plan, scratch, shares, lanes, workers);
  t.work = scratch + (size_t)GROUP * loop->at.end * t.lanes + t.lane;
  return t;
}

FUNCTION Team with_tables_of(Team t, GLOBAL const Loop* loop) {
  t.plan = (GLOBAL const Plan*)loop;
  return t;
}

FUNCTION GLOBAL double* totals_of(Team t, GLOBAL const Loop* loop, GLOBAL double* totals) {
  return totals + (size_t)t.sample * (TOTALS + loop->watched.rows);
}

// 1 for NaN, and for the sizes at which the host's controller stops trusting a value.
FUNCTION double too_large(GLOBAL const Loop* loop, double value) {
  return fabs(value) < loop->ceiling ? 0 : 1;
}
