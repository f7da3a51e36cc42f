// A fixed budget of gradient iterations.

static void spend_budget(Work* w) {
  Iteration t = {w, PREFIX_ROWS, w->lambda, w->by_row, w->Ax, w->y, 1};
  // However far off x0 lies, its rounding error counts no more than this in a stopping test.
  const real rounding =
      smaller(32 * EPSILON * largest_entry(w->x0, NULL, QP.n), BY_PRECISION(1e-8, 1e-5));
  for (int stops = 0;; ++stops) {
    const real aim = STOPS_EARLY ? stopping_aim(stops) : 0;
    w->iterations += (Index)spend_iterations(&t, BUDGET - w->iterations, aim > 0,
                                             aim * QP.exact.tolerance, aim * rounding);
    take_iterate(w, 1);
    recover_x(w, 0);
    verify(w, for_iterates(QP.exact));
    if (w->status == SOLVED || w->iterations == BUDGET) return;
  }
}
