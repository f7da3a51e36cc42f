// A ray of descent, which with a feasible point alone may say "unbounded": a direction d with
// Pd = 0, along which no hard or quadratic bound is ever met and the objective falls. Each entry of
// Pd and of Ad is held against its own terms.

// The port's x is d, and it leaves out no row.
CORE_FUNCTION int proves_unboundedness(Team t, Tolerances within) {
  real all[3] = {0, 0, 0};  // 1 if anything stops the descent; the slope; its terms
  FOR_EACH(j, variable_count(t)) {
    const Variable v = variable_at(t, j);
    if (!(magnitude(v.Px) <= 8 * within.rounding * curvature_terms(t, j))) all[0] = 1;
    all[1] += v.q * v.x;
    all[2] += magnitude(v.q * v.x);
  }
  FOR_EACH(k, row_count(t)) {
    const int i = row_number(t, k);
    const Constraint row = row_at(t, i);
    const real speed = magnitude(row.value);
    if (magnitude(row.value > 0 ? row.u : row.l) == ENDLESS) continue;
    if (speed <= 8 * within.rounding * row_terms(t, i)) continue;
    if (row.quadratic > 0) all[0] = 1;
    all[1] += row.linear * speed;
  }
  combine(t, all, 1, 2);
  return all[0] == 0 && all[1] < -smaller(within.tolerance, (real)1e-10) * all[2];
}
