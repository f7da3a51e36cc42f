// The controller's public functions.

// Memory that was never initialised is unlikely to hold this.
#define INITIALISED 0x5A31

// A forgotten call to initialise would leave every limit at 0.
static void ensure_initialised(Controller t) {
  if (t->initialised != INITIALISED) prefix_init(t);
}

static Argument argument(const double* values, int count) {
  const Argument given = {values, values ? count : 0};
  return given;
}

prefix_status prefix_step(prefix_controller* t, const double* measurement, const double* reference,
                          const double* disturbance, const double* applied, double* move) {
  const Arguments given = {argument(measurement, PREFIX_MEASUREMENTS),
                           argument(reference, PREFIX_REFERENCE_STEPS * PREFIX_OUTPUTS),
                           argument(disturbance, PREFIX_DISTURBANCE_STEPS * PREFIX_DISTURBANCES),
                           argument(applied, PREFIX_INPUTS)};
  ensure_initialised(t);
  const int valid = begin_step(t, given);
  t->rate_relaxed = reconcile(t);
  t->fallback = 0;
#if PREFIX_TARGET_WORK
  t->fallback = !shift_targets(t);
#endif
  pose_problem(t);
  const Planning plan = make_plan(t);
  t->fallback |= !finish_step(t, plan.has_plan) || plan.is_fallback;
  t->iterations = plan.first.iterations;
  t->shortened = plan.steps != ALL_STEPS;
  if (!move) return PREFIX_INVALID_INPUT;
  for (int j = 0; j < PREFIX_INPUTS; ++j) move[j] = t->move[j];
  return valid ? (prefix_status)plan.first.status : PREFIX_INVALID_INPUT;
}

int prefix_predict(prefix_controller* t, double* inputs, double* outputs) {
  ensure_initialised(t);
  if (!inputs || !outputs) return 1;
  predict(t, t->zeta, inputs, outputs);
  return t->zeta[0] != t->zeta[0];
}

int prefix_reset(prefix_controller* t, const double* input, const double* state) {
  ensure_initialised(t);
  if (input && !all_usable(t, 0, input, PREFIX_INPUTS)) return 1;
  if (state && !all_usable(t, STATE_UNITS, state, PREFIX_STATES)) return 1;
  restart(t, argument(input, PREFIX_INPUTS), argument(state, PREFIX_STATES));
  forget_start(t, 1);
  forget_start(t, 0);
  t->residual = NOT_A_NUMBER;
  t->iterations = t->rate_relaxed = t->fallback = t->shortened = 0;
  return 0;
}

static void put_in_force(Controller t, int row, Interval limit) {
  limit = with_reserve(t, row, limit);
  t->limits[row].min = limit.min;
  t->limits[row].max = limit.max;
}

void prefix_init(prefix_controller* t) {
  clear(t, sizeof *t);
  for (int i = 0; i < PREFIX_ROWS + 2 * PREFIX_INPUTS; ++i) put_in_force(t, i, design_limits[i]);
  bound_all_rows(t);
  t->initialised = INITIALISED;
  prefix_reset(t, 0, 0);
}

// The tightest bounds of a signal in the rows from `first` to `end`. NaN if one is.
static Interval given_limit(int group, int signal, int first, int end, const double* min,
                            const double* max) {
  const int start = (int)group_starts[group], width = (int)group_starts[group + 1] - start;
  Interval limit = between(-NO_BOUND, NO_BOUND);
  for (int k = first * width + signal; k < end * width; k += width) {
    const double low = min ? read_bound(bound_sizes[start + signal], min[k]) : -NO_BOUND;
    const double high = max ? read_bound(bound_sizes[start + signal], max[k]) : NO_BOUND;
    if (!(low <= limit.min)) limit.min = low;
    if (!(high >= limit.max)) limit.max = high;
  }
  return limit;
}

static int is_allowed(int group, int signal, Interval limit) {
  if (!(limit.max - limit.min >= 0)) return 0;
  if (group == PREFIX_RATE_LIMITS && (limit.min > 0 || limit.max < 0)) return 0;
  return is_bounded[group_starts[group] + signal] ||
         (limit.min == -NO_BOUND && limit.max == NO_BOUND);
}

int prefix_set_limits_by_step(prefix_controller* t, int group, int steps, const double* min,
                              const double* max) {
  ensure_initialised(t);
  if (group < 0 || group >= GROUPS || (steps != 1 && steps != group_steps[group])) return 1;
  for (int i = 0; i < group_starts[group + 1] - group_starts[group]; ++i) {
    for (int k = 0; k < steps; ++k) {
      if (!is_allowed(group, i, given_limit(group, i, k, k + 1, min, max))) return 1;
    }
  }
  for (int stores = 0; stores < 2; ++stores) {  // all are checked before any is stored
    for (int i = 0; i < PREFIX_ROWS + 2 * PREFIX_INPUTS; ++i) {
      const LimitRow* row = &limit_rows[i];
      if (row->group != group || row->end == 0) continue;
      const Interval limit = given_limit(group, row->signal, steps == 1 ? 0 : row->first,
                                         steps == 1 ? 1 : row->end, min, max);
      if (limit.min > limit.max) return 1;
      if (stores) put_in_force(t, i, limit);
    }
  }
  bound_all_rows(t);
  return 0;
}

int prefix_set_limits(prefix_controller* t, int group, const double* min, const double* max) {
  return prefix_set_limits_by_step(t, group, 1, min, max);
}
