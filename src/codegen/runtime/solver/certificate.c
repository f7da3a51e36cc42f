// From rows that depend on each other, so A'y = 0, to a certificate of infeasibility.

typedef enum { GO_ON, DONE, CONFLICT, STOPPED } Outcome;

// z = A'y, once the declared equalities have taken up what they can of `gradient` + A'y, and then
// of their own rounding errors.
static void sum_rows(Work* w) {
  add_rows(A, w->y, w->z);
  for (int pass = 0; BASIS > 0 && pass < 2; ++pass) {
    for (int j = 0; j < PREFIX_VARIABLES; ++j) w->z[j] += w->gradient[j];
    for (int k = 0; k < BASIS; ++k) w->y[basis[k]] -= dot(equality_prices[k], w->z);
    add_rows(A, w->y, w->z);
  }
}

// How far a row may miss its bound at x, and still pass the KKT check with room to spare. A bound
// of 0 has a floor, of which this counts a `share`.
static real leeway(const Work* w, int i, real sign, real share) {
  const real bound = magnitude(sign > 0 ? w->u[i] : w->l[i]);
  const real own = (TOLERANCE * bound + SLACK * row_terms(w, i)) / 4;
  if (bound > SLACK * rows[i].norm) return own;
  const real reach =
      smaller(rows[i].norm * max_norm(w->x, PREFIX_VARIABLES), rows[i].even_norm * even_size(w->x));
  const real noise = 8 * EPSILON * rows[i].even_norm * even_size(w->x0);
  const real level = smaller(SLACK / 16 * reach + noise, SLACK / 16 * rows[i].norm);
  return bound <= level ? own + share * level : own;
}

// Drops the entries of y that lack a bound or are below this share of all. Returns the size of all.
static real drop_below(Work* w, real share) {
  real size = 0;
  for (int i = 0; i < PREFIX_ROWS; ++i) size += magnitude(w->y[i]) * rows[i].even_norm;
  for (int i = 0; i < PREFIX_ROWS; ++i) {
    const int counts =
        is_finite(w->y[i] > 0 ? w->u[i] : w->l[i]) && penalty_of(w, i)->linear == ENDLESS;
    if (!counts || magnitude(w->y[i]) * rows[i].even_norm < share * size) w->y[i] = 0;
  }
  add_rows(A, w->y, w->z);
  return size;
}

// CONFLICT if y proves that the rows miss each other by more than they may give way, DONE if they
// miss by less, and GO_ON if it shows nothing. Ever larger entries are dropped as rounding.
static Outcome check_certificate(Work* w) {
  static const real shares[] = {0, 4 * EPSILON, (real)(PREFIX_FLOAT32 ? 1e-5 : 1e-12)};
  Outcome outcome = GO_ON;
  fill(w->gradient, PREFIX_VARIABLES, 0);
  sum_rows(w);
  for (int k = 0; k < 3; ++k) {
    const real size = drop_below(w, shares[k]);
    for (int j = 0; j < PREFIX_VARIABLES; ++j) {
      const real most = (real)(PREFIX_FLOAT32 ? 32 : 256) * EPSILON * size * columns[j].scale;
      if (!(magnitude(w->z[j]) <= most)) return outcome;
    }
    real margin = conflict_margin(w, within_tolerance);
    for (int i = 0; i < PREFIX_ROWS; ++i) {
      if (w->y[i] != 0) margin -= magnitude(w->y[i]) * leeway(w, i, w->y[i], 1) / 2;
    }
    if (margin > 0 && proves_infeasibility(w, within_tolerance)) return CONFLICT;
    outcome = margin > 0 ? GO_ON : DONE;
  }
  return outcome;
}

// With `values` = Ax: whether the hard row that no multiplier can move, and that misses its bounds
// most, proves the problem infeasible.
static int fixed_rows_conflict(Work* w) {
  int worst = -1;
  real most = 0;
  for (int i = 0; i < PREFIX_ROWS; ++i) {
    if (rows[i].scale > 0 || penalty_of(w, i)->linear < ENDLESS) continue;
    const real above = w->values[i] - w->u[i], missed = larger(above, w->l[i] - w->values[i]);
    if (rows[i].norm == 0 && missed > (real)ZERO_ROW_TOLERANCE) return 1;
    if (rows[i].norm == 0 || missed <= most * rows[i].even_norm || missed <= leeway(w, i, above, 1))
      continue;
    most = missed / rows[i].even_norm;
    worst = i;
  }
  if (BASIS == 0 || worst < 0) return 0;
  fill(w->y, PREFIX_ROWS, 0);
  w->y[worst] = with_sign(1, w->values[worst] - w->u[worst]);
  return check_certificate(w) == CONFLICT;
}
