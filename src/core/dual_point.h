// Where each row stands during the active-set method.
//
// Refinement moves x0, so the `change` of lambda since then is kept apart: it may lie below the
// last bit of lambda. x = x0 - R'change, and the scaled row `values` are -GG'change, but for the
// `pending` part that they do not show yet. Their rounding error is `noise` times a row's length.
// A row outside the working set is parked: its multiplier stands still, mostly at 0 or at the kink
// of a soft row, and its value may lie anywhere in [lowest, highest].

// A row must be touched before its multiplier moves.
CORE_FUNCTION void touch(Work* w, int row) {
  if (w->is_touched[row]) return;
  form_row(w, row);
  ONCE {
    w->touched[w->touched_count] = row;
    w->is_touched[row] = 1;
  }
  ++w->touched_count;
}

// Each lane must be given another row.
CORE_FUNCTION void add_to_multiplier(Work* w, int row, real amount) {
  w->lambda[row] += amount;
  w->change[row] += amount;
  w->pending[row] += amount;
}

CORE_FUNCTION void set_multiplier(Work* w, int row, real value) {
  ONCE {
    add_to_multiplier(w, row, value - w->lambda[row]);
    w->lambda[row] = value;
  }
}

// The order of the touched rows is that of every sum, so no earlier sample may decide it.
CORE_FUNCTION void touch_only_support(Work* w) {
  FOR_EACH(k, w->touched_count) {
    const int i = w->touched[k];
    w->change[i] = w->pending[i] = 0;
    w->is_touched[i] = 0;
  }
  w->touched_count = 0;
  for (int k = 0; k < w->support_count; ++k) touch(w, w->support[k]);
}

// Starts at an x0 where lambda = 0, or at a refined one that already includes it. Only the rows of
// the working set, and those with multipliers, stay touched.
CORE_FUNCTION void start_point(Work* w) {
  int count = 0;
  if (!w->has_factor) touch_only_support(w);
  for (int k = 0; k < w->touched_count; ++k) {
    const int i = w->touched[k], stays = (w->side[i] != 0) | (w->lambda[i] != 0);
    ONCE {
      w->change[i] = w->pending[i] = w->is_refined ? 0 : w->lambda[i];
      w->is_touched[i] = stays;
      w->touched[count] = i;
    }
    count += stays;
  }
  w->touched_count = count;
  w->noise = 0;
  set_all(w->values, QP.m, 0);
}

// values -= GG'pending, over all rows or only the parked ones.
CORE_FUNCTION void update_values(Work* w, int all) {
  real largest = 0;
  int count = 0;
  for (int k = 0; k < w->touched_count; ++k) {
    const int i = w->touched[k];
    ONCE w->chosen[count] = i;
    count += (w->pending[i] != 0) & (all | (w->side[i] == 0));
  }
  if (count == 0) return;
  if (QP.gram.rows > 0) {
    sum_of_rows(&QP.gram, w->chosen, count, w->pending, -1, w->values, w->values);
  } else {
    response(w, w->chosen, count, w->pending, -1, NULL, w->form_x);
    product(&QP.A, w->form_x, 1, NULL, w->by_row);
    FOR_PACKS(i, QP.m)
    store(w->values + i, load(w->values + i) + load(QP.scale + i) * load(w->by_row + i));
  }
  for (int k = 0; k < count; ++k) {
    const int i = w->chosen[k];
    const real size = magnitude(w->pending[i]) * QP.length2[i] * QP.inverse_length[i];
    largest = size > largest ? size : largest;
    ONCE w->pending[i] = 0;
  }
  w->noise = larger(w->noise, BY_PRECISION(16, 2) * EPSILON * largest);
}

CORE_FUNCTION void set_interval(Work* w, int row) {
  const real lambda = w->lambda[row];
  real lowest = w->lo[row], highest = w->hi[row];
  if (w->side[row] != 0) {
    lowest = -ENDLESS;
    highest = ENDLESS;
  } else if (lambda != 0) {
    lowest = highest = place_on(w, row, segment_towards(w, row, -lambda).side, lambda);
    // At its linear weight, a row with no quadratic one may lie anywhere beyond its bound.
    const int is_capped = SOFT.compliance[row] == ENDLESS && magnitude(lambda) >= SOFT.kink[row];
    if (is_capped && lambda > 0) highest = ENDLESS;
    if (is_capped && lambda < 0) lowest = -ENDLESS;
  }
  ONCE {
    w->lowest[row] = lowest;
    w->highest[row] = highest;
  }
}

// By how much a row must be violated to enter. The answer is exact, not just within the tolerance,
// so at first that is the rounding of x0. Refinement must see a violation that is small beside x,
// but not beside the row's own terms in the step, nor chase one that the check would not see. A
// proximal step is long, and what its rounding hides is left to the next round.
CORE_FUNCTION void set_intervals(Work* w) {
  const real first = (sizeof(real) == 8 ? (real)1e-13 : 4 * EPSILON / QP.root_condition) *
                     (real)(QP.singular ? 10 : 1);
  const real hidden = !w->is_refined ? first * w->x0_size
                      : QP.singular  ? first * size_of_x(w, w->step)
                                     : 0;
  const Pack factor = spread(hidden / w->stretch);
  FOR_PACKS(i, QP.m) {
    store(w->lowest + i, load(w->lo + i));
    store(w->highest + i, load(w->hi + i));
    store(w->threshold + i, factor * load(QP.scale + i) * load(QP.even_norm + i));
  }
  for (int k = 0; k < w->touched_count; ++k) set_interval(w, w->touched[k]);
  if (!w->is_refined) return;
  all_terms(&QP.A, w->step, w->by_row);
  all_terms(&QP.A, w->base, w->Ax);
  FOR_PACKS(i, QP.m) {
    const Pack terms = load(w->by_row + i);
    const Pack unseen =
        least(spread(BY_PRECISION(512, 2) * EPSILON) * load(w->Ax + i), terms * spread(1e-3));
    const Pack own = spread(BY_PRECISION(16, 2) * EPSILON) * terms + unseen;
    store(w->threshold + i,
          load(w->threshold + i) + own * load(QP.scale + i) * spread(1 / w->stretch));
  }
}

// Sets to 0 each multiplier that is only the rounding error of its change.
CORE_FUNCTION void drop_traces(Work* w) {
  real largest = 0, largest_change = 0;
  for (int k = 0; k < w->touched_count; ++k) {
    const int i = w->touched[k];
    largest = larger(largest, magnitude(w->lambda[i]) / QP.inverse_length[i]);
    largest_change = larger(largest_change, magnitude(w->change[i]) / QP.inverse_length[i]);
  }
  FOR_EACH(k, w->touched_count) {
    const int i = w->touched[k];
    const real unit = QP.inverse_length[i];
    if (is_trace(w->lambda[i] / unit, w->change[i] / unit, largest, largest_change,
                 QP.exact.rounding))
      w->lambda[i] = 0;
  }
}

// Makes the multipliers fit for use as they stand. Rounding may have taken one just past the end of
// its segment, or left a trace of one that refinement took away.
CORE_FUNCTION void publish_multipliers(Work* w) {
  for (int k = 0; k < w->size; ++k) {
    const int i = w->slot_row[k];
    if (w->lambda[i] < w->slot_min[k]) set_multiplier(w, i, w->slot_min[k]);
    if (w->lambda[i] > w->slot_max[k]) set_multiplier(w, i, w->slot_max[k]);
  }
  if (w->is_refined) drop_traces(w);
  int count = 0;
  for (int k = 0; k < w->touched_count; ++k) {
    ONCE w->support[count] = w->touched[k];
    count += w->lambda[w->touched[k]] != 0;
  }
  w->support_count = count;
  w->has_factor = 1;
}
