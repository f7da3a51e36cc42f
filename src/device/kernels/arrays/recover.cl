// x and y from λ, and their products with P and A. Each barrier publishes the vector that was
// written before it.

// x = x₀ − R'λ, Ax and Px. λ goes to y's place, and counts as zero unless all of it is finite.
FUNCTION void recover_x(Team team, Array multipliers) {
  Team t = along_rows(team);
  const int slot = (int)SCALAR(SLOT);
  read_row(t, multipliers, slot, t.y, slot < 0 ? 0 : t.m);
  FOR_EACH(i, slot < 0 ? t.m : 0) AT(t.y, i) = 0;
  GROUP_BARRIER();
  t = team;
  double size = 0;
  FOR_EACH(i, t.m) {
    const double lambda = AT(t.y, i);
    const double clipped = clip_to_weight(lambda, FACTS_OF_ROW(i).limit);
    if (clipped != lambda) AT(t.y, i) = clipped;
    size += lambda * 0;
  }
  combine(t, &size, 0, 1);
  FOR_EACH(i, isnan(size) ? t.m : 0) AT(t.y, i) = 0;
  GROUP_BARRIER();
  multiply(t, t.plan->Rt, t.y, -1, t.x, t.x);
  GROUP_BARRIER();
  multiply(t, t.plan->A, t.x, 1, NO_BASE, t.Ax);
  multiply(t, t.plan->P, t.x, 1, NO_BASE, t.Px);
  GROUP_BARRIER();
}

// A soft row outside the iteration has y = ±(w + Wd) where it is violated.
FUNCTION double price_of_row(Team t, int i) {
  const RowFacts row = FACTS_OF_ROW(i);
  if (row.scale > 0) return row.scale * AT(t.y, i);
  const double excess = AT(t.Ax, i) - fmin(fmax(AT(t.Ax, i), AT(t.l, i)), AT(t.u, i));
  if (isinf(row.soft_linear) || excess == 0) return 0;
  return copysign(row.soft_linear, excess) + row.soft_quadratic * excess;
}

// y = Eλ and A'y. The equalities take up what the other rows leave of the gradient.
FUNCTION void recover_y(Team t) {
  FOR_EACH(i, t.m) AT(t.y, i) = price_of_row(t, i);
  GROUP_BARRIER();
  for (int again = t.plan->A_basis.rows > 0;; again = 0) {
    multiply(t, t.plan->At, t.y, 1, NO_BASE, t.Aty);
    GROUP_BARRIER();
    if (!again) break;
    FOR_EACH(j, t.n) AT(t.gradient, j) = AT(t.Px, j) + AT(t.q, j) + AT(t.Aty, j);
    GROUP_BARRIER();
    multiply(t, t.plan->multipliers, t.gradient, -1, NO_BASE, t.Aty);
    GROUP_BARRIER();
    FOR_EACH(k, t.plan->A_basis.rows) AT(t.y, BASIS_ROW(k)) = AT(t.Aty, k);
    GROUP_BARRIER();
  }
}
