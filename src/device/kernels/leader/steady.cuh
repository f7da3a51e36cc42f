// The product with all of M = GG' with one barrier an iteration, where M fits in registers.
//
// Thread i holds λᵢ and vᵢ. The four threads of a warp that are a multiple of 8 apart share their
// rows of M: each holds all four rows, over its own TILE_WIDTH columns. So a thread reads only a
// quarter of v, and neighbouring threads read the same quarter, which halves the cost of a wide
// load. Shuffles then bring each row's sums to its owner, while the owner works out its own.
//
// Assumes THREADS = padded_m ≤ 160, and m ≤ WIDTH ≤ THREADS.

#define TILE_WIDTH (WIDTH / 4)

// An odd number of fours, so that the quarters lie in different banks.
#define PITCH ((TILE_WIDTH + 3) / 4 * 4 | 4)
#define PLACES (4 * PITCH + THREADS - 4 * TILE_WIDTH)

struct alignas(32) DenseScratch {
  real v[2][PLACES];  // in turn, so that one can be written while the other is still read
  alignas(32) Oppositions opposed;
  alignas(32) real sums[32][8];  // each warp's, for each step
  real open[8];                  // and for the step after them
};

struct Lane {
  real tile[4][TILE_WIDTH];  // [k] is of the row of thread i ^ 8k
  real v[TILE_WIDTH];        // for those columns
  Bounds row;
  int place;    // of this thread's entry in the shared v; those past the last column go at its end
  int quarter;
};

FUNCTION void load_lane(const Job* job, Lane* lane) {
  lane->quarter = THREAD % 32 / 8;
  UNROLL
  for (int j = 0; j < TILE_WIDTH; ++j) {
    UNROLL
    for (int k = 0; k < 4; ++k) {
      lane->tile[k][j] = gram_entry(job, THREAD ^ (8 * k), lane->quarter * TILE_WIDTH + j);
    }
  }
  lane->row = bounds_at(job, THREAD);
  lane->place = THREAD + min(THREAD / TILE_WIDTH, 4) * (PITCH - TILE_WIDTH);
}

FUNCTION real steady_product(const Lane& lane) {
  real sums[7];
  UNROLL
  for (int k = 1; k < 4; ++k) {
    multiply<TILE_WIDTH, 1>(lane.tile[k], lane.v, sums + k - 1);
    sums[k - 1] = __shfl_xor_sync(~0u, sums[k - 1], 8 * k);
  }
  multiply<TILE_WIDTH, 4>(lane.tile[0], lane.v, sums + 3);
  return pairwise_sum<7>(sums);
}

// Returns a bit for each step that a restart should have come before. A step ends with the
// exchange, so that what follows runs while the loads are under way.
FUNCTION unsigned steady_block(Lane* lane, DenseScratch* scratch, Iterate* it, PerStep beta,
                               PerStep* lambdas) {
  real sums[THREADS / 32];
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    lambdas->at[s] = it->lambda;
    scratch->opposed[s][THREAD] = it->opposition;
    if (s == BLOCK - 1) sums[0] = sums_of_warp(scratch->opposed);
    advance(it, lane->row, steady_product(*lane), beta.at[s]);
    if (s == BLOCK - 1) scratch->sums[THREAD % 32][THREAD / 32] = sums[0];
    scratch->v[(s + 1) & 1][lane->place] = it->v;
    LOCAL_BARRIER();
    if (s == BLOCK - 1) load_entries<THREADS / 32>(scratch->sums[THREAD % BLOCK], sums);
    load_entries<TILE_WIDTH>(scratch->v[(s + 1) & 1] + lane->quarter * PITCH, lane->v);
  }
  return __ballot_sync(~0u, pairwise_sum<THREADS / 32>(sums) > 0);
}

// Whole blocks, at least one, up to iteration `end` or the first restart.
FUNCTION void steady_run(const Job* job, Lane* lane, DenseScratch* scratch, Iterate* it, int end) {
  PerStep beta = momentum_from(job, it->k), lambdas;
  unsigned restarts;
  KEEP_SMALL
  do {
    count_steps(it, BLOCK);
    const PerStep later = momentum_from(job, it->k);  // arrives during the block
    restarts = steady_block(lane, scratch, it, beta, &lambdas);
    beta = later;
  } while ((restarts == 0) & (end - it->done >= BLOCK));
  if (restarts != 0) go_back(it, &lambdas, lowest_bit(restarts));
}

// Takes the job's iterate to iteration `end`. A barrier must come before and after.
FUNCTION void dense_run(Job* job, DenseScratch* scratch, int end) {
  Lane lane;
  load_lane(job, &lane);
  Iterate it = load_iterate(job, THREAD);
  KEEP_SMALL
  while (it.done < end) {
    scratch->v[0][lane.place] = it.v;
    LOCAL_BARRIER();
    load_entries<TILE_WIDTH>(scratch->v[0] + lane.quarter * PITCH, lane.v);
    if (end - it.done >= BLOCK) {
      steady_run(job, &lane, scratch, &it, end);
    } else {
      advance(&it, lane.row, steady_product(lane), job->momentum[it.k]);
      count_steps(&it, 1);
    }
    const real sum = over_warp(it.opposition);
    if (THREAD % 32 == 0) scratch->open[THREAD / 32] = sum;
    LOCAL_BARRIER();  // also frees v
    if (pairwise_sum<THREADS / 32>(scratch->open) > 0) restart(&it);
    it.opposition = ZERO;
  }
  hand_back(job, THREAD, it);
}
