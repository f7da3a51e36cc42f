// The product with all of M = GG' with one barrier an iteration, where M fits in registers.
//
// Thread i holds λᵢ and vᵢ. The four threads of a warp that are a multiple of 8 apart share their
// rows of M: each holds all four rows, over its own TILE_WIDTH columns. So a thread reads only a
// quarter of v, and neighbouring threads read the same quarter, which halves the cost of a wide
// load. Shuffles then bring each row's sums to its owner, while the owner works out its own.
//
// Assumes THREADS = padded_m ≤ 128, and m ≤ 4·TILE_WIDTH ≤ THREADS.

// An odd number of fours, so that the quarters lie in different banks.
#define PITCH ((TILE_WIDTH + 3) / 4 * 4 | 4)
#define PLACES (4 * PITCH + THREADS - 4 * TILE_WIDTH)

struct alignas(32) DenseScratch {
  real v[2][PLACES];    // in turn, so that one can be written while the other is still read
  real opposition[32];  // a sum for each four threads
};

struct Lane {
  real tile[4][TILE_WIDTH];  // [k] is of the row of thread i ^ 8k
  real v[TILE_WIDTH];        // for those columns
  Row row;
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
  lane->row = load_row(job, THREAD);
  lane->place = THREAD + min(THREAD / TILE_WIDTH, 4) * (PITCH - TILE_WIDTH);
}

FUNCTION void exchange(Lane* lane, real* shared_v, real v) {
  shared_v[lane->place] = v;
  LOCAL_BARRIER();
  load_entries<TILE_WIDTH>(shared_v + lane->quarter * PITCH, lane->v);
}

// It ends with the exchange, so that a loop's own instructions run while the loads are under way.
FUNCTION void steady_step(Lane* lane, Iterate* it, real beta, real* shared_v) {
  real sums[7];
  UNROLL
  for (int k = 1; k < 4; ++k) {
    multiply<TILE_WIDTH, 1>(lane->tile[k], lane->v, sums + k - 1);
    sums[k - 1] = __shfl_xor_sync(~0u, sums[k - 1], 8 * k);
  }
  multiply<TILE_WIDTH, 4>(lane->tile[0], lane->v, sums + 3);
  advance(it, next_multiplier(lane->row, it->v, total<7>(sums)), beta);
  exchange(lane, shared_v, it->v);
}

// The restart product is summed in stages beside the last iterations, where it fills idle cycles,
// so it is three iterations old. Returns whether the block ended in a restart.
FUNCTION bool steady_block(Lane* lane, DenseScratch* scratch, Iterate* it, real8 momentum) {
  const real beta[BLOCK] = EIGHT_OF(momentum);
  bool restart = false;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    if (s == BLOCK - 3) {
      const real sum = total_across<4>(it->opposition, 1);
      if (THREAD % 4 == 0) scratch->opposition[THREAD / 4] = sum;
    }
    if (s == BLOCK - 2) {
      restart = total_across<4>(sum_of(scratch->opposition + 8 * lane->quarter, 8), 8) > 0;
    }
    steady_step(lane, it, s == BLOCK - 1 && restart ? ZERO : beta[s], scratch->v[(s + 1) & 1]);
  }
  return restart;
}

// Takes the job's iterate to iteration `end`. A barrier must come before and after.
FUNCTION void dense_run(Job* job, DenseScratch* scratch, int end) {
  Lane lane;
  load_lane(job, &lane);
  Iterate it = load_iterate(job, THREAD);
  const real8 first = momentum_block(job, 0);
  real8 momentum = momentum_block(job, job->k);
  if (THREAD < 32) scratch->opposition[THREAD] = ZERO;  // a small group never writes them all
  exchange(&lane, scratch->v[0], it.v);
  KEEP_SMALL
  for (; end - job->done >= BLOCK; job->done += BLOCK) {
    const real8 later = momentum_block(job, next_block(job->k));  // arrives during the block
    const bool restart = steady_block(&lane, scratch, &it, momentum);
    job->k = restart ? 0 : next_block(job->k);
    momentum = restart ? first : later;
  }
  KEEP_SMALL
  for (int s = 0; job->done < end; ++s, ++job->done) {
    steady_step(&lane, &it, job->momentum[job->k + s], scratch->v[(s + 1) & 1]);
  }
  store_iterate(job, THREAD, it.lambda, it.v, it.step);
}
