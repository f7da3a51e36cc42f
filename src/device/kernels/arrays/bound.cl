// What qp::ErrorBound does on the host: a bound on ‖x − x*‖∞ from the duality gap. It overwrites
// Ax, Px, A'y and the gradient.

// Of (A·vector)_i, the terms of every `stride`th column from the `skip`th.
SUBROUTINE double part_of_row(Team t, HardRow hard, int vector, int skip, int stride) {
  const Panel panel = panel_of_row(t, t.plan->A, hard.row);
  double sum = 0;
#pragma unroll 4
  for (int j = hard.first_column + skip; j <= hard.last_column; j += stride) {
    sum += entry_of(t, panel, hard.row, j) * AT(vector, j);
  }
  return sum;
}

// How far a row's last variable must move to take it from `value` into its bounds.
FUNCTION double move_for(Team t, HardRow hard, double value) {
  const double shortfall = fmin(fmax(value, AT(t.l, hard.row)), AT(t.u, hard.row)) - value;
  return shortfall == 0 ? 0 : shortfall / hard.last_entry;
}

// x_j, moved to meet the rows in which no other variable moves, such as its own bounds.
SUBROUTINE double meet_alone(Team t, int j) {
  const VariableFacts own = FACTS_OF_VARIABLE(j);
  double moved = 0;
  for (int k = own.first_hard_row; k < own.first_hard_row + own.hard_rows; ++k) {
    const HardRow hard = TABLE(HardRow, t.plan, t.plan->hard_rows)[k];
    moved += move_for(t, hard, AT(t.Ax, hard.row) + hard.last_entry * moved);
  }
  return AT(t.x, j) + moved;
}

// `value` is that of the first row.
SUBROUTINE void meet_run(Team t, GLOBAL const HardRow* rows, int count, double value, int point) {
  for (int k = 0; k < count; ++k) {
    const HardRow hard = rows[k];
    if (k > 0) value = part_of_row(t, hard, point, 0, 1);
    AT(point, hard.last_column) += move_for(t, hard, value);
  }
}

// Each other hard row in turn is met by moving its last variable. The rows come in runs: the team
// shares the sum of the first, which may be long, and one worker goes through the rest, which are
// short.
FUNCTION void meet_hard_rows(Team t, int point) {
  GLOBAL const HardRow* hard_rows = TABLE(HardRow, t.plan, t.plan->hard_rows);
  GLOBAL const int* run_starts = TABLE(int, t.plan, t.plan->run_starts);
  for (int run = 0; run < t.plan->runs; ++run) {
    const int first = run_starts[run];
    double value = part_of_row(t, hard_rows[first], point, t.worker, t.workers);
    combine(t, &value, 0, 1);
    if (t.worker == 0) meet_run(t, hard_rows + first, run_starts[run + 1] - first, value, point);
    GROUP_BARRIER();  // the point has moved
  }
}

FUNCTION double penalty_of(RowFacts row, double excess) {
  return excess * (row.soft_linear + row.soft_quadratic * excess / 2);
}

// h(a) + h*(y) − ya, for the row's penalty h and its conjugate, with the rounding error of a.
FUNCTION double gap_of_row(RowFacts row, double y, double above, double below, double rounding) {
  const double outside = fmax(above, below);
  const double penalty = outside > 0 && !isinf(row.soft_linear) ? penalty_of(row, outside) : 0;
  const double excess = fabs(y) - row.soft_linear;
  const double conjugate =
      excess > 0 && row.soft_quadratic > 0 ? excess * excess / (2 * row.soft_quadratic) : 0;
  const double gain = y == 0 ? 0 : fabs(y) * (y > 0 ? above : below);
  return fabs(penalty + conjugate - gain) + 8 * EPSILON * (penalty + conjugate) +
         fabs(y) * row.norm * rounding;
}

// Leaves the gradient Px + q + A'y, and returns a bound on its rounding error.
FUNCTION double find_gradient(Team t) {
  double sizes[] = {0, 0, 0};
  FOR_EACH(j, t.n) {
    const double scale = FACTS_OF_VARIABLE(j).x_scale;
    AT(t.gradient, j) = AT(t.Px, j) + AT(t.q, j) + AT(t.Aty, j);
    sizes[0] = fmax(sizes[0], fabs(AT(t.x, j)) * scale);
    sizes[1] = fmax(sizes[1], fabs(AT(t.Px, j)) / scale);
    sizes[2] = fmax(sizes[2], fabs(AT(t.Aty, j)) / scale);
  }
  combine(t, sizes, 3, 0);
  return 32 * EPSILON * (t.plan->P_norm * sizes[0] + sizes[1] + sizes[2]);
}

// With a feasible point f and the minimiser z of the Lagrangian at y, x* lies within
// √(¼‖f − z‖² + Σ row gaps) of their midpoint, in the norm of P.
FUNCTION double bound_error(Team t, double x_norm) {
  const double gradient_rounding = find_gradient(t);
  const int f = t.Px, z = t.Aty, apart = t.Aty, P_apart = t.gradient, Af = t.Ax;
  FOR_EACH(j, t.n) AT(f, j) = meet_alone(t, j);
  multiply(t, t.plan->H, t.gradient, -1, t.x, z);
  GROUP_BARRIER();  // f has its start
  meet_hard_rows(t, f);

  double sizes[] = {0, 0};  // ‖f‖∞, and from x to the midpoint
  FOR_EACH(j, t.n) {
    const double difference = AT(f, j) - AT(z, j);
    sizes[0] = larger(sizes[0], magnitude(AT(f, j)));
    sizes[1] = larger(sizes[1], fabs(AT(t.x, j) - AT(z, j) - difference / 2));
    AT(apart, j) = difference;
  }
  combine(t, sizes, 2, 0);
  multiply(t, t.plan->A, f, 1, NO_BASE, Af);
  multiply(t, t.plan->P, apart, 1, NO_BASE, P_apart);
  GROUP_BARRIER();  // both products are in place

  double sums[] = {0, 0};  // ‖f − z‖², and the row gaps, which are ∞ unless f is feasible
  FOR_EACH(j, t.n) sums[0] += AT(apart, j) * AT(P_apart, j);
  FOR_EACH(i, t.m) {
    const double y = AT(t.y, i);
    const double above = AT(Af, i) - AT(t.u, i), below = AT(t.l, i) - AT(Af, i);
    const double excess = larger(above, below);
    if (y == 0 && excess <= 0) continue;
    const RowFacts row = FACTS_OF_ROW(i);
    const double allowed = 8 * EPSILON * fmax(sizes[0], x_norm) * row.norm;
    if (isinf(row.soft_linear) && row.norm > 0 && !(excess <= allowed)) sums[1] = INFINITY;
    if (row.scale > 0) sums[1] += gap_of_row(row, y, above, below, 32 * EPSILON * sizes[0]);
  }
  combine(t, sums, 0, 2);
  const double radius = sqrt(fabs(sums[0]) / 4 + sums[1]);
  const double bound = sizes[1] + sqrt(t.plan->H_diagonal) * radius * (1 + 1e-3) +
                       t.plan->H_norm * gradient_rounding;
  return isnan(bound) || t.plan->singular ? INFINITY : bound;
}
