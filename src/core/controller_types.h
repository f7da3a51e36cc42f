// The description of a controller. Its QP's variable is z, and every predicted signal is linear in
//
//     zeta = (z, theta, 1),  theta = (s, references, previous input, measured disturbances,
//     shifts).
//
// The estimate s holds the model's states, the delay line and the estimated disturbances. The
// shifts are those of the steady-state target. All are scaled deviations, (value - offset)/scale.
#ifndef DFGM_CORE_CONTROLLER_TYPES_H
#define DFGM_CORE_CONTROLLER_TYPES_H

typedef struct {
  double min, max;  // either may be infinite
} Interval;

// A value is usable if it is less than `reach` from the offset. Others would overflow the QP.
typedef struct {
  double offset, scale, reach;
} Unit;

// A row of the QP bounds one signal at one step.
typedef struct {
  double offset, scale;
  double fixed_size;  // of a hard row that no move changes: typical of its scaled signal; else 0
  int group, signal;  // of the limits, and in that group
  short step;
  short first, end;  // the steps of the limit whose bounds all apply, by their place in its list
  short has_reserve;
} LimitRow;

// The hard rows of one input in one block; -1 where there is none. An input with limits on both
// amplitude and rate has a chain of these, a link a block.
typedef struct {
  int amplitude, rate;
} Link;

typedef struct {
  double margin;       // by which fixed rows are widened, relative to their bound or size
  double reserve;      // the part of their limits that later inputs leave unused
  double most_growth;  // of a plan beside its sample's data; 0 if any will do
  int inputs, outputs, disturbances, states;
  int estimates, own_states, past_inputs;  // of s: all, those before the delay line, and that line
  int variables, rows;                     // of the QP
  int references_at, previous_at, disturbances_at, shifts_at, one_at;  // in zeta
  int steps, blocks, reference_steps, disturbance_steps;
  int target_steps, target_limits;  // both 0 unless limits can shift the target
  int horizons;                     // the shorter ones, to which a step can fall back
  int step_cap;                     // `max_steps`, or -1
  int is_filtered;                  // else the state is measured
  int is_reduced, is_prestabilised, is_exact;
  int has_backup;       // a second solver, with the hard limits on outputs made soft
  int always_feasible;  // the only hard limits are on inputs and rates
} Shape;

#endif
