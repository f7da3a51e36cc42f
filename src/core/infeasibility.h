// A Farkas certificate, which alone may say "infeasible": multipliers y on hard rows with A'y = 0
// and sum of y_i b_i < 0, where b_i is the bound on the side of y_i. Any x within the bounds would
// have y'Ax <= sum of y_i b_i.
//
// What is left of A'y limits the proof's reach: no x with sum of |A'y|_j |x_j| below the margin is
// feasible. So each entry must be rounding beside its own terms. One that is not, as where entries
// of A are themselves round-off, must be rounding beside the others and leave a long reach.

#define LEAST_REACH ((real)1e10)  // in the units of x

// -sum of y_i b_i, less what the bounds may give way by. Not positive if all rows can hold.
CORE_FUNCTION real conflict_margin(Team t, Tolerances within) {
  real margin = 0;
  FOR_EACH(k, row_count(t)) {
    const Constraint row = row_at(t, row_number(t, k));
    if (row.y == 0) continue;
    const real term = row.y * (row.y > 0 ? row.u : row.l);
    margin -= row.linear < ENDLESS ? ENDLESS : term + within.tolerance / 8 * magnitude(term);
  }
  combine(t, &margin, 0, 1);
  return margin;
}

// Of the port's y and A'y.
CORE_FUNCTION int proves_infeasibility(Team t, Tolerances within) {
  const real margin = conflict_margin(t, within), rounding = 8 * within.rounding;
  real all[3] = {0, 0, 0};  // over sqrt(P_jj), the largest terms and entry left; the sum left
  FOR_EACH(j, variable_count(t)) {
    const Variable v = variable_at(t, j);
    const real terms = multiplier_terms(t, j), left = magnitude(v.Aty);
    if (terms > 0) all[0] = larger(all[0], v.root > 0 ? terms / v.root : ENDLESS);
    if (left <= rounding * terms) continue;
    if (v.root > 0) all[1] = larger(all[1], left / v.root);
    all[2] += left;
  }
  combine(t, all, 2, 1);
  return margin > 0 && all[1] <= rounding * all[0] && all[2] * LEAST_REACH <= margin;
}
