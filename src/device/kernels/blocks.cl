// For kernels in which a thread holds one row's iterate in registers.
//
// To wait for each restart's sum would take as long as the product. So a block of steps bets that
// there is no restart. Each step leaves the terms of the step before it, and all their sums are
// taken beside the last product. If the bet is lost, the steps after the first restart are thrown
// away. A few restarts in a thousand steps are usual.

#define BLOCK (FLOAT64 && THREADS > 192 ? 4 : 8)  // local memory is short then

typedef struct {
  real lambda, v, step;
  real opposition;  // of the last step, whose restart is still open
  bool active;      // λᵢ was not zero at some time in this block
  int k, done;
} Iterate;

// A number for each step of a block.
typedef struct {
  real at[BLOCK];
} PerStep;

// The rows' terms of each step's sum. The padding puts the steps in different banks.
typedef real Oppositions[BLOCK][THREADS + 4];

FUNCTION Iterate load_iterate(const Job* job, int i) {
  const Iterate it = {job->lambda[i], job->v[i], ZERO, ZERO, false, job->k, job->done};
  return it;
}

// No restart may be open.
FUNCTION void hand_back(Job* job, int i, Iterate it) {
  store_iterate(job, i, it.lambda, it.v, it.step);
  job->k = it.k;
  job->done = it.done;
}

// The table ends with more than two blocks of its last weight.
FUNCTION PerStep momentum_from(const Job* job, int k) {
  PerStep beta;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) beta.at[s] = job->momentum[k + s];
  return beta;
}

// Entry (i, j) of M = GG'. M is symmetric, so neighbouring rows read neighbours.
FUNCTION real gram_entry(const Job* job, int i, int j) { return job->gram[j * THREADS + i]; }

// clip(v − Mv) in more operations, but fewer that wait for Mv and for one another.
FUNCTION real clip_promptly(Bounds row, real v, real Mv) {
  const real over_hi = (v - row.hi) - Mv;
  const real over_lo = (v - row.lo) - Mv;
  const real up = fmin(over_hi, row.cap_slope * over_hi + row.cap_offset);
  const real down = fmax(over_lo, row.cap_slope * over_lo - row.cap_offset);
  return fmin(fmax(up, ZERO), down);
}

FUNCTION void advance(Iterate* it, Bounds row, real Mv, real beta) {
  const real next = clip_promptly(row, it->v, Mv);
  it->step = it->v - next;
  it->opposition = opposition(it->v, next, it->lambda);
  it->v = extrapolate(next, it->lambda, beta);
  it->lambda = next;
  it->active |= next != 0;
}

FUNCTION void count_steps(Iterate* it, int steps) {
  it->done += steps;
  it->k = next_k(min(it->k + steps, MOMENTUM_STEPS) - 1, false);
}

FUNCTION void restart(Iterate* it) {
  it->v = it->lambda;
  it->opposition = ZERO;
  it->k = next_k(it->k, true);
}

// Unlike an index, this lets the entries stay in registers.
FUNCTION real entry_at(const PerStep* entries, int step) {
  real entry = entries->at[0];
  UNROLL
  for (int s = 1; s < BLOCK; ++s) entry = s == step ? entries->at[s] : entry;
  return entry;
}

// Restarts after the first `kept` steps of the last block. `lambdas` are those that each began with.
FUNCTION void go_back(Iterate* it, const PerStep* lambdas, int kept) {
  it->lambda = entry_at(lambdas, kept);
  it->done -= BLOCK - kept;
  restart(it);
}

// Takes the iterate that a block began with through its first `kept` steps, of which the last led
// from `last_v` to `v`.
FUNCTION void stop_short(Iterate* it, const PerStep* lambdas, int kept, real last_v, real v) {
  count_steps(it, kept);
  it->lambda = entry_at(lambdas, kept);
  it->v = v;
  it->step = last_v - it->lambda;
  it->opposition = opposition(last_v, it->lambda, entry_at(lambdas, kept - 1));
}

// All threads read the same four entries, which the hardware broadcasts.
FUNCTION real4 four_at(LOCAL const real* vector, int j) { return *(LOCAL const real4*)(vector + j); }

FUNCTION real sum_of_four(real4 x) { return (x.x + x.y) + (x.z + x.w); }

// Of `count` fours that start `stride` entries apart.
FUNCTION real sum_of_fours(LOCAL const real* vector, int count, int stride) {
  real4 sum = four_at(vector, 0);
  UNROLL
  for (int j = 1; j < count; ++j) sum += four_at(vector, j * stride);
  return sum_of_four(sum);
}

// `steps` iterations from now, or the end of the launch if that is sooner.
FUNCTION int after(const Job* job, int steps) {
  return job->done + min(steps, job->request.pause_at - job->done);
}

// Where a run must end at the latest.
FUNCTION int next_halt(const Job* job) {
  if (!job->request.stop_early) return job->request.pause_at;
  return after(job, TEST_INTERVAL - job->done % TEST_INTERVAL);
}
