// Blocks of iterations in any language, with one barrier a step. Thread i holds λᵢ and vᵢ, and in
// registers the columns of row i of M = GG' that belong to a working set of rows. Only those rows
// pass their v around, which is what limits an iteration. All others must stay at zero.
//
// Assumes THREADS = padded_m, and that WIDTH is a multiple of four from m to THREADS.

// The most columns that fit in registers. Further ones come from the cache.
#define HELD (!ON_GPU ? 0 : FLOAT64 ? 64 : 160)
#define HELD_OF(width) ((width) < HELD ? (width) : HELD)

// What may happen in a block, besides a restart that should have come before its step 0, 1, …
enum { ESCAPE = BLOCK, ANYTHING, EVENTS };

typedef struct {
  real v[2][THREADS];  // in turn, so that one can be written while the other is still read
  Oppositions opposed;
  int rows[THREADS];  // the working set comes first; unused if that is all WIDTH rows, in order
  int latest[EVENTS];  // the last block in which each happened, counted from 1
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

// What each step of a block began with.
typedef struct {
  PerStep lambda, v;
} Trail;

// The thread's row has this `place` among scratch->rows. The last barrier publishes the events.
FUNCTION void run_block(const Job* job, LOCAL DenseScratch* scratch, Iterate* it, Bounds row,
                        const real* entries, int width, int place, PerStep beta, Trail* trail,
                        int block) {
  it->active = false;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    if (place < width) scratch->v[s & 1][place] = it->v;
    scratch->opposed[s][place] = it->opposition;
    trail->lambda.at[s] = it->lambda;
    trail->v.at[s] = it->v;
    LOCAL_BARRIER();
    advance(it, row, product(job, scratch, entries, scratch->v[s & 1], width), beta.at[s]);
  }
  // A short sum costs all threads less than the branch would.
  const int step = THREAD % BLOCK;
  if ((width <= 16 || THREAD < BLOCK) && sum_of_fours(scratch->opposed[step], width / 4, 4) > 0) {
    scratch->latest[step] = scratch->latest[ANYTHING] = block;
  }
  if (place >= width && it->active) scratch->latest[ESCAPE] = scratch->latest[ANYTHING] = block;
  LOCAL_BARRIER();
}

// Takes `it` to iteration `enough` or a little further, but not past `end`. False: a row outside the
// first `width` has turned active, and the last block was thrown away. `it` then says which rows
// were active in that. A barrier must come before.
FUNCTION bool run_blocks(const Job* job, LOCAL DenseScratch* scratch, Iterate* it, int width,
                         int place, int enough, int end) {
  const Bounds row = bounds_at(job, THREAD);
  real entries[HELD + 1];
  UNROLL
  for (int j = 0; j < HELD_OF(width); ++j) entries[j] = COLUMN(j);
  if (THREAD < EVENTS) scratch->latest[THREAD] = 0;
  bool escaped = false;
  KEEP_SMALL
  for (int block = 0; it->done < enough && !escaped;) {
    PerStep beta = momentum_from(job, it->k);
    Trail trail;
    Iterate before;
    KEEP_SMALL
    do {
      before = *it;
      count_steps(it, BLOCK);
      const PerStep later = momentum_from(job, it->k);  // arrives during the block
      run_block(job, scratch, it, row, entries, width, place, beta, &trail, ++block);
      beta = later;
      // PoCL is better off with one loop less.
    } while (ON_GPU && ((scratch->latest[ANYTHING] != block) & (it->done < enough)));

    int restart_at = BLOCK;
    UNROLL
    for (int s = BLOCK - 1; s >= 0; --s) restart_at = scratch->latest[s] == block ? s : restart_at;
    const int wanted = end - before.done;
    before.active = it->active;
    escaped = scratch->latest[ESCAPE] == block;
    if (escaped) {
      *it = before;
    } else if (wanted < BLOCK && wanted <= restart_at) {  // the block went past the end
      *it = before;
      const real last_v = entry_at(&trail.v, wanted - 1);
      stop_short(it, &trail.lambda, wanted, last_v, entry_at(&trail.v, wanted));
    } else if (restart_at < BLOCK) {
      go_back(it, &trail.lambda, restart_at);
    }
  }
  return !escaped;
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
  run_blocks(job, scratch, &it, WIDTH, THREAD, end, end);
  settle(job, scratch, it);
}
