// The portable batch kernel for small problems. A thread holds λ and the bounds of OWN_ROWS rows of
// four problems in registers, and v passes through local memory. See on_chip_products.cl.
//
// Bit `a` of SOFT_ROWS is set if row `a` of some thread is soft.

typedef struct {
  real4 lambda[OWN_ROWS], lo[OWN_ROWS], hi[OWN_ROWS];
  int first;    // of the thread's problems
  int running;  // a bit for each
  int k[4];
} State;

// One entry of the `wanted` problems, and zero for the others. Their rows lie `width` apart.
FUNCTION real4 gather(GLOBAL const real* at, int width, int wanted) {
  return MAKE4(wanted & 1 ? at[0] : ZERO, wanted & 2 ? at[width] : ZERO,
               wanted & 4 ? at[2 * width] : ZERO, wanted & 8 ? at[3 * width] : ZERO);
}

FUNCTION void scatter(GLOBAL real* at, int width, int wanted, real4 value) {
  if (wanted & 1) at[0] = value.x;
  if (wanted & 2) at[width] = value.y;
  if (wanted & 4) at[2 * width] = value.z;
  if (wanted & 8) at[3 * width] = value.w;
}

FUNCTION real entry_of(real4 four, int j) {
  return j == 0 ? four.x : j == 1 ? four.y : j == 2 ? four.z : four.w;
}

// Every vector comes and goes through the thread's entries in local memory. These loops stay
// rolled, or the compiler would keep their addresses in registers throughout.
FUNCTION void load_vector(LOCAL Shared* shared, GLOBAL const real* from, int width, int wanted) {
  KEEP_SMALL
  for (int i = ROW_LANE; i < ROWS; i += ROW_LANES) {
    shared->vector[i][PROBLEM_LANE] = gather(from + i, width, wanted);
  }
}

FUNCTION void save_vector(LOCAL const Shared* shared, GLOBAL real* to, int width, int wanted) {
  KEEP_SMALL
  for (int i = ROW_LANE; i < ROWS; i += ROW_LANES) {
    scatter(to + i, width, wanted, shared->vector[i][PROBLEM_LANE]);
  }
}

FUNCTION void load_entries(LOCAL Shared* shared, GLOBAL const real* array, const State* state,
                           real4* entries) {
  load_vector(shared, array + (size_t)state->first * ROWS, ROWS, state->running);
  EACH_ROW(a) entries[a] = own_entry(shared, a);
}

FUNCTION void load(const Piece* piece, LOCAL Shared* shared, State* state) {
  const int first = piece->first + 4 * (GROUP * PROBLEM_LANES + PROBLEM_LANE);
  state->first = first;
  state->running = 0;
  int fresh = 0;
  EACH(j, 4) {
    const int k = starting_k(piece, first + j);
    fresh |= (k >= 0 && is_fresh(piece, first + j)) << j;
    state->running |= (k >= 0) << j;
    state->k[j] = max(k, 0);
  }
  load_entries(shared, piece->lo, state, state->lo);
  load_entries(shared, piece->hi, state, state->hi);
  load_entries(shared, piece->lambda, state, state->lambda);
  if (piece->done > 0) {
    save_vector(shared, saved_v(piece, first), piece->scratch_width, fresh);
    load_vector(shared, saved_v(piece, first), piece->scratch_width, state->running);
  }
}

FUNCTION real4 clip_row(const Piece* piece, const State* state, int a, real4 p) {
  Bounds rows = {state->lo[a], state->hi[a]};
  if ((SOFT_ROWS >> a & 1) == 0) return overshoot(rows, p);
  rows.cap_offset = constants_of(piece, CAP_OFFSET)[row_of(a)];
  rows.cap_slope = constants_of(piece, CAP_SLOPE)[row_of(a)];
  return clip(rows, p);
}

// With `keep_step`, it leaves v − λ⁺ in the scratch.
FUNCTION void take_step(const Piece* piece, LOCAL Shared* shared, State* state, bool keep_step) {
  real beta[4];
  EACH(j, 4) beta[j] = piece->momentum[state->k[j]];
  real4 next[OWN_ROWS];
  gradient_step(piece, shared, next);
  real4 opposed = ZERO;
  EACH_ROW(a) {
    const real4 v = own_entry(shared, a);
    next[a] = clip_row(piece, state, a, next[a]);
    opposed += opposition(v, next[a], state->lambda[a]);
    if (keep_step) set_own_entry(shared, a, v - next[a]);
  }
  if (keep_step) {
    save_vector(shared, saved_step(piece, state->first), piece->scratch_width, state->running);
  }
  opposed = fold_rows(shared, opposed, true);
  EACH(j, 4) {
    const bool restart = entry_of(opposed, j) > 0;
    if (restart) beta[j] = ZERO;
    state->k[j] = next_k(state->k[j], restart);
  }
  const real4 weights = MAKE4(beta[0], beta[1], beta[2], beta[3]);
  EACH_ROW(a) {
    set_own_entry(shared, a, extrapolate(next[a], state->lambda[a], weights));
    state->lambda[a] = next[a];
  }
}

// The running problems that pass the stopping test. Spoils the vector.
FUNCTION int passing(const Piece* piece, LOCAL Shared* shared, const State* state) {
  load_vector(shared, saved_step(piece, state->first), piece->scratch_width, state->running);
  real4 p[OWN_ROWS];
  gradient_step(piece, shared, p);
  real4 residual = ZERO;
  EACH_ROW(a) {
    residual = largest_each(residual, constants_of(piece, RESIDUAL_WEIGHT)[row_of(a)] * p[a]);
    set_own_entry(shared, a, state->lambda[a]);
  }
  residual = fold_rows(shared, residual, false);  // also waits for λ

  LOCAL_BARRIER();                                // the parts have been read
  real4 size = ZERO;
  KEEP_SMALL
  for (int j = ROW_LANE; j < piece->n; j += ROW_LANES) {
    GLOBAL const real* x0 = piece->x0 + (size_t)state->first * piece->n + j;
    size = largest_each(size, gather(x0, piece->n, state->running) - recovered(piece, shared, j));
  }
  size = fold_rows(shared, size, false);  // also waits for its readers

  int passed = 0;
  EACH(j, 4) {
    if ((state->running >> j & 1) == 0) continue;
    const real rounding = piece->floor[state->first + j];
    passed |= passes(entry_of(residual, j), entry_of(size, j), piece->tolerance, rounding) << j;
  }
  return passed;
}

// Writes out the problems that end here, and at the end of the launch the others too.
FUNCTION void take_stock(const Piece* piece, LOCAL Shared* shared, State* state, int done) {
  GLOBAL real* v = saved_v(piece, state->first);
  save_vector(shared, v, piece->scratch_width, state->running);
  int ended = done == piece->budget ? state->running : 0;
  if (test_follows(piece, done)) ended |= passing(piece, shared, state);
  const int leaving = done == piece->until ? state->running : ended;
  EACH_ROW(a) set_own_entry(shared, a, state->lambda[a]);
  save_vector(shared, lambda_of(piece, state->first), ROWS, leaving);
  state->running &= ~leaving;
  load_vector(shared, v, piece->scratch_width, state->running);
  EACH(j, 4) {
    if (ROW_LANE != 0 || (leaving >> j & 1) == 0) continue;
    *saved_k(piece, state->first + j) = (real)state->k[j];
    if (ended >> j & 1) piece->iterations[state->first + j] = done;
  }
}

// All threads must call, with a barrier between two calls.
FUNCTION bool any_running(LOCAL Shared* shared, const State* state) {
  if (ROW_LANE == 0) shared->running[PROBLEM_LANE] = state->running;
  GROUP_BARRIER();  // the flags are there, and what was read of the arrays may be overwritten
  int any = 0;
  for (int lane = 0; lane < PROBLEM_LANES; ++lane) any |= shared->running[lane];
  return any != 0;
}

KERNEL void iterate_batch(PIECE_PARAMETERS AND_DYNAMIC_SHARED) {
  LOCAL Shared* shared = (LOCAL Shared*)dynamic_shared;
  m = ROWS;
  const Piece piece = PIECE;
  State state;
  load(&piece, shared, &state);
  load_tables(&piece, shared);
  while (any_running(shared, &state)) {
    const int steps = min(BLOCK, until - done);
    done += steps;
    const bool test = test_follows(&piece, done);
    KEEP_SMALL
    for (int step = 1; step <= steps; ++step) {
      take_step(&piece, shared, &state, test && step == steps);
    }
    if (test || done == until) take_stock(&piece, shared, &state, done);
  }
}
