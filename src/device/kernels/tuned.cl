// The portable iteration with the least latency. Thread i holds λᵢ and vᵢ, and its share of M = GG', in
// registers. What limits an iteration is passing v around through local memory.
//
// The restart is tested at the end of each block of iterations. A block is
//
//   packed  if few rows were lately active. Those form a working set, and only they publish their
//           v. Thread i holds their columns of row i of M. One barrier an iteration. If another row
//           turns active, the block is thrown away and done again dense.
//   dense   otherwise: see tiles.cl.
//
// Both compute the same iterates, up to the order of a sum. The working set is chosen at growing
// intervals, and each choice wastes at most one block, so the worst case is little above dense.
//
// Assumes THREADS = padded_m, LOCAL_VECTORS and job->gram.

#define SLOTS 32  // the largest working set

// A packed block is compiled for each multiple of this many slots.
#if ON_GPU
#define WIDTH_STEP 8
#else
#define WIDTH_STEP SLOTS
#endif

typedef struct {
  DenseScratch dense;
  real packed_v[2][SLOTS];  // in turn, so that one can be written while the other is still read
  real packed_opposition[SLOTS];
  int row_in_slot[SLOTS];
  int escaped;  // a row outside the working set has turned active
} __attribute__((aligned(32))) Scratch;

typedef struct {
  int width;  // slots in use, rounded up; 0 while blocks are dense
  int slot;   // this thread's, or −1
} WorkingSet;

// Returns the restart product of the last iteration.
FUNCTION real packed_block(LOCAL Scratch* scratch, Iterate* it, Row row, const real* entries,
                           int slot, int width, real8 momentum) {
  const real beta[BLOCK] = EIGHT_OF(momentum);
  it->active = false;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    LOCAL real* v = scratch->packed_v[s & 1];
    if (slot >= 0) v[slot] = it->v;
    LOCAL_BARRIER();
    advance(it, clip(row, it->v - product(entries, v, width)), beta[s]);
  }
  if (slot >= 0) scratch->packed_opposition[slot] = it->opposition;
  if (slot < 0 && it->active) atomic_or(&scratch->escaped, 1);
  LOCAL_BARRIER();
  return sum_of(scratch->packed_opposition, width);
}

// Gives the active rows a slot each, in order, and loads their columns into `entries`.
FUNCTION WorkingSet choose_working_set(const Job* job, LOCAL Scratch* scratch, bool active,
                                       real* entries) {
  const int i = THREAD;
  const Tally tally = vote(job, active);  // also waits for the last block's readers
  const bool fits = tally.all <= SLOTS;
  if (i == 0) scratch->escaped = 0;
  if (i < SLOTS) {
    scratch->packed_v[0][i] = scratch->packed_v[1][i] = scratch->packed_opposition[i] = ZERO;
    if (i >= tally.all) scratch->row_in_slot[i] = 0;  // any row: its column is multiplied by zero
  }
  if (fits && active) scratch->row_in_slot[tally.before] = i;
  LOCAL_BARRIER();
  if (fits) {
    UNROLL
    for (int j = 0; j < SLOTS; ++j) entries[j] = gram_entry(job, THREAD, scratch->row_in_slot[j]);
  }
  const int width = (max(tally.all, 1) + WIDTH_STEP - 1) / WIDTH_STEP * WIDTH_STEP;
  const WorkingSet set = {fits ? width : 0, active ? tally.before : -1};
  return set;
}

// Runs whole blocks, at least one, up to iteration `end`. False: the last was thrown away.
FUNCTION bool packed_run(Job* job, LOCAL Scratch* scratch, Iterate* it, Row row,
                         const real* entries, int slot, int width, int end) {
  real8 momentum = momentum_block(job, job->k);
  KEEP_SMALL
  do {
    const real8 later = momentum_block(job, next_block(job->k));  // arrives during the block
    Iterate trial = *it;
    const bool restart = packed_block(scratch, &trial, row, entries, slot, width, momentum) > 0;
    if (scratch->escaped) return false;
    *it = trial;
    accept_block(job, it, BLOCK, restart);
    momentum = restart ? momentum_block(job, 0) : later;
  } while (ON_GPU && end - job->done >= BLOCK);  // PoCL is better off with one loop less
  return true;
}

// Each width is a constant in its own copy of the loop, so that `entries` stays in registers.
FUNCTION bool packed_run_for(WorkingSet set, Job* job, LOCAL Scratch* scratch, Iterate* it, Row row,
                             const real* entries, int end) {
#if ON_GPU
  if (set.width == 8) return packed_run(job, scratch, it, row, entries, set.slot, 8, end);
  if (set.width == 16) return packed_run(job, scratch, it, row, entries, set.slot, 16, end);
  if (set.width == 24) return packed_run(job, scratch, it, row, entries, set.slot, 24, end);
#endif
  return packed_run(job, scratch, it, row, entries, set.slot, SLOTS, end);
}

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, LOCAL real* spare) {
  const Row row = load_row(job, THREAD);
  real4 tile[TILE_IN_REGISTERS ? TILE_WIDTH : 1];
  real entries[SLOTS];
  load_tile(job, tile);
  Iterate it = load_iterate(job, THREAD);
  WorkingSet set = {0, -1};
  int next_choice = after(job, BLOCK);

  // A pass that makes no progress is followed by a dense one, which does.
  while (running(job)) {
    if (job->done >= next_choice) {
      set = choose_working_set(job, scratch, it.active, entries);
      next_choice = after(job, BLOCK * max(2, (job->done - job->request.done) / 64));
    }
    const int end = job->request.stop_early ? min(next_choice, next_test(job)) : next_choice;
    const int steps = min(BLOCK, end - job->done);
    if (set.width == 0 || steps < BLOCK) {
      const bool restart = dense_block(job, &scratch->dense, &it, row, tile, steps) > 0;
      accept_block(job, &it, steps, restart);
    } else if (!packed_run_for(set, job, scratch, &it, row, entries, end)) {
      set.width = 0;
      continue;
    }
    if (!ON_GPU || test_is_due(job)) {  // PoCL is better off without the condition
      store_iterate(job, THREAD, it.lambda, it.v, it.step);
      LOCAL_BARRIER();
      stop_if_close_enough(job);
    }
  }
  store_iterate(job, THREAD, it.lambda, it.v, it.step);
  LOCAL_BARRIER();
}
