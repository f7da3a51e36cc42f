// The portable iteration with the least latency. Thread i holds λᵢ and vᵢ, and its share of M = GG', in
// registers. What limits an iteration is passing v around through local memory.
//
// A block of iterations is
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
  int row_in_slot[SLOTS];
  int escaped;  // a row outside the working set has turned active
} __attribute__((aligned(32))) Scratch;

typedef struct {
  int width;  // slots in use, rounded up; 0 while blocks are dense
  int slot;   // this thread's, or −1
  int place;  // of its row, with those of the working set first
} WorkingSet;

// Four sums, so that no multiply-add waits for the one before.
FUNCTION real product(const real* entries, LOCAL const real* vector, int count) {
  real4 sum = ZERO;
  UNROLL
  for (int j = 0; j < count; j += 4) {
    sum += MAKE4(entries[j], entries[j + 1], entries[j + 2], entries[j + 3]) * four_at(vector, j);
  }
  return sum_of_four(sum);
}

// The last barrier publishes the sums of the steps, and whether a row has escaped.
FUNCTION void packed_block(const Job* job, LOCAL Scratch* scratch, Iterate* it, Bounds row,
                           const real* entries, WorkingSet set, int width, PerStep beta,
                           PerStep* lambdas) {
  it->active = false;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    LOCAL real* v = scratch->packed_v[s & 1];
    if (set.slot >= 0) v[set.slot] = it->v;
    scratch->dense.opposed[s][set.place] = it->opposition;
    lambdas->at[s] = it->lambda;
    LOCAL_BARRIER();
    advance(it, row, product(entries, v, width), beta.at[s]);
  }
  job->p[THREAD] = part_of_sum(&scratch->dense, width, 1);
  if (set.slot < 0 && it->active) scratch->escaped = 1;
  LOCAL_BARRIER();
}

// Gives the active rows a slot each, in order, and loads their columns into `entries`.
FUNCTION WorkingSet choose_working_set(const Job* job, LOCAL Scratch* scratch, bool active,
                                       real* entries) {
  const int i = THREAD;
  const Tally tally = vote(job, active);  // also waits for the last block's readers
  const bool fits = tally.all <= SLOTS;
  if (i == 0) scratch->escaped = 0;
  if (i < SLOTS) {
    scratch->packed_v[0][i] = scratch->packed_v[1][i] = ZERO;
    if (i >= tally.all) scratch->row_in_slot[i] = 0;  // any row: its column is multiplied by zero
  }
  if (fits && active) scratch->row_in_slot[tally.before] = i;
  LOCAL_BARRIER();
  if (fits) {
    UNROLL
    for (int j = 0; j < SLOTS; ++j) entries[j] = gram_entry(job, THREAD, scratch->row_in_slot[j]);
  }
  const int width = (max(tally.all, 1) + WIDTH_STEP - 1) / WIDTH_STEP * WIDTH_STEP;
  const WorkingSet set = {fits ? width : 0, active ? tally.before : -1,
                          active ? tally.before : tally.all + i - tally.before};
  return set;
}

// Whole blocks, at least one, up to iteration `end` or the first restart. False: a row has escaped,
// and the last block was thrown away.
FUNCTION bool packed_run(const Job* job, LOCAL Scratch* scratch, Iterate* it, Bounds row,
                         const real* entries, WorkingSet set, int width, int end) {
  PerStep beta = momentum_from(job, it->k), lambdas, sums;
  Iterate before;
  int escaped;
  KEEP_SMALL
  do {
    before = *it;
    count_steps(it, BLOCK);
    const PerStep later = momentum_from(job, it->k);  // arrives during the block
    packed_block(job, scratch, it, row, entries, set, width, beta, &lambdas);
    beta = later;
    escaped = scratch->escaped;
    sums = sums_of_steps(job, 1);
    // PoCL is better off with one loop less.
  } while (ON_GPU && ((escaped == 0) & !any_restart(&sums) & (end - it->done >= BLOCK)));
  if (any_restart(&sums)) go_back(it, &lambdas, first_restart(&sums), BLOCK);
  if (escaped) *it = before;
  return !escaped;
}

// Each width is a constant in its own copy of the loop, so that `entries` stays in registers.
FUNCTION bool packed_run_for(WorkingSet set, const Job* job, LOCAL Scratch* scratch, Iterate* it,
                             Bounds row, const real* entries, int end) {
#if ON_GPU
  if (set.width == 8) return packed_run(job, scratch, it, row, entries, set, 8, end);
  if (set.width == 16) return packed_run(job, scratch, it, row, entries, set, 16, end);
  if (set.width == 24) return packed_run(job, scratch, it, row, entries, set, 24, end);
#endif
  return packed_run(job, scratch, it, row, entries, set, SLOTS, end);
}

// A packed run has less to gain from a new choice.
FUNCTION int next_choice(const Job* job, WorkingSet set) {
  return after(job, max(16, (job->done - job->request.from.done) / (set.width > 0 ? 2 : 8)));
}

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, LOCAL real* spare) {
  const Bounds row = bounds_at(job, THREAD);
  real4 tile[TILE_IN_REGISTERS ? TILE_WIDTH : 1];
  real entries[SLOTS];
  load_tile(job, tile);
  Iterate it = load_iterate(job, THREAD);
  WorkingSet set = {0, -1, 0};
  int choice_at = after(job, 8);

  // A pass that makes no progress is followed by a dense one, which does.
  while (running(job)) {
    if (job->done >= choice_at) {
      set = choose_working_set(job, scratch, it.active || it.v != 0, entries);
      choice_at = next_choice(job, set);
    }
    const int halt = next_halt(job);
    if (set.width == 0 || halt - it.done < BLOCK) {
      dense_block(job, &scratch->dense, &it, row, tile, min(BLOCK, halt - it.done));
      if (set.width > 0) choice_at = it.done;  // other rows may have turned active
    } else if (!packed_run_for(set, job, scratch, &it, row, entries, min(halt, choice_at))) {
      set.width = 0;
      job->done = it.done;
      choice_at = min(choice_at, next_choice(job, set));
      continue;
    }
    job->done = it.done;
    if (!ON_GPU || test_is_due(job)) {  // PoCL is better off without the condition
      store_iterate(job, THREAD, it.lambda, it.v, it.step);
      LOCAL_BARRIER();
      stop_if_close_enough(job);
    }
  }
  settle(job, &scratch->dense, it);
  LOCAL_BARRIER();
}
