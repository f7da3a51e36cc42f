// The start of a sample's way through the solver. If that does not settle it, `choose_start` and
// then `solve_exactly` or gradient iterations follow.

// Every number of the result becomes NaN.
CORE_FUNCTION void fail(Work* w, int status) {
  forget_samples(w);
  FOR_EACH(j, QP.n) w->x[j] = NOT_A_NUMBER;
  FOR_EACH(i, QP.m) w->y[i] = NOT_A_NUMBER;
  w->objective = w->worst_row = NOT_A_NUMBER;
  w->violation = w->complementarity = w->stationarity = NOT_A_NUMBER;
  w->iterations = w->y_is_zero = 0;
  w->status = status;
}

// For gradient iterates, which are only as close as the tolerance.
CORE_FUNCTION Tolerances for_iterates(Tolerances exact) {
  exact.slack = exact.tolerance;
  return exact;
}

// After `take_sample` has given this status, and with x0 in place. True if the result is settled.
CORE_FUNCTION int settles_at_x0(Work* w, int status, int method, int has_Ax0) {
  w->iterations = w->has_passed = 0;
  w->steps_left = QP.most_steps;
  if (status == SOLVED && method == EXACT_ALONE && last_rows_are_optimal(w)) return 1;
  measure_from_x0(w, has_Ax0);
  if (status == SOLVED && !is_finite(w->x0_size)) status = INVALID_INPUT;  // an overflow
  if (status == SOLVED && fixed_rows_conflict(w, w->x0, w->Ax0, 512 * EPSILON * w->x0_size))
    status = INFEASIBLE;
  if (status != SOLVED) {
    fail(w, status);
    return 1;
  }
  if (QP.fixed_count < QP.m && !(QP.shortcut && w->x0_is_feasible)) return 0;
  forget_samples(w);
  recover_x(w, 0);
  if (method != BY_BUDGET) return first_answer_is_final(w) && !QP.singular;
  verify(w, for_iterates(QP.exact));
  return 1;
}

// q, l and u need no padding, and may lie in w. True if the result is settled.
CORE_FUNCTION int begin_solve(Work* w, In q, In l, In u, int method) {
  const int tries_x0 =
      QP.shortcut && has_bound(w) && (method == BY_BUDGET || w->support_count == 0);
  if (tries_x0 && x0_is_optimal(w, q, l, u)) {
    forget_samples(w);
    w->iterations = 0;
    return 1;
  }
  const int status = take_sample(w, q, l, u);
  if (!tries_x0) find_x0(w);
  return settles_at_x0(w, status, method, tries_x0);
}
