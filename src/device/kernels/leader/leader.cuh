// CUDA's iteration with the least latency. A barrier costs as much as the arithmetic, so while few
// rows are active one warp iterates alone.
//
// The 32 rows that are active, or nearest to their bounds, form the working set. Warp 0 leads: each
// of its threads holds one of them, and the set's columns of that row of M = GG'. The other warps
// watch: each thread holds one of the other rows and the same columns, and checks a block behind
// the leader that its λ would have stayed zero. If not, the leader's last two blocks are thrown
// away, and dense_run takes over for a while. Both give the same iterates, up to the order of a sum.
//
// The dense runs grow while leading fails, so the worst case is little above dense.
//
// Assumes THREADS = padded_m ≤ 256, LOCAL_VECTORS and job->gram.

#define SLOTS 32
#define LONGEST_DENSE_RUN 256

struct alignas(32) Scratch {
  DenseScratch dense;
  alignas(32) real trail[3][BLOCK][SLOTS];  // the v of each iteration of the last blocks, in turn
  alignas(16) unsigned keys[THREADS];
  alignas(16) int row_of[THREADS];  // the working set comes first
  int is_last[3];  // of those blocks
  int k, done;
};

// Lower for a row that needs a slot more, and never the same for two rows. Bits of floats that are
// not negative have the order of their values.
FUNCTION unsigned urgency(real slack, int i) {
  return (slack > 0 ? __float_as_uint((float)slack) & ~255u : 0) + i;
}

// Sorts the rows into row_of. False if too many need a slot. A barrier must come before.
FUNCTION bool choose_rows(const Job* job, Scratch* scratch) {
  const int i = THREAD;
  const bool active = job->lambda[i] != 0 || job->v[i] != 0;
  const int active_rows = __syncthreads_count(active);
  if (active_rows > SLOTS) return false;
  if (active_rows > 0) gradient_step(job, job->v);
  const real p = active_rows > 0 ? job->p[i] : ZERO;
  const real slack = i < job->m ? fmin(job->hi[i] - p, p - job->lo[i]) : (real)INFINITY;
  const bool needed = active || slack < 0;
  const unsigned key = needed ? i : THREADS + urgency(slack, i);
  scratch->keys[i] = key;
  if (__syncthreads_count(needed) > SLOTS) return false;
  int rank = 0;
  UNROLL_BY_8
  for (int j = 0; j < THREADS / 4; ++j) {
    const uint4 four = ((const uint4*)scratch->keys)[j];
    rank += (four.x < key) + (four.y < key) + (four.z < key) + (four.w < key);
  }
  scratch->row_of[rank] = i;
  LOCAL_BARRIER();
  return true;
}

struct Member {
  int i;
  Bounds row;
  real entries[SLOTS];
};

FUNCTION void load_member(const Job* job, const Scratch* scratch, Member* member) {
  member->i = scratch->row_of[THREAD];
  member->row = bounds_at(job, member->i);
  UNROLL
  for (int j = 0; j < SLOTS; ++j) member->entries[j] = gram_entry(job, member->i, scratch->row_of[j]);
}

FUNCTION real packed_product(const Member& member, const real* v) {
  real sums[4];
  multiply<SLOTS, 4>(member.entries, v, sums);
  return pairwise_sum<4>(sums);
}

// Whether the row's multiplier stays zero through a block.
FUNCTION bool stays_out(const Member& member, const real (*trail)[SLOTS]) {
  bool inside = true;
  KEEP_SMALL
  for (int s = 0; s < BLOCK; ++s) {
    real v[SLOTS];
    load_entries<SLOTS>(trail[s], v);
    const real p = -packed_product(member, v);
    inside &= !(p > member.row.hi || p < member.row.lo);
  }
  return inside;
}

// The watchers' side of `lead`.
FUNCTION void watch(const Member& member, const Scratch* scratch) {
  all_agree(true);
  KEEP_SMALL
  for (int turn = 0;; turn = (turn + 1) % 3) {
    const bool is_last = scratch->is_last[turn];
    if (!all_agree(stays_out(member, scratch->trail[turn])) || is_last) return;
  }
}

FUNCTION void publish(real* shared_v, real own, real* v) {
  shared_v[THREAD] = own;
  __syncwarp();
  load_entries<SLOTS>(shared_v, v);
}

// Returns a bit for each step that a restart should have come before. The last step publishes to
// `next_trail`.
FUNCTION unsigned lead_block(const Member& member, Scratch* scratch, Iterate* it, real* v,
                             PerStep beta, PerStep* lambdas, real (*trail)[SLOTS],
                             real (*next_trail)[SLOTS]) {
  unsigned restarts;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    lambdas->at[s] = it->lambda;
    scratch->dense.opposed[s][THREAD] = it->opposition;
    const real sums = s == BLOCK - 1 ? sums_of_warp(scratch->dense.opposed) : ZERO;
    advance(it, member.row, packed_product(member, v), beta.at[s]);
    publish(s < BLOCK - 1 ? trail[s + 1] : next_trail[0], it->v, v);
    if (s == BLOCK - 1) restarts = __ballot_sync(~0u, sums > 0);
  }
  return restarts;
}

// The barrier after a block passes its trail to the watchers, and brings their verdict on the one
// before. Hands back the iterate after the last block that holds.
FUNCTION void lead(Job* job, const Member& member, Scratch* scratch, int end) {
  Iterate now = load_iterate(job, member.i);
  Iterate checked = now, unchecked = now;
  bool holds = true, is_last = false;
  KEEP_SMALL
  for (int turn = 0; holds && !is_last;) {
    PerStep beta = momentum_from(job, now.k), lambdas;
    real v[SLOTS];
    publish(scratch->trail[turn][0], now.v, v);
    unsigned restarts;
    KEEP_SMALL
    do {
      checked = unchecked;
      unchecked = now;
      count_steps(&now, BLOCK);
      const PerStep later = momentum_from(job, now.k);  // arrives during the block
      is_last = now.done >= end;
      if (THREAD == 0) scratch->is_last[turn] = is_last;
      const int next_turn = turn == 2 ? 0 : turn + 1;
      restarts = lead_block(member, scratch, &now, v, beta, &lambdas, scratch->trail[turn],
                            scratch->trail[next_turn]);
      turn = next_turn;
      beta = later;
      holds = all_agree(true);
    } while (holds & !is_last & (restarts == 0));
    const int wanted = end - unchecked.done;
    if (wanted < BLOCK && wanted <= lowest_bit(restarts)) {  // the block went past the end
      const real(*trail)[SLOTS] = scratch->trail[turn == 0 ? 2 : turn - 1];
      now = unchecked;
      stop_short(&now, &lambdas, wanted, trail[wanted - 1][THREAD], trail[wanted][THREAD]);
    } else if (restarts != 0) {
      go_back(&now, &lambdas, lowest_bit(restarts));
    }
  }
  Iterate kept = !holds ? checked : !all_agree(true) ? unchecked : now;
  if (over_warp(kept.opposition) > 0) restart(&kept);
  hand_back(job, member.i, kept);
  if (THREAD == 0) scratch->k = job->k;
  if (THREAD == 0) scratch->done = job->done;
}

// Up to iteration `end`, or until a watched row turns active. Ends with a barrier.
FUNCTION void packed_run(Job* job, Scratch* scratch, int end) {
  Member member;
  load_member(job, scratch, &member);
  // Through a shuffle, the compiler knows that a warp does not split here.
  if (__shfl_sync(~0u, THREAD, 0) == 0) {
    lead(job, member, scratch, end);
  } else {
    watch(member, scratch);
    job->step[member.i] = ZERO;
  }
  LOCAL_BARRIER();
  job->done = scratch->done;
  job->k = scratch->k;
}

FUNCTION void iterate(Job* job, Scratch* scratch, real* spare) {
  int dense_until = job->done;
  int dense_length = BLOCK;
  while (running(job)) {
    const int start = job->done;
    const int end = next_halt(job);
    if (start < dense_until) {
      dense_run(job, &scratch->dense, min(end, dense_until));
      LOCAL_BARRIER();
    } else {
      if (end - start >= BLOCK && choose_rows(job, scratch)) packed_run(job, scratch, end);
      if (job->done == end || job->done - start >= 32) dense_length = BLOCK;
      if (job->done < end) {
        dense_until = after(job, dense_length);
        dense_length = min(2 * dense_length, LONGEST_DENSE_RUN);
      }
    }
    if (job->done > start) stop_if_close_enough(job);
  }
}
