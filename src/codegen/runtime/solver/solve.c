// A sample's way through the solver.

#define METHOD (PREFIX_EXACT ? EXACT_ALONE : BY_BUDGET)

static void clear(void* memory, unsigned long bytes) {
  for (unsigned long k = 0; k < bytes; ++k) ((unsigned char*)memory)[k] = 0;
}

// Unlike `copy_all`, for a vector that has no padding.
static void copy_entries(const real* restrict from, int count, real* restrict to) {
  FOR_EACH(k, count) to[k] = from[k];
}

// What follows once x0 has not settled the sample. x and y are NaN unless the status is solved or
// budget_spent.
static void find_answer(Work* w) {
  choose_start(w, PREFIX_EXACT);
#if PREFIX_EXACT
  solve_exactly(w);
  if (w->status > BUDGET_SPENT) fail(w, (int)w->status);
#else
  spend_budget(w);
#endif
}

static real largest_residual(const Work* w) {
  return larger(larger(w->violation, w->complementarity), w->stationarity);
}
