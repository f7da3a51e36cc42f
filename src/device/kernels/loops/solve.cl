// What solver::Engine does with a fixed budget, before and after the batch kernel. The second
// `solver`, if there is one, serves the runs to which the first gave no plan.
//
// A run that needs iterations takes the next slot of the batch, and marks it with 0 in
// `iterations`. The other slots hold −1, so the batch kernel skips them, and the host need not know
// how many there are. Which slot a run gets changes no bit of its result.

FUNCTION int wants_plan(Team t, int count) {
  return t.sample < count && FLAG(ENDED) == 0 && FLAG(HAS_PLAN) == 0;
}

// q, l and u of the run's θ and limits. Each thread then holds the entries that `inspect` gives it.
FUNCTION void expand_run(Team t) {
  multiply(t, t.plan->q_gain, PLACE(zeta) + t.n, 1, NO_BASE, t.q);
  multiply(t, t.plan->l_gain, PLACE(zeta) + t.n, 1, NO_BASE, t.l);
  GROUP_BARRIER();  // both products are there
  FOR_EACH(j, t.n) AT(t.q, j) += FACTS_OF_VARIABLE(j).q;
  FOR_EACH(i, t.m) {
    AT(t.u, i) = AT(t.l, i) + OWN(u, i);
    AT(t.l, i) += OWN(l, i);
  }
}

// Offers in t.y the `last` multipliers, moved a step along the horizon if that lowers their dual
// cost; see the core's `shift_if_better`.
FUNCTION void offer_start(Team t, int last) {
  const int shifted = PLACE(shifted);
  FOR_EACH(i, t.m) {
    const double scale = FACTS_OF_ROW(i).scale;
    AT(t.y, i) = scale > 0 ? AT(last, i) / scale : 0;
    AT(shifted, i) = scale > 0 ? AT(last, ENTRY(int, warm_sources, i)) / scale : 0;
  }
  GROUP_BARRIER();  // both λ are there
  multiply(t, t.plan->Gt, t.y, 1, NO_BASE, t.Px);
  multiply(t, t.plan->Gt, shifted, 1, NO_BASE, t.Aty);
  GROUP_BARRIER();  // and both G'λ
  double costs[] = {share_of_cost(t, t.y, t.Px), share_of_cost(t, shifted, t.Aty)};
  combine(t, costs, 0, 2);
  const int better = costs[1] < costs[0] ? shifted : t.y;
  FOR_EACH(i, t.m) AT(t.y, i) = FACTS_OF_ROW(i).scale * AT(better, i);
}

KERNEL void pose(LOOP_PARAMETERS, int solver, int iterates, int shortcut) {
  JOIN_LOOP(t);
  expand_run(t);
  const int fault = inspect(t, 0);
  find_centre(t);
  const Centre centre = measure_centre(t, tolerance);
  offer_start(t, PLACE(multipliers) + solver * t.m);
  const int warm = start_is_useful(t);

  if (t.worker == 0) {
    const int verdict = fault != OPEN ? fault : centre.verdict;
    const int settled = verdict != OPEN || !iterates || (shortcut && centre.feasible);
    int slot = -1;
    if (wants_plan(t, count) && !settled) {
      slot = atomic_add(&tally->slots, 1);
      iterations[slot] = 0;
    }
    SCALAR(VERDICT) = verdict;
    SCALAR(SLOT) = slot;
    SCALAR(WARM) = warm;
  }
  GROUP_BARRIER();  // the scalars are in place
  PACK(t);
}

// Leaves the plan in z, keeps the multipliers if the next step `starts_warm`, and frees the slots.
KERNEL void recover(LOOP_PARAMETERS, int solver, int budget, int starts_warm) {
  JOIN_LOOP(t);
  const int wanted = wants_plan(t, count);
  const int has_plan = wanted && SCALAR(VERDICT) == OPEN;
  recover_x(t, BATCH_ARRAY(lambda, t.m));

  FOR_EACH(j, has_plan ? t.n : 0) OWN(zeta, j) = AT(t.x, j);
  FOR_EACH(i, wanted && starts_warm ? t.m : 0) {
    OWN(multipliers, solver * t.m + i) = FACTS_OF_ROW(i).scale * AT(t.y, i);
  }
  double binds = 0;
  FOR_EACH(i, t.m) binds = price_of_row(t, i) != 0 ? 1 : binds;
  combine(t, &binds, 1, 0);

  if (t.worker == 0 && wanted) {
    FLAG(HAS_PLAN) = has_plan;
    FLAG(BINDING) = has_plan ? binds : 1;  // the host's y is then NaN
    if (!has_plan) FLAG(TROUBLED) = 1;
    const int slot = (int)SCALAR(SLOT);
    if (slot >= 0) {
      if (iterations[slot] != budget) totals_of(t, totals)[SOUND_STEPS] -= 1;
      iterations[slot] = -1;
    }
  }
  if (GROUP == 0 && THREAD == 0) tally->slots = 0;
}
