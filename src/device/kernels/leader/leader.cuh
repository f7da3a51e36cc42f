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
#define LONGEST_DENSE_RUN (32 * BLOCK)

struct alignas(32) Scratch {
  DenseScratch dense;
  alignas(32) real trail[3][BLOCK][SLOTS];  // the v of each iteration of the last blocks, in turn
  alignas(16) unsigned keys[THREADS];
  alignas(16) int row_of[THREADS];  // the working set comes first
  int k;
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
  Row row;
  real entries[SLOTS];
};

FUNCTION void load_member(const Job* job, const Scratch* scratch, Member* member) {
  member->i = scratch->row_of[THREAD];
  member->row = load_row(job, member->i);
  UNROLL
  for (int j = 0; j < SLOTS; ++j) member->entries[j] = gram_entry(job, member->i, scratch->row_of[j]);
}

FUNCTION real packed_product(const Member& member, const real* v) {
  real sums[4];
  multiply<SLOTS, 4>(member.entries, v, sums);
  return total<4>(sums);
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

// The watchers' side of `lead`: returns how many of the blocks hold.
FUNCTION int watch(const Member& member, const Scratch* scratch, int blocks) {
  all_agree(true);
  KEEP_SMALL
  for (int block = 0, turn = 0; block < blocks; ++block, turn = (turn + 1) % 3) {
    if (!all_agree(stays_out(member, scratch->trail[turn]))) return block;
  }
  return blocks;
}

FUNCTION void publish(real* shared_v, real own, real* v) {
  shared_v[THREAD] = own;
  __syncwarp();
  load_entries<SLOTS>(shared_v, v);
}

struct Progress {
  Iterate it;
  int k;
};

// The restart product is summed as in steady_block. The last iteration publishes to `next_trail`.
FUNCTION bool lead_block(const Member& member, Iterate* it, real* v, real8 momentum,
                         real (*trail)[SLOTS], real (*next_trail)[SLOTS]) {
  const real beta[BLOCK] = EIGHT_OF(momentum);
  real opposition = ZERO;
  UNROLL
  for (int s = 0; s < BLOCK; ++s) {
    if (s == BLOCK - 3) opposition = total_across<4>(it->opposition, 1);
    if (s == BLOCK - 2) opposition = total_across<8>(opposition, 4);
    advance(it, next_multiplier(member.row, it->v, packed_product(member, v)),
            s == BLOCK - 1 && opposition > 0 ? ZERO : beta[s]);
    publish(s < BLOCK - 1 ? trail[s + 1] : next_trail[0], it->v, v);
  }
  return opposition > 0;
}

// The barrier after a block passes its trail to the watchers, and brings their verdict on the one
// before. Stores the iterate after the last block that holds, and returns how many do.
FUNCTION int lead(const Job* job, const Member& member, Scratch* scratch, int blocks) {
  Progress now = {load_iterate(job, member.i), job->k};
  Progress checked = now, unchecked = now;
  const real8 first = momentum_block(job, 0);
  real8 momentum = momentum_block(job, now.k);
  real v[SLOTS];
  publish(scratch->trail[0][0], now.it.v, v);
  int led = 0;
  bool holds = true;
  KEEP_SMALL
  for (int turn = 0; holds && led < blocks; ++led) {
    checked = unchecked;
    unchecked = now;
    const int next_turn = turn == 2 ? 0 : turn + 1;
    const real8 later = momentum_block(job, next_block(now.k));  // arrives during the block
    const bool restart =
        lead_block(member, &now.it, v, momentum, scratch->trail[turn], scratch->trail[next_turn]);
    now.k = restart ? 0 : next_block(now.k);
    momentum = restart ? first : later;
    turn = next_turn;
    holds = all_agree(true);
  }
  const int lost = !holds ? 2 : !all_agree(true);
  const Progress kept = lost == 2 ? checked : lost == 1 ? unchecked : now;
  if (led > lost) store_iterate(job, member.i, kept.it.lambda, kept.it.v, kept.it.step);
  if (THREAD == 0) scratch->k = kept.k;
  return led - lost;
}

// Whole blocks, up to iteration `end` or until a watched row turns active. Ends with a barrier.
FUNCTION void packed_run(Job* job, Scratch* scratch, int end) {
  Member member;
  load_member(job, scratch, &member);
  const int blocks = (end - job->done) / BLOCK;
  // Through a shuffle, the compiler knows that a warp does not split here.
  const bool leads = __shfl_sync(~0u, THREAD, 0) == 0;
  const int held = leads ? lead(job, member, scratch, blocks) : watch(member, scratch, blocks);
  if (!leads && held > 0) job->step[member.i] = ZERO;
  LOCAL_BARRIER();
  job->done += held * BLOCK;
  job->k = scratch->k;
}

FUNCTION void iterate(Job* job, Scratch* scratch, real* spare) {
  int dense_until = job->done;
  int dense_length = BLOCK;
  while (running(job)) {
    const int start = job->done;
    const int end = job->request.stop_early ? next_test(job) : job->request.pause_at;
    if (start < dense_until) {
      dense_run(job, &scratch->dense, min(end, dense_until));
      LOCAL_BARRIER();
    } else {
      if (end - start >= BLOCK && choose_rows(job, scratch)) packed_run(job, scratch, end);
      if (job->done == end || job->done - start >= 4 * BLOCK) dense_length = BLOCK;
      if (job->done < end) {
        dense_until = after(job, dense_length);
        dense_length = min(2 * dense_length, LONGEST_DENSE_RUN);
      }
    }
    if (job->done > start) stop_if_close_enough(job);
  }
}
