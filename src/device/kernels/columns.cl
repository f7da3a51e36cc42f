// Blocks of iterations in any language, with one barrier a step. Thread i holds λᵢ and vᵢ, and in
// registers the columns of row i of M = GG' that belong to a working set of rows. Only those rows
// pass their v around, which is what limits an iteration. All others must stay at zero.
//
// Assumes THREADS = padded_m, and that WIDTH is a multiple of four from m to THREADS.

// The most columns that fit in registers. Further ones come from the cache.
#define HELD (!ON_GPU ? 0 : FLOAT64 ? 64 : 160)
#define HELD_OF(width) ((width) < HELD ? (width) : HELD)
// What may follow a block: a restart before step s counts as BLOCK − s, and this outranks them.
#define ESCAPE (BLOCK + 1)

typedef struct {
  real v[2][THREADS];  // in turn, so that one can be written while the other is still read
  Oppositions opposed;
  int rows[THREADS];  // the working set comes first; unused if that is all WIDTH rows, in order
  int event;          // the first in rank of the latest block that had one, plus 16 for each block
} __attribute__((aligned(32))) DenseScratch;

#define COLUMN(j) gram_entry(job, THREAD, width == WIDTH ? (j) : scratch->rows[j])

// Four sums, so that no multiply-add waits for the one before.
FUNCTION real product(const Job* job, LOCAL const DenseScratch* scratch, const real* entries,
                      LOCAL const real* v, int width) {
  real4 sum = ZERO;
  UNROLL
  for (int j = 0; j < HELD_OF(width); j += 4) {
    sum += MAKE4(entries[j], entries[j + 1], entries[j + 2], entries[j + 3]) * four_at(v, j);
  }
  UNROLL_BY_8
  for (int j = HELD; j < width; j += 4) {
    sum += MAKE4(COLUMN(j), COLUMN(j + 1), COLUMN(j + 2), COLUMN(j + 3)) * four_at(v, j);
  }
  return sum_of_four(sum);
}

// Takes `it` to iteration `end`. The thread's row has this `place` among scratch->rows. False: a
// row outside the first `width` has turned active, and the last block was thrown away. `it` then
// says which rows were active in that. A barrier must come before.
FUNCTION bool run_blocks(const Job* job, LOCAL DenseScratch* scratch, Iterate* it, int width,
                         int place, int end) {
  const Bounds row = bounds_at(job, THREAD);
  real entries[HELD + 1];
  UNROLL
  for (int j = 0; j < HELD_OF(width); ++j) entries[j] = COLUMN(j);
  if (THREAD == 0) scratch->event = 0;
  PerStep beta = momentum_from(job, it->k), lambdas;
  int event = 0;
  KEEP_SMALL
  for (int mark = 0; it->done < end && event != ESCAPE; mark += 16) {
    const int steps = min(BLOCK, end - it->done);
    Iterate before = *it;
    count_steps(it, steps);
    const PerStep later = momentum_from(job, it->k);  // arrives during the block
    it->active = false;
    UNROLL
    for (int s = 0; s < BLOCK; ++s) {
      if (place < width) scratch->v[s & 1][place] = it->v;
      scratch->opposed[s][place] = it->opposition;
      lambdas.at[s] = it->lambda;
      LOCAL_BARRIER();
      const real Mv = product(job, scratch, entries, scratch->v[s & 1], width);
      if (s < steps) advance(it, row, Mv, beta.at[s]);
    }
    if (THREAD < BLOCK && sum_of_fours(scratch->opposed[THREAD], width / 4, 4) > 0) {
      atomic_max(&scratch->event, mark + BLOCK - THREAD);
    }
    if (place >= width && it->active) atomic_max(&scratch->event, mark + ESCAPE);
    LOCAL_BARRIER();
    event = scratch->event - mark;
    beta = later;
    if (event <= 0) continue;
    before.active = it->active;
    go_back(it, &lambdas, BLOCK - event, steps);
    if (event == ESCAPE) *it = before;
    beta = momentum_from(job, it->k);
  }
  return event != ESCAPE;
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
  Iterate it = load_iterate(job, THREAD);
  run_blocks(job, scratch, &it, WIDTH, THREAD, end);
  settle(job, scratch, it);
}
