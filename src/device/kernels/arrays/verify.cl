// After the iterations: checks each sample, and writes its result.

FUNCTION int has_numbers(int status) { return status == SOLVED || status == BUDGET_SPENT; }

// The most that a number up to this size changes as a float, which may underflow or overflow.
FUNCTION double float_rounding(double size) {
  return size > 0x1.fffffep127 ? (double)INFINITY : fmax(0x1p-24 * size, 0x1p-150);
}

SUBROUTINE void deliver_vector(Team t, Array array, int vector, int count) {
  const int status = (int)SCALAR(VERDICT);
  if (!array.data || status == OPEN) return;
  const int index = (int)SCALAR(INDEX);
  FOR_EACH(i, count) {
    write_entry(array, index, i, has_numbers(status) ? AT(vector, i) : NOT_A_NUMBER);
  }
}

// A sample that stopped before its `budget` but is not solved gets no result yet. It joins `list`,
// and goes through another round.
KERNEL void verify(TEAM_PARAMETERS, GLOBAL int* list, int budget, int stops_early,
                   GLOBAL int* status_out, GLOBAL int* iterations_out, ARRAY(x), ARRAY(y),
                   ARRAY(objective), ARRAY(residuals), ARRAY(violation), ARRAY(error_bound)) {
  JOIN_TEAM(t);
  recover_x(t, BATCH_ARRAY(lambda, t.m));
  recover_y(t);
  const Tolerances within = {tolerance, tolerance, 32 * EPSILON};
  const Findings found = check_kkt(t, within);

  if (t.worker == 0) {
    const int slot = (int)SCALAR(SLOT), index = (int)SCALAR(INDEX);
    const int done = slot < 0 ? 0 : iterations[slot];
    const int short_of_budget = slot >= 0 && done != budget;
    int status = (int)SCALAR(VERDICT);
    if (status == OPEN) status = is_optimal(found, within) ? SOLVED : BUDGET_SPENT;
    if (short_of_budget && !(stops_early && done > 0 && done < budget)) status = DEVICE_ERROR;
    if (short_of_budget && status == BUDGET_SPENT) {
      const int place = atomic_add(&tally->listed, 1);
      list[2 * place] = index;
      list[2 * place + 1] = slot;
    }
    if (t.sample >= count || (short_of_budget && status == BUDGET_SPENT)) status = OPEN;
    SCALAR(VERDICT) = status;
    if (status != OPEN) {
      const double poison = has_numbers(status) ? 0 : NOT_A_NUMBER;
      status_out[index] = status;
      if (iterations_out) iterations_out[index] = has_numbers(status) ? done : 0;
      write_entry(ARRAY_OF(objective), index, 0, found.objective + poison);
      write_entry(ARRAY_OF(residuals), index, 0, found.violation + poison);
      write_entry(ARRAY_OF(residuals), index, 1, found.complementarity + poison);
      write_entry(ARRAY_OF(residuals), index, 2, found.stationarity + poison);
      write_entry(ARRAY_OF(violation), index, 0, found.worst_row + poison);
    }
  }
  GROUP_BARRIER();  // the verdict is in place
  deliver_vector(along_rows(t), ARRAY_OF(x), t.x, t.n);
  deliver_vector(along_rows(t), ARRAY_OF(y), t.y, t.m);

  // The bound holds for x as it is written, and is not rounded down itself.
  double bound = error_bound_data ? bound_error(t, found.x_norm) : 0;
  if (!x_is_double && found.x_norm > 0) bound += float_rounding(found.x_norm);
  if (!error_bound_is_double && bound > 0) bound += 2 * float_rounding(bound);
  const int status = (int)SCALAR(VERDICT);
  if (t.worker == 0 && status != OPEN) {
    write_entry(ARRAY_OF(error_bound), (int)SCALAR(INDEX), 0,
                has_numbers(status) ? bound : NOT_A_NUMBER);
  }
  if (THREAD == 0) atomic_add(&tally->groups, 1);
}
