// The groups of limits. The design's k-th table of combinations is PREFIX_COMBINATION_LIMITS + k.
enum { PREFIX_INPUT_LIMITS, PREFIX_RATE_LIMITS, PREFIX_OUTPUT_LIMITS, PREFIX_COMBINATION_LIMITS };

// A controller: all its memory. Controllers share nothing, and may be copied.
typedef struct {
  // Of the last step.
  prefix_real residual;  // the largest of the check, which passes up to the tolerance
  int32_t iterations;    // gradient iterations, or active-set steps
  int32_t rate_relaxed;  // amplitude and rate limits conflicted, and the rate limit gave way
  int32_t fallback;      // the move is from softened or fewer limits, or is the last input

  // Private.
  int32_t initialised, shortened, started[1], widened[PREFIX_INPUTS];
#if PREFIX_TARGET_WORK
  int32_t target_rows[PREFIX_INPUTS + 2];
#endif
  prefix_work work;
  prefix_real zeta[PREFIX_ZETA], seen[PREFIX_SEEN];
  prefix_real known[PREFIX_KNOWN], ahead[PREFIX_KNOWN], next[PREFIX_KNOWN];
  prefix_real l[PREFIX_ROOM(PREFIX_ROWS)], u[PREFIX_ROOM(PREFIX_ROWS)];  // at theta = 0
  prefix_real progress[PREFIX_ROOM(PREFIX_KEPT_ROWS)];  // lambda where the cap stopped the QP
#if PREFIX_BACKUP
  prefix_real other_lambda[PREFIX_ROOM(PREFIX_ROWS)];
#endif
  double move[PREFIX_INPUTS], previous[PREFIX_INPUTS];
  struct {
    double min, max;
  } limits[PREFIX_ROWS + 2 * PREFIX_INPUTS];
#if PREFIX_TARGET_WORK
  double target_work[PREFIX_TARGET_WORK];
#endif
} prefix_controller;

// Signals are in their own units, operating point included. They are double in either precision, so
// that a large operating point costs no digits.

// Call this first. It takes the design's limits, and starts from the operating point.
void prefix_init(prefix_controller* controller);

// Starts afresh from this last input (PREFIX_INPUTS) and this estimate of the model's state
// (PREFIX_STATES); null means the operating point. Returns 0, or else 1 if an entry is not usable,
// and then changes nothing.
int prefix_reset(prefix_controller* controller, const double* input, const double* state);

// Writes the move (PREFIX_INPUTS). Whatever happens it is finite and within the hard input limits,
// and within the hard rate limits wherever both can hold.
//
//   measurement  PREFIX_MEASUREMENTS: the outputs if the design has an estimator, else the state
//   reference    PREFIX_OUTPUTS for each of PREFIX_REFERENCE_STEPS in turn
//   disturbance  PREFIX_DISTURBANCES for each of PREFIX_DISTURBANCE_STEPS; null if there are none
//   applied      PREFIX_INPUTS that the plant really got since the last step; null: the last move
//
// An entry that is NaN, or far too large for its signal's scale, gives PREFIX_INVALID_INPUT. The
// prediction then stands in for a measurement, and the last value for anything else.
prefix_status prefix_step(prefix_controller* controller, const double* measurement,
                          const double* reference, const double* disturbance, const double* applied,
                          double* move);

// Writes the plan of the last step: the inputs (PREFIX_INPUTS) of steps 0..N-1 and the outputs
// (PREFIX_OUTPUTS) of steps 1..N, a step after another, where N is PREFIX_STEPS. Returns 0, or else
// 1 if a pointer is null, or if that step had no plan and all are NaN.
int prefix_predict(prefix_controller* controller, double* inputs, double* outputs);

// New bounds for a group, an entry a signal, which hold at all its steps; null means no bound on
// that side. Returns 0, or else 1 and changes nothing: for NaN, min > max, a rate limit that
// excludes 0, a huge bound that is not plainly none, or a bound on a signal that had none in the
// design.
int prefix_set_limits(prefix_controller* controller, int group, const double* min,
                      const double* max);

// The same for bounds that vary along the horizon: an entry a signal for each of the group's steps
// in turn. `steps` must be their count, such as PREFIX_OUTPUT_LIMIT_STEPS, or 1. A hard input limit
// is also refused if no value meets it at all the steps of a block.
int prefix_set_limits_by_step(prefix_controller* controller, int group, int steps,
                              const double* min, const double* max);
