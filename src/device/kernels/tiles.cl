// The product with all of M = GG', in any language. A thread holds a tile of four rows by a quarter
// of the columns, so that it reads only a quarter of v. A second barrier brings a row's four sums
// together.
//
// Assumes THREADS = padded_m, and that TILE_WIDTH is at least m/4 and at most THREADS/4. Without
// TILE_IN_REGISTERS, the tile is read from global memory.

#define QUARTER (THREADS / 4)

typedef struct {
  real v[4][QUARTER];          // TILE_WIDTH entries for each quarter of the columns
  real tile_sums[4][THREADS];  // each quarter's part of Mv
  Oppositions opposed;
} __attribute__((aligned(32))) DenseScratch;

// Column j of this thread's tile.
FUNCTION real4 tile_column(const Job* job, int j) {
  const int column = THREAD / QUARTER * TILE_WIDTH + j;
  return ((GLOBAL const real4*)job->gram)[column * QUARTER + THREAD % QUARTER];
}

#if TILE_IN_REGISTERS
#define TILE_COLUMN(j) tile[j]
#else
#define TILE_COLUMN(j) tile_column(job, j)
#endif

FUNCTION void load_tile(const Job* job, real4* tile) {
#if TILE_IN_REGISTERS
  UNROLL
  for (int j = 0; j < TILE_WIDTH; ++j) tile[j] = tile_column(job, j);
#endif
}

// Two sums of four, so that no multiply-add waits for the one before.
FUNCTION real4 tile_product(const Job* job, const real4* tile, LOCAL const real* v) {
  real4 even = ZERO;
  real4 odd = ZERO;
#if TILE_IN_REGISTERS
  UNROLL
#endif
  for (int j = 0; j < TILE_WIDTH; j += 4) {
    const real4 four = four_at(v, j);
    even += four.x * TILE_COLUMN(j);
    if (j + 1 < TILE_WIDTH) odd += four.y * TILE_COLUMN(j + 1);
    if (j + 2 < TILE_WIDTH) even += four.z * TILE_COLUMN(j + 2);
    if (j + 3 < TILE_WIDTH) odd += four.w * TILE_COLUMN(j + 3);
  }
  return even + odd;
}

// The thread's part of a step's sum over the first `rows`. Threads BLOCK apart share a step.
FUNCTION real part_of_sum(LOCAL const DenseScratch* scratch, int rows, int parts) {
  LOCAL const real* terms = scratch->opposed[THREAD % BLOCK] + THREAD / BLOCK % parts * 4;
  return sum_of_fours(terms, rows / 4 / parts, 4 * parts);
}

// From their parts, which lie in job->p.
FUNCTION PerStep sums_of_steps(const Job* job, int parts) {
  PerStep sums;
  UNROLL
  for (int s = 0; s < BLOCK; s += 4) {
    real4 four = four_at(job->p, s);
    UNROLL
    for (int part = 1; part < parts; ++part) four += four_at(job->p, part * BLOCK + s);
    sums.at[s] = four.x;
    sums.at[s + 1] = four.y;
    sums.at[s + 2] = four.z;
    sums.at[s + 3] = four.w;
  }
  return sums;
}

FUNCTION bool any_restart(const PerStep* sums) {
  const real* at = sums->at;
  const real early = fmax(fmax(at[0], at[1]), fmax(at[2], at[3]));
  at += BLOCK - 4;
  return fmax(early, fmax(fmax(at[0], at[1]), fmax(at[2], at[3]))) > 0;
}

// The first step that a restart should have come before, or BLOCK.
FUNCTION int first_restart(const PerStep* sums) {
  int first = BLOCK;
  UNROLL
  for (int s = BLOCK - 1; s >= 0; --s) first = sums->at[s] > 0 ? s : first;
  return first;
}

FUNCTION void dense_block(const Job* job, LOCAL DenseScratch* scratch, Iterate* it, Bounds row,
                          const real4* tile, int steps) {
  const int i = THREAD;
  PerStep lambdas;
  it->active = false;
  KEEP_SMALL
  for (int s = 0; s < steps; ++s) {
    const real beta = job->momentum[it->k + s];
    if (i < 4 * TILE_WIDTH) scratch->v[i / TILE_WIDTH][i % TILE_WIDTH] = it->v;
    LOCAL_BARRIER();
    ((LOCAL real4*)scratch->tile_sums)[i] = tile_product(job, tile, scratch->v[i / QUARTER]);
    scratch->opposed[s][i] = it->opposition;
    lambdas.at[s] = it->lambda;
    LOCAL_BARRIER();
    const real4 sums = MAKE4(scratch->tile_sums[0][i], scratch->tile_sums[1][i],
                             scratch->tile_sums[2][i], scratch->tile_sums[3][i]);
    advance(it, row, sum_of_four(sums), beta);
  }
  job->p[i] = part_of_sum(scratch, THREADS, 4);
  LOCAL_BARRIER();
  const PerStep sums = sums_of_steps(job, 4);
  count_steps(it, steps);
  if (!any_restart(&sums)) return;
  const int first = first_restart(&sums);
  if (first < steps) go_back(it, &lambdas, first, steps);
}

// Closes the open restart, and hands the iterate back.
FUNCTION void settle(Job* job, LOCAL DenseScratch* scratch, Iterate it) {
  scratch->opposed[0][THREAD] = it.opposition;
  LOCAL_BARRIER();
  if (sum_of_fours(scratch->opposed[0], THREADS / 4, 4) > 0) restart(&it);
  hand_back(job, THREAD, it);
}

// Takes the job's iterate to iteration `end`. A barrier must come before and after.
FUNCTION void dense_run(Job* job, LOCAL DenseScratch* scratch, int end) {
  const Bounds row = bounds_at(job, THREAD);
  real4 tile[TILE_IN_REGISTERS ? TILE_WIDTH : 1];
  load_tile(job, tile);
  Iterate it = load_iterate(job, THREAD);
  while (it.done < end) dense_block(job, scratch, &it, row, tile, min(BLOCK, end - it.done));
  settle(job, scratch, it);
}
