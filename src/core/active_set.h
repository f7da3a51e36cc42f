// A dual active-set method in the manner of Goldfarb and Idnani (1983). It minimises the dual cost
// D of data.h, whose gradient says how far each row is from its place:
//
//   1. `settle`: Newton's step, S d = values_W - places_W, puts the working set in place.
//   2. `most_violated`: the parked row g that lies farthest out of place is to enter. If there is
//      none, the multipliers are optimal.
//   3. `enter`: its multiplier moves by t, and those of the working set by -tc, with
//      c = S^-1 G_W g, which keeps them in place. The violation falls by t(g'g - c'Sc +
//      compliance). At 0 the row joins the working set, and the method goes on at 2. A multiplier
//      that reaches the end of its segment sooner is parked there, and 3 repeats.
//
// D falls with every row that enters, so no working set comes back. Where t has no limit, the rows
// conflict. working_set.h has S and the segments, and dual_point.h the values and the parked rows.

enum { GO_ON, OPTIMAL, CONFLICT, STOPPED };

typedef struct {
  int row;         // -1 for none
  real sign;       // of its multiplier's change
  real violation;  // positive
} Entering;

// The first multiplier of the working set to reach the end of its segment.
typedef struct {
  real length, end;  // the length is infinite if none does
  int slot;
} Block;

// Along sign * direction, up to `longest`. An entry whose squared size in G is no more than
// `negligible` is a rounding error, and blocks nothing.
CORE_FUNCTION Block ratio_test(const Work* w, real sign, real longest, real negligible) {
  Block block = {ENDLESS, 0, 0};
  for (int k = 0; k < w->size; ++k) {
    const int row = w->slot_row[k];
    const real speed = sign * w->direction[k], reached = w->lambda[row] + longest * speed;
    if (!(reached < w->slot_min[k] || reached > w->slot_max[k])) continue;
    if (!(speed * speed * QP.length2[row] > negligible)) continue;
    const real end = speed > 0 ? w->slot_max[k] : w->slot_min[k];
    const real length = larger((end - w->lambda[row]) / speed, 0);
    if (length >= longest) continue;
    block.length = longest = length;
    block.end = end;
    block.slot = k;
  }
  return block;
}

CORE_FUNCTION void move_working_set(Work* w, real length) {
  FOR_EACH(k, w->size) add_to_multiplier(w, w->slot_row[k], length * w->direction[k]);
}

CORE_FUNCTION void park_slot(Work* w, int slot, real lambda) {
  const int row = w->slot_row[slot];
  set_multiplier(w, row, lambda);
  remove_slot(w, slot);
  set_interval(w, row);
}

// Step 1, as far as no multiplier leaves its segment. One that would is parked, and the step is
// taken again. The step replaces the pending changes, and leaves no trace of them however large.
CORE_FUNCTION void settle(Work* w) {
  while (w->size > 0) {
    if (w->touched_count > w->size) update_values(w, 0);
    --w->steps_left;
    FOR_EACH(k, w->size) {
      const int i = w->slot_row[k];
      w->right_side[k] = w->values[i] - place_on(w, i, w->side[i], w->lambda[i] - w->pending[i]);
    }
    solve_working_set(w, w->solution);
    FOR_EACH(k, w->size) w->direction[k] = w->solution[k] - w->pending[w->slot_row[k]];
    const Block block = ratio_test(w, 1, 1, 0);
    if (block.length == ENDLESS) break;
    move_working_set(w, block.length);
    park_slot(w, block.slot, block.end);
  }
  FOR_EACH(k, w->size) {
    const int i = w->slot_row[k];
    add_to_multiplier(w, i, -w->pending[i]);
    add_to_multiplier(w, i, w->solution[k]);
  }
}

// Step 2. Violations compare by the length of their rows in G, as distances in the norm of P.
CORE_FUNCTION Entering most_violated(Work* w) {
  Argmax best = no_argmax();
  update_values(w, 1);
  FOR_PACKS(i, QP.m) {
    const Pack value = load(w->values + i);
    const Pack excess = greatest(load(w->lowest + i) - value, value - load(w->highest + i));
    note_maximum(&best, excess > load(w->threshold + i), excess * load(QP.inverse_length + i), i);
  }
  Entering entering = {argmax_above(best, w->noise), 0, 0};
  if (entering.row < 0) return entering;
  const real above = w->values[entering.row] - w->highest[entering.row];
  entering.sign = above > 0 ? 1 : -1;
  entering.violation = above > 0 ? above : w->lowest[entering.row] - w->values[entering.row];
  return entering;
}

// Widens [lo, hi] of a row, until x0 next moves.
CORE_FUNCTION void relax(Work* w, int row, real amount) {
  ONCE {
    w->lo[row] -= amount;
    w->hi[row] += amount;
  }
  set_interval(w, row);
}

// A bound may be gone, and l = u may have begun or ended.
CORE_FUNCTION void adapt_to_bounds(Work* w) {
  for (int k = w->size - 1; k >= 0; --k) {
    const int i = w->slot_row[k];
    if ((w->slot_min[k] == -w->slot_max[k] || w->lo[i] == w->hi[i]) && SOFT.kink[i] == ENDLESS)
      set_segment(w, k, i, segment_towards(w, i, w->lambda[i] == 0 ? (real)w->side[i] : 0));
    if (!is_finite(pick(w->side[i] > 0, w->lo[i], w->hi[i]))) park_slot(w, k, 0);
  }
}

// The share of a row of the combination in giving way. A floor is the last resort.
CORE_FUNCTION real readiness(const Work* w, int row) {
  if (w->by_row[row] == 0 || QP.scale[row] == 0) return 0;
  return leeway(w, row, w->by_row[row], w->x, (real)1 / 256) +
         BY_PRECISION(1e-100, 1e-25) * QP.even_norm[row];
}

// The violation that the rows of the combination can take up together.
CORE_FUNCTION real total_readiness(const Work* w) {
  real total = 0;
  for (int k = 0; k < w->chosen_count; ++k)
    total += magnitude(w->by_row[w->chosen[k]]) * readiness(w, w->chosen[k]);
  return total;
}

CORE_FUNCTION void give_way(Work* w, real violation, real total) {
  for (int k = 0; k < w->chosen_count; ++k) {
    const real share = readiness(w, w->chosen[k]) / total;
    if (share > 0) relax(w, w->chosen[k], 2 * violation * QP.scale[w->chosen[k]] * share);
  }
  adapt_to_bounds(w);
  settle(w);
}

// The entering row depends on the working set. If their multipliers can grow together without end,
// the rows conflict: beyond the tolerance that is infeasibility, and within it, as happens with
// redundant rows and rounded bounds, they give way. OPTIMAL: the row needs no step after all.
CORE_FUNCTION int resolve_dependence(Work* w, Entering entering, Segment segment) {
  const int row = entering.row;
  const real sign = entering.sign;
  response(w, w->touched, w->touched_count, w->change, -w->stretch, w->x0, w->x);
  if (w->lambda[row] == 0 &&
      entering.violation * w->stretch <= QP.scale[row] * leeway(w, row, sign, w->x, 0) / 16) {
    relax(w, row, 2 * entering.violation);
    return OPTIMAL;
  }
  if (is_finite(sign > 0 ? segment.max : segment.min) || is_beyond(segment.side)) return GO_ON;

  real size = 1 / QP.inverse_length[row], limited = 0;  // sums of |c_k| |G_k|
  begin_combination(w, row, sign * QP.scale[row]);
  for (int k = 0; k < w->size; ++k) {
    const int i = w->slot_row[k];
    const real speed = -sign * w->direction[k];
    const real end = speed > 0 ? w->slot_max[k] : w->slot_min[k];
    const real part = magnitude(speed) / QP.inverse_length[i];
    *(is_beyond(w->side[i]) || is_finite(end) ? &limited : &size) += part;
    add_to_combination(w, i, speed * QP.scale[i]);
  }
  if (limited > BY_PRECISION(1e-6, 1e-3) * size) return GO_ON;
  for (int pass = 0; pass < 2; ++pass) {  // y came from G, and leaves something of A'y
    sum_combination(w);
    project_gradient(w, w->Aty);
    solve_working_set(w, w->solution);
    FOR_EACH(k, w->size) w->by_row[w->slot_row[k]] -= QP.scale[w->slot_row[k]] * w->solution[k];
  }
  const int verdict = check_combination(w, w->x);
  if (verdict != CONSISTENT) return verdict == CONFLICTING ? CONFLICT : GO_ON;
  // A row that is short in G may still block the step, and its other bound then hides the
  // violation.
  const real total = total_readiness(w);
  if (limited > BY_PRECISION(1e-11, 1e-5) * size && entering.violation * w->stretch > 100 * total)
    return GO_ON;
  give_way(w, entering.violation, total);
  return OPTIMAL;
}

// Step 3.
CORE_FUNCTION int enter(Work* w, Entering entering) {
  const int row = entering.row;
  const real sign = entering.sign;
  touch(w, row);
  Segment segment = segment_towards(w, row, sign);
  while (w->steps_left-- > 0) {
    const Projection found = project(w, row);
    const int is_rounding = found.distance2 <= 64 * EPSILON * EPSILON * found.scale2;
    const real curvature =
        (is_rounding ? 0 : found.distance2) + compliance_on(w, row, segment.side);
    const int depends = curvature <= BY_PRECISION(1e-16, 1e-10) * found.scale2;
    const int outcome = depends ? resolve_dependence(w, entering, segment) : GO_ON;
    if (outcome != GO_ON) return outcome == CONFLICT ? CONFLICT : GO_ON;

    const real end = sign > 0 ? segment.max : segment.min;
    const real to_place = entering.violation / curvature;
    const real longest = smaller(to_place, magnitude(end - w->lambda[row]));
    const real negligible = depends ? BY_PRECISION(1e-24, 1e-12) * found.scale2 : 0;
    const Block block = ratio_test(w, -sign, longest, negligible);
    const real length = smaller(block.length, longest);
    if (!(length < ENDLESS)) break;

    move_working_set(w, -sign * length);
    ONCE add_to_multiplier(w, row, sign * length);
    entering.violation -= curvature * length;
    if (length == to_place) {
      w->ran_out_of_slots = w->size == QP.slots && QP.lacks_slots;
      if (w->size == QP.slots) break;
      append_row(w, row, segment, curvature);
      set_interval(w, row);
      return GO_ON;
    }
    if (length == block.length) {
      park_slot(w, block.slot, block.end);
      continue;
    }
    set_multiplier(w, row, end);
    if (end == 0 || SOFT.compliance[row] == ENDLESS) {
      set_interval(w, row);
      return GO_ON;
    }
    segment = segment_towards(w, row, sign);  // past the kink of a soft row
  }
  return STOPPED;
}

// A working set for multipliers of any origin: the equalities, then the largest first, and without
// the rows that depend on earlier ones.
CORE_FUNCTION void rebuild_working_set(Work* w) {
  for (int k = 0; k < w->touched_count; ++k) form_row(w, w->touched[k]);
  for (int k = 0; k < QP.equality_count; ++k) {
    if (QP.scale[QP.equalities[k]] > 0) touch(w, QP.equalities[k]);
  }
  ONCE for (int k = 0; k < w->touched_count; ++k) {
    const int i = w->touched[k];
    int at = k;
    w->by_row[i] = w->lo[i] == w->hi[i] ? ENDLESS : w->lambda[i] * w->lambda[i] * QP.length2[i];
    for (; at > 0 && w->by_row[w->chosen[at - 1]] < w->by_row[i]; --at)
      w->chosen[at] = w->chosen[at - 1];
    w->chosen[at] = i;
  }
  int count = 0;
  for (int k = 0; k < w->touched_count; ++k) {
    const int i = w->chosen[k];
    const real lambda = w->lambda[i];
    if (SOFT.compliance[i] == ENDLESS && magnitude(lambda) >= SOFT.kink[i]) {
      set_multiplier(w, i, with_sign(SOFT.kink[i], lambda));
    } else if (!is_finite(place_on(w, i, segment_towards(w, i, -lambda).side, lambda))) {
      set_multiplier(w, i, 0);
    } else {
      ONCE w->chosen[count] = i;
      ++count;
    }
  }
  for (int k = append_at_once(w, count); k < count; ++k) {
    const int i = w->chosen[k];
    if (!append_if_independent(w, i, segment_towards(w, i, -w->lambda[i]))) set_multiplier(w, i, 0);
  }
}

// Takes the multipliers as they are through step 1. True if no row had to leave.
CORE_FUNCTION int start_active_set(Work* w) {
  const int carries_over = factor_carries_over(w);
  if (!carries_over) clear_working_set(w);
  start_point(w);
  carries_over ? adapt_to_bounds(w) : rebuild_working_set(w);
  const int size = w->size;
  for (int k = 0; w->touched_count > w->size && k < w->touched_count; ++k) {
    const int i = w->touched[k];
    if (w->side[i] == 0 && !is_finite(w->lambda[i] > 0 ? w->hi[i] : w->lo[i]))
      set_multiplier(w, i, 0);
  }
  settle(w);
  w->ran_out_of_slots = 0;
  return w->size == size;
}

// Steps 2 and 3, counting `steps_left` down.
CORE_FUNCTION int run_active_set(Work* w) {
  int outcome = GO_ON;
  set_intervals(w);
  while (outcome == GO_ON) {
    const Entering entering = most_violated(w);
    if (entering.row < 0) {
      outcome = OPTIMAL;
    } else if (!form_row(w, entering.row) ||
               entering.violation * QP.inverse_length[entering.row] > w->noise) {
      outcome = enter(w, entering);
    }
  }
  publish_multipliers(w);
  return outcome;
}
