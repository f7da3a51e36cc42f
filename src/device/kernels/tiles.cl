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
  real opposition[THREADS];
  real quarter_sums[4];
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

// Returns the restart product of the last iteration.
FUNCTION real dense_block(const Job* job, LOCAL DenseScratch* scratch, Iterate* it, Row row,
                          const real4* tile, int steps) {
  const int i = THREAD;
  it->active = false;
  KEEP_SMALL
  for (int s = 0; s < steps; ++s) {
    const real beta = job->momentum[job->k + s];
    if (i < 4 * TILE_WIDTH) scratch->v[i / TILE_WIDTH][i % TILE_WIDTH] = it->v;
    LOCAL_BARRIER();
    ((LOCAL real4*)scratch->tile_sums)[i] = tile_product(job, tile, scratch->v[i / QUARTER]);
    LOCAL_BARRIER();
    const real4 sums = MAKE4(scratch->tile_sums[0][i], scratch->tile_sums[1][i],
                             scratch->tile_sums[2][i], scratch->tile_sums[3][i]);
    advance(it, clip(row, it->v - sum_of_four(sums)), beta);
  }
  scratch->opposition[i] = it->opposition;
  LOCAL_BARRIER();
  const real quarter_sum = sum_of(scratch->opposition + i / QUARTER * QUARTER, QUARTER);
  if (i % QUARTER == 0) scratch->quarter_sums[i / QUARTER] = quarter_sum;
  LOCAL_BARRIER();
  return sum_of(scratch->quarter_sums, 4);
}

// Takes the job's iterate to iteration `end`. A barrier must come before and after.
FUNCTION void dense_run(Job* job, LOCAL DenseScratch* scratch, int end) {
  const Row row = load_row(job, THREAD);
  real4 tile[TILE_IN_REGISTERS ? TILE_WIDTH : 1];
  load_tile(job, tile);
  Iterate it = load_iterate(job, THREAD);
  while (job->done < end) {
    const int steps = min(BLOCK, end - job->done);
    accept_block(job, &it, steps, dense_block(job, scratch, &it, row, tile, steps) > 0);
  }
  store_iterate(job, THREAD, it.lambda, it.v, it.step);
}
