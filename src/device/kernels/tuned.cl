// The portable iteration with the least latency: columns.cl, on the rows that were lately active.
//
// The working set grows whenever another row turns active, and drops the rows that have gone
// back to zero. A new set costs as much as ten iterations, so the intervals between drops grow.
// Every set gives the same iterates, up to the order of a sum.
//
// Assumes LOCAL_VECTORS and job->gram.

typedef DenseScratch Scratch;

#define WIDEST_SET 48  // but for that of all rows

// Each width is a constant in its own copy of the loop, so that the columns stay in registers.
FUNCTION bool run_set(const Job* job, LOCAL Scratch* scratch, Iterate* it, int width, int place,
                      int enough) {
#define RUN(width) run_blocks(job, scratch, it, width, place, enough, next_halt(job))
  if (ON_GPU && width == 8) return RUN(8);
  if (ON_GPU && width == 16) return RUN(16);
  if (ON_GPU && width == 32) return RUN(32);
  if (ON_GPU && width == WIDEST_SET && width < WIDTH) return RUN(WIDEST_SET);
  return RUN(ON_GPU ? WIDTH : width);
}

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, LOCAL real* spare) {
  Iterate it = load_iterate(job, THREAD);
  bool wanted = THREAD < job->m;
  int drop_at = after(job, BLOCK);
  while (running(job)) {
    const Tally tally = vote(job, wanted);  // also waits for the last block's readers
    const int slots = tally.all <= 8 ? 8 : steps_of(tally.all, 16) * 16;
    const int width = slots < WIDTH && slots <= WIDEST_SET ? slots : WIDTH;
    const int place = width == WIDTH ? THREAD
                      : wanted       ? tally.before
                                     : tally.all + THREAD - tally.before;
    scratch->rows[place] = THREAD;
    LOCAL_BARRIER();
    if (it.done >= drop_at) {  // the further from a set that fits, the later
      const int so_far = it.done - job->request.from.done;
      drop_at = after(job, max(2 * BLOCK, max(so_far / 2, 3 * (tally.all - WIDEST_SET))));
    }
    const bool held = run_set(job, scratch, &it, width, place, min(next_halt(job), drop_at));
    job->done = it.done;
    wanted = it.active || it.v != 0 || (wanted && it.done < drop_at);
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
