// For kernels in which thread i holds row i's iterate in registers. Their iterations go in blocks,
// and the restart is tested once a block.

#define BLOCK 8
#define EIGHT_OF(x) {x.s0, x.s1, x.s2, x.s3, x.s4, x.s5, x.s6, x.s7}

typedef struct {
  real lambda, v, step, opposition;
  bool active;  // λᵢ was not zero at some time in this block
} Iterate;

FUNCTION Iterate load_iterate(const Job* job, int i) {
  const Iterate it = {job->lambda[i], job->v[i], ZERO, ZERO, false};
  return it;
}

// Entry (i, j) of M = GG'. M is symmetric, so neighbouring rows read neighbours.
FUNCTION real gram_entry(const Job* job, int i, int j) { return job->gram[j * THREADS + i]; }

FUNCTION void advance(Iterate* it, real next, real beta) {
  it->step = next - it->v;
  it->opposition = opposition(it->v, next, it->lambda);
  it->v = extrapolate(next, it->lambda, beta);
  it->lambda = next;
  it->active |= next != 0;
}

// All threads read the same four entries, which the hardware broadcasts.
FUNCTION real4 four_at(LOCAL const real* vector, int j) { return *(LOCAL const real4*)(vector + j); }

FUNCTION real sum_of_four(real4 x) { return (x.x + x.y) + (x.z + x.w); }

FUNCTION real sum_of(LOCAL const real* vector, int count) {
  real4 sum = four_at(vector, 0);
  UNROLL
  for (int j = 4; j < count; j += 4) sum += four_at(vector, j);
  return sum_of_four(sum);
}

// Four sums, so that no multiply-add waits for the one before.
FUNCTION real product(const real* entries, LOCAL const real* vector, int count) {
  real4 sum = ZERO;
  UNROLL
  for (int j = 0; j < count; j += 4) {
    sum += MAKE4(entries[j], entries[j + 1], entries[j + 2], entries[j + 3]) * four_at(vector, j);
  }
  return sum_of_four(sum);
}

// k is always a multiple of BLOCK, and the table ends with a block of its last weight.
FUNCTION int next_block(int k) { return min(k + BLOCK, MOMENTUM_STEPS); }

FUNCTION real8 momentum_block(const Job* job, int k) {
  return *(GLOBAL const real8*)(job->momentum + k);
}

FUNCTION void accept_block(Job* job, Iterate* it, int steps, bool restart) {
  job->done += steps;
  job->k = restart ? 0 : next_block(job->k);
  if (restart) it->v = it->lambda;
}

// `steps` iterations from now, or the end of the launch if that is sooner.
FUNCTION int after(const Job* job, int steps) {
  return job->done + min(steps, job->request.pause_at - job->done);
}

FUNCTION int next_test(const Job* job) {
  return after(job, TEST_INTERVAL - job->done % TEST_INTERVAL);
}
