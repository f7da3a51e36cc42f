// A sample's start, and its way into and out of the arrays of the iteration.

// A thread's share of the dual cost, given z = G'λ.
SUBROUTINE double share_of_cost(Team t, int lambda, int z) {
  double cost = 0;
  FOR_EACH(i, t.m) {
    const double own = AT(lambda, i);
    if (own == 0) continue;
    const RowFacts row = FACTS_OF_ROW(i);
    cost += dual_term(own, shifted_bound(t, i, own > 0), row.scale, row.soft_linear,
                      row.soft_quadratic);
  }
  FOR_EACH(j, t.plan->free_count) cost += AT(z, j) * AT(z, j) / 2;
  return cost;
}

// Turns the y on offer into λ, and tells whether it is finite and its dual cost below that of zero;
// see the core's `keep_if_useful`. The barriers publish y, λ and G'λ.
FUNCTION int start_is_useful(Team t) {
  GROUP_BARRIER();
  double cost = 0;
  FOR_EACH(i, t.m) {
    const RowFacts row = FACTS_OF_ROW(i);
    const double y = AT(t.y, i);
    const int is_zero = y == 0 || isinf(shifted_bound(t, i, y > 0));
    AT(t.y, i) = is_zero ? 0 : clip_to_weight(y / row.scale, row.limit);
    cost += y * 0;
  }
  GROUP_BARRIER();
  multiply(t, t.plan->Gt, t.y, 1, NO_BASE, t.gradient);
  GROUP_BARRIER();
  cost += share_of_cost(t, t.y, t.gradient);
  combine(t, &cost, 0, 1);
  return cost < 0;
}

#define PACK(t)                                                                        \
  pack(along_rows(t), BATCH_ARRAY(x0, t.n), BATCH_ARRAY(lo, t.m), BATCH_ARRAY(hi, t.m), \
       BATCH_ARRAY(lambda, t.m))
SUBROUTINE void pack(Team t, Array x0, Array lo, Array hi, Array lambda) {
  const int slot = (int)SCALAR(SLOT);
  if (slot < 0) return;
  const int warm = SCALAR(WARM) != 0;
  FOR_EACH(j, x0.stride) write_entry(x0, slot, j, j < t.n ? AT(t.x, j) : 0);
  FOR_EACH(i, lo.stride) {
    const double lower = i < t.m ? shifted_bound(t, i, 0) : 0;
    const double upper = i < t.m ? shifted_bound(t, i, 1) : 0;
    const double start = i < t.m && warm ? AT(t.y, i) : 0;
    write_entry(lo, slot, i, lower);
    write_entry(hi, slot, i, upper);
    write_entry(lambda, slot, i, start);
  }
}
