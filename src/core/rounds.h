// Rounds of the active-set method, until the check passes. After each, x0 moves to
// x - H(Px + q + A'y), and the next round finds the change of lambda from there. For a definite P
// that is iterative refinement, and one round is the rule. For a singular P, whose H is that of
// P + rho D^2, it is a proximal step, from where descent.h ends.

#define POLISHING_ROUNDS 4  // that may follow a passed check, to pass it with room to spare

CORE_FUNCTION void verify_round(Work* w) {
  if (w->is_refined) {
    refine_x(w);
    verify_exactly(w);
  } else {
    recover_x(w, 1);
    first_answer_is_final(w);
  }
}

// The next round only corrects the rows.
CORE_FUNCTION void move_x0_to_x(Work* w) {
  copy_all(w->x, QP.n, w->base);
  set_all(w->base_gradient, QP.n, 0);
  move_x0(w);
}

// Far out along a ray, the tolerance on the rows is wide enough to hide a conflict. So feasibility
// is settled apart, by the point nearest to 0.
CORE_FUNCTION int status_with_ray(Work* w) {
  clear_multipliers(w);
  set_all(w->x, QP.n, 0);
  for (int round = 0; round < QP.refinement_rounds && w->steps_left > 0; ++round) {
    move_x0_to_x(w);
    w->is_refined = round > 0;
    start_active_set(w);
    if (run_active_set(w) == CONFLICT) return INFEASIBLE;
    if (round == 0) product(&QP.A, w->x0, 1, NULL, w->Ax0);
    verify_round(w);
    if (w->violation <= QP.exact.tolerance) return UNBOUNDED;
    if (fixed_rows_conflict(w, w->x, w->Ax, 0)) return INFEASIBLE;
  }
  return BUDGET_SPENT;
}

// On a vertex where far more rows meet than it needs, the multipliers can grow without end and take
// x's digits with them. Then the rounds begin again with none, from the first round's x.
CORE_FUNCTION int restarts_rounds(Work* w) {
  if (!QP.singular) return 0;
  if (!w->is_refined) copy_all(w->x, QP.n, w->first_x);
  if (!w->is_refined || size_of_x(w, w->x) <= 100 * (w->x0_size + size_of_x(w, w->first_x)))
    return 0;
  clear_multipliers(w);
  copy_all(w->first_x, QP.n, w->base);
  product(&QP.P, w->base, 1, w->q, w->base_gradient);
  move_x0(w);
  return 1;
}

// False if that has settled the status.
CORE_FUNCTION int prepare_next_round(Work* w) {
  if (restarts_rounds(w)) return 1;
  if (w->status != SOLVED && fixed_rows_conflict(w, w->x, w->Ax, 0)) {
    w->status = INFEASIBLE;
    return 0;
  }
  denoise_gradient(w);
  if (w->status != SOLVED && w->stationarity <= QP.exact.tolerance) {
    move_x0_to_x(w);
    return 1;
  }
  if (w->status == SOLVED && !w->has_passed && lies_far_out(w)) {
    set_all(w->base, QP.n, 0);  // with the multipliers known, a step from 0 finds a nearer optimum
    FOR_PACKS(j, QP.n) store(w->base_gradient + j, load(w->q + j) + load(w->Aty + j));
  } else if (!QP.singular) {
    copy_all(w->x, QP.n, w->base);
    copy_all(w->gradient, QP.n, w->base_gradient);
  } else if (descend(w)) {
    w->status = status_with_ray(w);
    return 0;
  }
  move_x0(w);
  return 1;
}

// Counts `steps_left` down. With INFEASIBLE and UNBOUNDED, only the status means anything.
CORE_FUNCTION void run_rounds(Work* w, int has_first_answer) {
  Findings kept = {0, 0, 0, 0, 0, 0};  // of the last rough answer
  int rounds = QP.singular ? QP.proximal_rounds : QP.refinement_rounds;
  w->has_passed = 0;
  if (QP.linear) stretch_proximal_step(w);
  for (int round = 0;; ++round) {
    if (round > 0 || !has_first_answer) {
      w->is_refined = round > 0;
      start_active_set(w);
      if (run_active_set(w) == CONFLICT) {
        w->status = INFEASIBLE;
        break;
      }
      verify_round(w);
    }
    if (is_final(w)) break;
    const int has_passed = w->status == SOLVED;
    if (has_passed) {
      const Findings found = {w->violation, w->complementarity, w->stationarity, w->objective, 0,
                              w->worst_row};
      kept = found;
      copy_all(w->x, QP.n, w->kept_x);
      copy_all(w->y, QP.m, w->kept_y);
      if (rounds > round + 1 + POLISHING_ROUNDS) rounds = round + 1 + POLISHING_ROUNDS;
    }
    const int goes_on = w->steps_left > 0 && !w->ran_out_of_slots && round + 1 < rounds &&
                        is_finite(w->objective) && prepare_next_round(w);
    w->has_passed |= has_passed;
    if (!goes_on) break;
  }
  if (w->status == BUDGET_SPENT && w->has_passed) {
    record(w, kept, QP.exact);
    copy_all(w->kept_x, QP.n, w->x);
    copy_all(w->kept_y, QP.m, w->y);
    w->is_rough = 1;
  }
  note_active_rows(w);
}

// From the multipliers as they are, in at most `steps_left` steps.
CORE_FUNCTION void solve_exactly(Work* w) {
  const Index given = w->steps_left;
  for (int is_warm = w->support_count > 0;; is_warm = 0) {
    run_rounds(w, 0);
    if (w->status != BUDGET_SPENT || w->steps_left <= 0 || w->ran_out_of_slots || !is_warm) break;
    // Rounding has stopped it. From zero it may not meet the same trouble.
    clear_multipliers(w);
    restore_x0(w);
  }
  w->iterations += given - (w->steps_left > 0 ? w->steps_left : 0);
}

// Step 1 for the rows that have multipliers, from their values at x0 alone. False if one has to
// leave.
CORE_FUNCTION int settle_last_rows(Work* w) {
  const int is_plain =
      factor_carries_over(w) && w->touched_count == w->size && w->support_count == w->size;
  Rows rows = is_plain ? w->slot_row : w->touched;
  row_products(&QP.A, rows, w->touched_count, w->x0, w->by_row);
  real ended = 0;  // equalities
  FOR_EACH(k, w->touched_count) {
    const int i = rows[k];
    w->lo[i] = QP.scale[i] * (w->l[i] - w->by_row[k]);
    w->hi[i] = QP.scale[i] * (w->u[i] - w->by_row[k]);
    if (!is_plain) continue;
    w->right_side[k] = -place_on(w, i, w->side[i], 0);
    if (w->slot_min[k] == -w->slot_max[k] && w->l[i] != w->u[i]) ended = 1;
  }
  combine(w, &ended, 1, 0);
  if (!is_plain || ended > 0) {
    const int is_unchanged = start_active_set(w);
    publish_multipliers(w);
    return is_unchanged && w->support_count > 0;
  }
  Mask is_inside = always();
  --w->steps_left;
  solve_working_set(w, w->solution);
  FOR_PACKS(k, w->size) {
    const Mask counts = spread((real)w->size) > lane_numbers(k);
    const Pack lambda = load(w->solution + k), room = spread(1);
    is_inside = both(is_inside, choose(counts, lambda - load(w->slot_min + k), room) > spread(0));
    is_inside = both(is_inside, choose(counts, load(w->slot_max + k) - lambda, room) > spread(0));
  }
  if (!every_lane(is_inside)) return 0;
  FOR_EACH(k, w->size) w->lambda[rows[k]] = w->solution[k];
  return 1;
}

// If the last two samples had the same active rows, most likely this one has too. The check shows
// that, without the values of the other rows at x0. If false, x0 is as it was.
CORE_FUNCTION int last_rows_are_optimal(Work* w) {
  const int has_rows = w->has_factor || (!HAS_ELIMINATED_EQUALITIES && !w->start_is_offered);
  if (!w->is_steady || !has_rows || QP.singular || !QP.warm_start || w->steps_left <= 0) return 0;
  w->stretch = 1;
  w->x0_size = size_of_x(w, w->x0);
  w->is_refined = 0;
  if (settle_last_rows(w)) {
    recover_x(w, 1);
    if (!misses_idle_row(w)) {
      if (!first_answer_is_final(w)) run_rounds(w, 1);
      w->iterations = QP.most_steps - (w->steps_left > 0 ? w->steps_left : 0);
      if (w->status == SOLVED) return 1;
      find_x0(w);
      return 0;
    }
  }
  ++w->steps_left;  // the rounds take the last step again
  w->iterations = QP.most_steps - (w->steps_left > 0 ? w->steps_left : 0);
  return 0;
}
