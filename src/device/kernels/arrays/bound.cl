// What qp::ErrorBound does on the host: a bound on ‖x − x*‖∞ from the duality gap. It overwrites
// Ax, Px, A'y and the gradient.

// Each hard row of a chain in turn is met by moving its last variable. No other chain reads those.
SUBROUTINE void meet_chain(Team t, int chain, int point, double x_norm) {
  GLOBAL const int* starts = TABLE(int, t.plan, t.plan->chain_starts) + chain;
  double moved = 0;  // at least ‖point − x‖₂, so a row with more room than that still holds
  for (int k = starts[0]; k < starts[1]; ++k) {
    const HardRow hard = TABLE(HardRow, t.plan, t.plan->hard_rows)[k];
    const int i = hard.row, last = hard.last_column;
    const double l = AT(t.l, i), u = AT(t.u, i);
    if (fmin(AT(t.Ax, i) - l, u - AT(t.Ax, i)) > moved * FACTS_OF_ROW(i).norm) continue;
    const Panel panel = panel_of_row(t, t.plan->A, i);
    double value = 0;
#pragma unroll 4
    for (int j = hard.first_column; j <= last; ++j) value += entry_of(t, panel, i, j) * AT(point, j);
    const double move = (fmin(fmax(value, l), u) - value) / entry_of(t, panel, i, last);
    // To take a move back would break the row that called for it, so there is no hope.
    if (move * (AT(point, last) - AT(t.x, last)) < 0 && fabs(move) > 1e-9 * x_norm) return;
    AT(point, last) += move;
    moved += fabs(move);
  }
}

// h(a) + h*(y) − ya, for the row's penalty h and its conjugate, with the rounding error of a.
FUNCTION double gap_of_row(RowFacts row, double y, double above, double below, double rounding) {
  const double outside = fmax(above, below);
  const double slope = row.soft_linear + row.soft_quadratic * outside / 2;
  const double penalty = outside > 0 && !isinf(row.soft_linear) ? outside * slope : 0;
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
  FOR_EACH(j, t.n) AT(f, j) = AT(t.x, j);
  multiply(t, t.plan->H, t.gradient, -1, t.x, z);
  GROUP_BARRIER();  // f has its start
  FOR_EACH(chain, t.plan->chains) meet_chain(t, chain, f, x_norm);
  GROUP_BARRIER();  // and has moved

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
