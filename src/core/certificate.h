// From rows that depend on each other, so A'y = 0, to a certificate of infeasibility. `chosen`
// lists those rows, and `by_row` holds y on them.

enum { INDEPENDENT, CONSISTENT, CONFLICTING };

// How far a row may miss its bound at x, and still pass the KKT check with room to spare. A bound
// of 0 has a floor as well, of which this counts a `share`.
CORE_FUNCTION real leeway(const Work* w, int row, real sign, In x, real share) {
  const real bound = magnitude(sign > 0 ? w->u[row] : w->l[row]), slack = QP.exact.slack;
  const real own = (QP.exact.tolerance * bound + slack * terms_of(&QP.A, row, x)) / 4;
  if (share == 0) return own;
  const Columns span = span_of(&QP.A, row);
  real norm = 0;
  for (int j = span.first; j < span.end; ++j) norm = larger(norm, magnitude(entry(&QP.A, row, j)));
  if (bound > slack * norm) return own;
  const real even_norm = QP.even_norm[row];
  const real reach = smaller(norm * largest_entry(x, NULL, QP.n), even_norm * size_of_x(w, x));
  const real noise = QP.singular ? 0 : 8 * EPSILON * even_norm * w->q_size;
  const real level = smaller(slack / 16 * reach + noise, slack / 16 * norm);
  return bound <= level ? own + share * level : own;
}

CORE_FUNCTION void add_to_combination(Work* w, int row, real y) {
  ONCE {
    w->chosen[w->chosen_count] = row;
    w->by_row[row] = y;
  }
  ++w->chosen_count;
}

CORE_FUNCTION void begin_combination(Work* w, int row, real y) {
  w->chosen_count = 0;
  add_to_combination(w, row, y);
  for (int k = 0; k < basis_size(w); ++k) add_to_combination(w, QP.basis[k], 0);
}

// Aty = A'y, once the eliminated equalities have taken up what they can of it, and then of their
// own rounding errors.
CORE_FUNCTION void sum_combination(Work* w) {
  for (int pass = basis_size(w) > 0 ? 2 : 0;; --pass) {
    sum_of_rows(&QP.A, w->chosen, w->chosen_count, w->by_row, 1, NULL, w->Aty);
    if (pass == 0) return;
    product(&QP.prices, w->Aty, 1, NULL, w->by_basis);
    FOR_EACH(k, QP.basis_count) w->by_row[QP.basis[k]] -= w->by_basis[k];
  }
}

CORE_FUNCTION real combination_size(const Work* w) {
  real sum = 0;
  for (int k = 0; k < w->chosen_count; ++k)
    sum += magnitude(w->by_row[w->chosen[k]]) * QP.even_norm[w->chosen[k]];
  return sum;
}

// Drops the rows whose y lacks a hard bound, or is below this share of all.
CORE_FUNCTION void prune_combination(Work* w, real share) {
  const real least = share * combination_size(w);
  FOR_EACH(k, w->chosen_count) {
    const int i = w->chosen[k];
    const int counts = is_finite(w->by_row[i] > 0 ? w->u[i] : w->l[i]) && SOFT.linear[i] == ENDLESS;
    if (!counts || magnitude(w->by_row[i]) * QP.even_norm[i] < least) w->by_row[i] = 0;
  }
  sum_of_rows(&QP.A, w->chosen, w->chosen_count, w->by_row, 1, NULL, w->Aty);
}

// CONFLICTING if y proves that the rows miss each other by more than they may give way at x, and
// CONSISTENT if they miss by less. An entry of y that should be 0 and is not leaves an entry of A'y
// with no terms to hide in, and a far bound would give it weight. So ever larger ones are dropped
// until the proof holds.
CORE_FUNCTION int check_combination(Work* w, In x) {
  const real shares[4] = {0, BY_PRECISION(1e-20, 1e-9), 4 * EPSILON, BY_PRECISION(1e-12, 1e-5)};
  const Trial trial = {w, x, w->by_row, w->by_row, w->Aty, w->Aty, w->chosen, w->chosen_count};
  int verdict = INDEPENDENT;
  sum_combination(w);
  for (int pass = 0; pass < 4; ++pass) {  // NOLINT(modernize-loop-convert)
    prune_combination(w, shares[pass]);
    if (!(size_of_gradient(w, w->Aty) <= BY_PRECISION(256, 32) * EPSILON * combination_size(w)))
      break;
    real margin = conflict_margin(&trial, QP.exact);
    for (int k = 0; k < w->chosen_count; ++k) {
      const real y = w->by_row[w->chosen[k]];
      if (y != 0) margin -= magnitude(y) * leeway(w, w->chosen[k], y, x, 1) / 2;
    }
    if (margin > 0 && proves_infeasibility(&trial, QP.exact)) return CONFLICTING;
    verdict = margin > 0 ? INDEPENDENT : CONSISTENT;
  }
  return verdict;
}

CORE_FUNCTION int is_in_basis(const Work* w, int row) {
  int found = 0;
  for (int k = 0; k < basis_size(w); ++k) found |= QP.basis[k] == row;
  return found;
}

// Whether a hard row that x cannot move proves the problem infeasible. Only those are tried that
// miss their bounds by more than `rounding`, in the solver's units.
CORE_FUNCTION int fixed_rows_conflict(Work* w, In x, In Ax, real rounding) {
  for (int k = 0; QP.fixed_count > basis_size(w) && k < QP.fixed_count; ++k) {
    const int i = QP.fixed_rows[k];
    const real above = Ax[i] - w->u[i], missed = larger(above, w->l[i] - Ax[i]);
    if (SOFT.linear[i] < ENDLESS || !(missed > rounding * QP.even_norm[i])) continue;
    if (QP.even_norm[i] == 0) {
      if (missed > (real)ZERO_ROW_TOLERANCE) return 1;
    } else if (missed > leeway(w, i, above, x, 0) && !is_in_basis(w, i)) {
      begin_combination(w, i, above > 0 ? 1 : -1);
      if (check_combination(w, x) == CONFLICTING) return 1;
    }
  }
  return 0;
}
