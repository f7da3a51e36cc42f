// An answer that passes the check is still `rough` if refinement could move x or the objective by
// more than the tolerance.

// So far along a flat direction that rounding in x'Px takes the objective's digits.
CORE_FUNCTION int lies_far_out(const Work* w) {
  const real curved = QP.singular ? largest_entry(w->x, QP.P_root, QP.n) : 0;
  return EPSILON * curved * curved > QP.exact.tolerance * magnitude(w->objective);
}

// Sets to 0 each entry of the gradient that is only the rounding of its own `terms`, which
// refinement would pass on to smaller entries.
CORE_FUNCTION void denoise_gradient(Work* w) {
  all_terms(&QP.P, w->x, w->terms);
  FOR_PACKS(j, QP.n) store(w->terms + j, load(w->terms + j) + absolute(load(w->q + j)));
  for (int i = 0; i < QP.m; ++i) {
    if (w->y[i] == 0) continue;
    const Columns span = span_of(&QP.A, i);
    FOR_EACH(j, span.end - span.first)
    w->terms[span.first + j] += magnitude(w->y[i] * entry(&QP.A, i, span.first + j));
  }
  FOR_EACH(j, QP.n) {
    if (magnitude(w->gradient[j]) <= 2 * EPSILON * w->terms[j]) w->gradient[j] = 0;
  }
}

// Some entry of the gradient passes only narrowly, and not by rounding. Where P_jj is small beside
// that entry's terms, the tolerance is far in the units of x_j. float32 has no digits for this.
CORE_FUNCTION int passes_narrowly(Work* w) {
  const real narrow = QP.exact.tolerance / 100;
  Mask has_room = always();
  if (w->stationarity <= narrow) return 0;
  denoise_gradient(w);
  FOR_PACKS(j, QP.n) {
    const Pack size =
        absolute(load(w->Px + j)) + absolute(load(w->q + j)) + absolute(load(w->Aty + j));
    has_room = both(has_room, absolute(load(w->gradient + j)) <= spread(narrow) * size);
  }
  return !every_lane(has_room);
}

// P's condition magnifies what is left of the gradient. A far x0 leaves x few digits, and the floor
// of a row may hide that.
CORE_FUNCTION void verify_exactly(Work* w) {
  verify(w, QP.exact);
  if (w->status != SOLVED || w->is_rough) return;
  const real allowed = QP.exact.tolerance * size_of_x(w, w->x),
             left = size_of_gradient(w, w->gradient);
  const int is_sensitive =
      QP.singular || (QP.condition > 100 && 1000 * left * QP.condition > allowed);
  w->is_rough = (32 * EPSILON * w->step_size > allowed && !w->rows_are_exact) ||
                (left * QP.condition * w->stretch > allowed && left > gradient_rounding(w) / 4) ||
                (!w->has_passed && lies_far_out(w)) ||
                (sizeof(real) == 8 && is_sensitive && passes_narrowly(w));
}

CORE_FUNCTION int is_final(const Work* w) { return w->status == SOLVED && !w->is_rough; }

// Of an x from `recover_x`.
CORE_FUNCTION int first_answer_is_final(Work* w) {
  if (!verify_by_bound(w)) verify_exactly(w);
  return is_final(w);
}
