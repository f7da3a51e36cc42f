// The multipliers between samples, and the choice of a sample's start. A start must have a dual
// cost below that of zero, so no earlier sample, however wrong, can spoil this one.

// After something other than the active-set method has written lambda.
CORE_FUNCTION void note_new_multipliers(Work* w) {
  w->support_count = list_nonzeros(w->lambda, QP.m, w->support);
  w->has_factor = 0;
}

CORE_FUNCTION void clear_multipliers(Work* w) {
  FOR_EACH(k, w->support_count) w->lambda[w->support[k]] = 0;
  w->support_count = w->has_factor = 0;
}

// lambda = y/e; y needs no padding.
CORE_FUNCTION void scale_multipliers(const Work* w, In y, Out lambda) {
  FOR_EACH(i, QP.m) lambda[i] = QP.scale[i] > 0 ? y[i] / QP.scale[i] : 0;
}

CORE_FUNCTION void clip_to_weights(const Work* w, Out lambda, Rows rows, int count) {
  FOR_EACH(k, count) {
    const int i = rows[k];
    if (SOFT.compliance[i] == ENDLESS) lambda[i] = clip_to_weight(lambda[i], SOFT.kink[i]);
  }
}

// After gradient iterations.
CORE_FUNCTION void take_iterate(Work* w, int is_usable) {
  if (!is_usable || !is_finite(largest_entry(w->lambda, NULL, QP.m))) set_all(w->lambda, QP.m, 0);
  note_new_multipliers(w);
  clip_to_weights(w, w->lambda, w->support, w->support_count);
}

// Drops the multipliers on bounds that are gone, clips the others, and lists them.
CORE_FUNCTION int make_admissible(const Work* w, Out lambda, GLOBAL Index* rows, int count) {
  FOR_EACH(k, count) {
    const int i = rows[k];
    if (!is_finite(lambda[i] > 0 ? w->hi[i] : w->lo[i])) lambda[i] = 0;
  }
  clip_to_weights(w, lambda, rows, count);
  return list_nonzeros(lambda, QP.m, rows);
}

// D of data.h. It is infinite with a multiplier on a bound that is gone.
CORE_FUNCTION real dual_cost(Work* w, In lambda, Rows rows, int count) {
  real cost = 0;
  for (int k = 0; k < count; ++k) {
    const int i = rows[k];
    form_row(w, i);
    cost += dual_term(lambda[i], lambda[i] > 0 ? w->hi[i] : w->lo[i], QP.scale[i], SOFT.linear[i],
                      SOFT.quadratic[i]);
  }
  sum_of_rows(&QP.G, rows, count, lambda, 1, NULL, w->z);
  return cost + inner_product(w->z, w->z, QP.free) / 2;
}

CORE_FUNCTION real present_cost(Work* w) {
  return w->support_count == 0 ? 0 : dual_cost(w, w->lambda, w->support, w->support_count);
}

// Starts from `by_row`, whose support is in `chosen`.
CORE_FUNCTION void adopt_start(Work* w, int count) {
  clear_multipliers(w);
  FOR_EACH(k, count) {
    w->support[k] = w->chosen[k];
    w->lambda[w->chosen[k]] = w->by_row[w->chosen[k]];
  }
  w->support_count = count;
}

CORE_FUNCTION void keep_if_useful(Work* w) {
  if (w->support_count == 0) return;
  w->support_count = make_admissible(w, w->lambda, w->support, w->support_count);
  w->has_factor = 0;
  if (!(present_cost(w) < 0)) clear_multipliers(w);
}

// A step along the horizon helps in a transient. Against a lasting limit it does not.
CORE_FUNCTION void shift_if_better(Work* w) {
  if (!QP.shifts || w->support_count == 0) return;
  FOR_EACH(i, QP.m) w->by_row[i] = QP.warm_gain[i] * w->lambda[QP.warm_source[i]];
  const int count = list_nonzeros(w->by_row, QP.m, w->chosen);
  if (dual_cost(w, w->by_row, w->chosen, count) < present_cost(w)) adopt_start(w, count);
}

// Takes a guess at y if it is better than both lambda and zero. It may hold anything. Rounding in
// float32 moves G'lambda by up to 2^-20 of the sum of |lambda|. The guess is charged the square of
// that, so that huge multipliers that cancel each other never win.
CORE_FUNCTION int guess_if_better(Work* w, In y) {
  const real to_beat = smaller(present_cost(w), 0);
  scale_multipliers(w, y, w->by_row);
  const int count =
      make_admissible(w, w->by_row, w->chosen, list_nonzeros(w->by_row, QP.m, w->chosen));
  real rounding = 0;
  for (int k = 0; k < count; ++k) rounding += (real)0x1p-20 * magnitude(w->by_row[w->chosen[k]]);
  if (!(dual_cost(w, w->by_row, w->chosen, count) + rounding * rounding < to_beat)) return 0;
  adopt_start(w, count);
  return 1;
}

// The next sample starts from y, if that is better than zero.
CORE_FUNCTION void offer_start(Work* w, In y) {
  scale_multipliers(w, y, w->lambda);
  note_new_multipliers(w);
  w->start_is_offered = 1;
}

// The active-set method `is_exact`, and then a restless sequence starts from zero.
CORE_FUNCTION void choose_start(Work* w, int is_exact) {
  if (w->start_is_offered) {
    keep_if_useful(w);
  } else if (!QP.warm_start || (is_exact && w->is_restless && !QP.shifts)) {
    clear_multipliers(w);
  } else {
    shift_if_better(w);
    if (!is_exact) keep_if_useful(w);
  }
  w->start_is_offered = 0;
}

// Steady: this sample has the active rows of the last. Restless: twice running, most rows had to
// leave, as when they all move along a horizon. Or they are all new, and so few that finding them
// again costs less than finding that they have gone.
CORE_FUNCTION void note_active_rows(Work* w) {
  const int count = w->support_count;
  const Index next = (w->sample_number + 1) & 0xfffffff;
  int kept = 0;
  for (int k = 0; k < count; ++k) {
    kept += (w->last_count > 0) & (w->last_seen[w->support[k]] == w->sample_number);
  }
  FOR_EACH(k, count) w->last_seen[w->support[k]] = next;
  w->sample_number = next;
  w->is_steady = kept == w->last_count && kept == count && kept > 0;
  w->upheavals = 3 * kept < w->last_count ? w->upheavals + (w->upheavals < 2) : 0;
  w->is_restless = w->status == SOLVED && (w->upheavals == 2 || (kept == 0 && count <= 4));
  w->last_count = count;
}

CORE_FUNCTION void forget_samples(Work* w) {
  clear_multipliers(w);
  w->start_is_offered = w->last_count = w->upheavals = w->is_steady = w->is_restless = 0;
}
