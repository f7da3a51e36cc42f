// What qp::Instance does on the host: a sample's q, l and u, their faults, and x₀.

// A later one hides those before it.
enum { NO_FAULT, UNEQUAL_EQUALITY, CROSSED_BOUNDS, NOT_NUMBERS };

FUNCTION double clean_bound(Team t, double bound) {
  return fabs(bound) >= t.plan->infinite_bound ? copysign((double)INFINITY, bound) : bound;
}

// q, l and u without their offsets, from θ, which lies where Ax and the vectors after it will.
FUNCTION void expand(Team t) {
  multiply(t, t.plan->q_gain, t.Ax, 1, NO_BASE, t.q);
  multiply(t, t.plan->l_gain, t.Ax, 1, NO_BASE, t.l);
  multiply(t, t.plan->u_gain, t.Ax, 1, NO_BASE, t.u);
}

// Adds the offsets and makes huge bounds infinite. Returns a status, or OPEN.
FUNCTION int inspect(Team t, int parametric) {
  double fault = NO_FAULT;
  FOR_EACH(k, parametric ? t.plan->parameters : 0) {
    if (isnan(magnitude(AT(t.Ax, k)))) fault = NOT_NUMBERS;
  }
  FOR_EACH(j, t.n) {
    if (parametric) AT(t.q, j) += FACTS_OF_VARIABLE(j).q;
    if (isnan(magnitude(AT(t.q, j)))) fault = NOT_NUMBERS;
  }
  const int upper = parametric && t.plan->shared_gain ? t.l : t.u;
  FOR_EACH(i, t.m) {
    const double l = clean_bound(t, AT(t.l, i) + (parametric ? FACTS_OF_ROW(i).l : 0));
    const double u = clean_bound(t, AT(upper, i) + (parametric ? FACTS_OF_ROW(i).u : 0));
    if (FACTS_OF_ROW(i).declared && l != u) fault = fmax(fault, (double)UNEQUAL_EQUALITY);
    if (!(u - l >= 0)) fault = fmax(fault, (double)CROSSED_BOUNDS);  // l = u = ±∞ too
    if (isnan(l) || isnan(u)) fault = NOT_NUMBERS;
    AT(t.l, i) = l;
    AT(t.u, i) = u;
  }
  combine(t, &fault, 1, 0);
  return fault == NO_FAULT ? OPEN : fault == CROSSED_BOUNDS ? INFEASIBLE : INVALID_INPUT;
}

// x₀ = −Hq + particular·b and Ax₀, refined as on the host. Each barrier publishes a product.
FUNCTION void find_centre(Team t) {
  GLOBAL const Plan* plan = t.plan;
  const int b = t.Px;
  FOR_EACH(k, plan->A_basis.rows) AT(b, k) = AT(t.l, BASIS_ROW(k));
  multiply(t, plan->H, t.q, -1, NO_BASE, t.x);
  GROUP_BARRIER();

  // A step is x += first·(base + second·x), on the equalities or on the gradient.
  const int passes = plan->equality_passes;
  const int on_gradient = plan->refinements > 0 && !plan->singular;
  const int steps = passes * (1 + plan->refinements) + on_gradient;
  for (int k = 0; k < steps; ++k) {
    const int descends = on_gradient && k == passes;
    multiply(t, descends ? plan->P : plan->A_basis, t.x, descends ? 1 : -1, descends ? t.q : b,
             t.gradient);
    GROUP_BARRIER();
    multiply(t, descends ? plan->H : plan->particular, t.gradient, descends ? -1 : 1, t.x, t.x);
    GROUP_BARRIER();
  }
  multiply(t, plan->A, t.x, 1, NO_BASE, t.Ax);
  GROUP_BARRIER();
}

// lo = E(l − Ax₀) and hi = E(u − Ax₀), or ∓∞ outside the iteration.
FUNCTION double shifted_bound(Team t, int i, int upper) {
  const double scale = FACTS_OF_ROW(i).scale;
  if (scale == 0) return upper ? INFINITY : -INFINITY;
  return scale * (AT(upper ? t.u : t.l, i) - AT(t.Ax, i));
}

typedef struct {
  int verdict;
  int feasible;  // x₀ meets every row of the iteration
  double rounding_floor;
} Centre;

// A hard row that x cannot move must hold at x₀. It is a sum of declared equalities, so it conflicts
// with them if it misses by more than the tolerance of their bounds and the rounding of x₀ explain.
// Those are in the solver's units.
FUNCTION Centre measure_centre(Team t, double tolerance) {
  double norms[] = {0, 0};  // of x₀, as given and in the solver's units
  double outside = 0, missed = 0, bounds = 0;
  FOR_EACH(j, t.n) {
    norms[0] = larger(norms[0], magnitude(AT(t.x, j)));
    norms[1] = fmax(norms[1], FACTS_OF_VARIABLE(j).x_scale * fabs(AT(t.x, j)));
  }
  FOR_EACH(k, t.plan->A_basis.rows) {
    bounds = fmax(bounds, fabs(AT(t.l, BASIS_ROW(k))) / FACTS_OF_ROW(BASIS_ROW(k)).even_norm);
  }
  FOR_EACH(i, t.m) {
    const RowFacts row = FACTS_OF_ROW(i);
    const double excess = larger(AT(t.l, i) - AT(t.Ax, i), AT(t.Ax, i) - AT(t.u, i));
    if (excess <= 0) continue;
    if (row.scale > 0) {
      outside = 1;
    } else if (isinf(row.soft_linear) && !(row.norm == 0 && excess <= t.plan->zero_row_tolerance)) {
      missed = larger(missed, excess / row.even_norm);
    }
  }
  double all[] = {norms[0], outside, missed, tolerance * bounds + 1e-12 * norms[1]};
  combine(t, all, 4, 0);

  Centre centre;
  centre.feasible = all[1] == 0;
  centre.rounding_floor = fmin(32 * EPSILON * all[0], t.plan->largest_floor);
  centre.verdict = isnan(all[0]) ? INVALID_INPUT : all[2] <= all[3] ? OPEN : INFEASIBLE;
  return centre;
}
