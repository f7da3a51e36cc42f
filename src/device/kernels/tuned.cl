// The portable iteration with the least latency: columns.cl, on the rows that were lately active.
//
// The working set grows whenever another row turns active, and at growing intervals it drops the
// rows that have gone back to zero. Every set gives the same iterates, up to the order of a sum.
//
// Assumes LOCAL_VECTORS and job->gram.

typedef DenseScratch Scratch;

#define WIDEST_SET 64  // but for that of all rows

// Each width is a constant in its own copy of the loop, so that the columns stay in registers.
FUNCTION bool run_set(const Job* job, LOCAL Scratch* scratch, Iterate* it, int width, int place,
                      int end) {
#define RUN_AT(w) \
  if (ON_GPU && w < WIDTH && width <= w) return run_blocks(job, scratch, it, w, place, end)
  RUN_AT(8);
  RUN_AT(16);
  RUN_AT(24);
  RUN_AT(32);
  RUN_AT(40);
  RUN_AT(48);
  RUN_AT(56);
  RUN_AT(WIDEST_SET);
  return run_blocks(job, scratch, it, ON_GPU ? WIDTH : width, place, end);
}

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, LOCAL real* spare) {
  Iterate it = load_iterate(job, THREAD);
  bool wanted = THREAD < job->m;
  int drop_at = after(job, BLOCK);
  while (running(job)) {
    const Tally tally = vote(job, wanted);  // also waits for the last block's readers
    const int slots = (max(tally.all, 1) + 7) / 8 * 8;
    const int width = slots < WIDTH && slots <= WIDEST_SET ? slots : WIDTH;
    const int place = width == WIDTH ? THREAD
                      : wanted       ? tally.before
                                     : tally.all + THREAD - tally.before;
    scratch->rows[place] = THREAD;
    LOCAL_BARRIER();
    const bool held = run_set(job, scratch, &it, width, place, min(next_halt(job), drop_at));
    job->done = it.done;
    wanted = it.active || it.v != 0 || (wanted && it.done < drop_at);
    if (it.done == drop_at) {
      drop_at = after(job, max(2, (it.done - job->request.from.done) / (2 * BLOCK)) * BLOCK);
    }
    if (!ON_GPU || (held && test_is_due(job))) {  // PoCL is better off without the condition
      store_iterate(job, THREAD, it.lambda, it.v, it.step);
      LOCAL_BARRIER();
      stop_if_close_enough(job);
      job->stop &= held;
    }
  }
  settle(job, scratch, it);
  LOCAL_BARRIER();
}
