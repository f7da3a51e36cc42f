// A sample's q, l and u, and what follows from them before any iteration.

CORE_FUNCTION int basis_size(const Work* w) {
  return HAS_ELIMINATED_EQUALITIES ? QP.basis_count : 0;
}

// q needs no padding.
CORE_FUNCTION void measure_q(Work* w, In q) {
  Pack negated = spread(-ENDLESS), largest = spread(0);
  Mask finite = always();
  FOR_PACKS(j, QP.n) {
    const Pack unit = load(QP.x_unit + j), size = absolute(load_or(q + j, QP.n - j, 0) * unit);
    negated = greatest(negated, choose(unit > spread(0), spread(0) - size, negated));
    largest = greatest(largest, size);
    finite = both(finite, spread(ENDLESS) > size);
  }
  w->least_q = -max_of_lanes(negated);
  w->q_size = every_lane(finite) ? max_of_lanes(largest) : NOT_A_NUMBER;
}

CORE_FUNCTION Pack clean_bound(Pack bound) {
  return choose(spread(INFINITE_BOUND) <= absolute(bound), bound * spread(ENDLESS), bound);
}

// Takes a sample, which needs no padding and may lie in w. SOLVED means no objection.
CORE_FUNCTION int take_sample(Work* w, In q, In l, In u) {
  Mask ordered = always();  // neither a NaN nor l = u = infinity is
  FOR_PACKS(j, QP.n) store(w->q + j, load_or(q + j, QP.n - j, 0));
  FOR_PACKS(i, QP.m) {
    const Pack lower = clean_bound(load_or(l + i, QP.m - i, -ENDLESS));
    const Pack upper = clean_bound(load_or(u + i, QP.m - i, ENDLESS));
    store(w->l + i, lower);
    store(w->u + i, upper);
    ordered = both(ordered, spread(0) <= upper - lower);
  }
  measure_q(w, w->q);
  w->y_is_zero = 0;
  if (!is_finite(w->q_size)) return INVALID_INPUT;
  if (!every_lane(ordered)) {
    for (int i = 0; i < QP.m; ++i) {
      if (!(magnitude(w->l[i]) + magnitude(w->u[i]) >= 0)) return INVALID_INPUT;
    }
    return INFEASIBLE;
  }
  for (int k = 0; k < QP.equality_count; ++k) {
    if (w->l[QP.equalities[k]] != w->u[QP.equalities[k]]) return INVALID_INPUT;
  }
  return SOLVED;
}

// lo = E(l - Ax0)/stretch and hi = E(u - Ax0)/stretch, or infinite on a fixed row.
CORE_FUNCTION void scale_bounds(Work* w, In l, In u) {
  const Pack zero = spread(0), shrink = spread(1 / w->stretch);
  Mask inside = always();
  FOR_PACKS(i, QP.m) {
    const Pack e = load(QP.scale + i) * shrink, value = load(w->Ax0 + i);
    const Pack lo = choose(e > zero, e * (load(l + i) - value), spread(-ENDLESS));
    const Pack hi = choose(e > zero, e * (load(u + i) - value), spread(ENDLESS));
    store(w->lo + i, lo);
    store(w->hi + i, hi);
    inside = both(inside, both(lo <= zero, zero <= hi));
  }
  w->x0_is_feasible = every_lane(inside);
}

CORE_FUNCTION void measure_from_x0(Work* w, int has_Ax0) {
  if (!has_Ax0) product(&QP.A, w->x0, 1, NULL, w->Ax0);
  w->stretch = 1;
  w->x0_size = size_of_x(w, w->x0);
  scale_bounds(w, w->l, w->u);
}

// x += particular by_basis, of which most entries are often 0.
CORE_FUNCTION void add_particular(Work* w, Out x) {
  const int count = list_nonzeros(w->by_basis, QP.basis_count, w->chosen);
  sum_of_rows(&QP.particular, w->chosen, count, w->by_basis, 1, x, x);
}

// Gives the eliminated equalities these values at x; null is 0. That map loses digits to the
// condition of P, and each pass wins some back.
CORE_FUNCTION void meet_equalities(Work* w, In values, Out x, int passes) {
  for (int pass = 0; basis_size(w) > 0 && pass < passes; ++pass) {
    row_products(&QP.A, QP.basis, QP.basis_count, x, w->by_basis);
    FOR_EACH(k, QP.basis_count)
    w->by_basis[k] = (values ? values[QP.basis[k]] : 0) - w->by_basis[k];
    add_particular(w, x);
  }
}

// x0 = -Hq on the equalities. Where P is ill-conditioned, a second step corrects the first.
CORE_FUNCTION void find_x0(Work* w) {
  newton_step(w, w->q, -1, NULL, w->x0);
  if (basis_size(w) > 0 && QP.condition <= 100) {  // Hq lies on the free directions as it is
    FOR_EACH(k, QP.basis_count) w->by_basis[k] = w->l[QP.basis[k]];
    add_particular(w, w->x0);
  } else {
    meet_equalities(w, w->l, w->x0, QP.equality_passes);
  }
  if (QP.condition > REFINEMENT_CONDITION) {
    if (!QP.singular) {
      product(&QP.P, w->x0, 1, w->q, w->z);
      newton_step(w, w->z, -1, w->x0, w->x0);
    }
    meet_equalities(w, w->l, w->x0, QP.equality_passes);
  }
}

// After a failed attempt has moved x0.
CORE_FUNCTION void restore_x0(Work* w) {
  find_x0(w);
  measure_from_x0(w, 0);
}

// Moves x0 to base - stretch H base_gradient, on the equalities; lo and hi follow, and Ax0 is then
// A step. The step is kept apart, as it may lie below the base's last bit. A row that the base
// misses only by rounding counts as on its bound.
CORE_FUNCTION void move_x0(Work* w) {
  product(&QP.A, w->base, 1, NULL, w->Ax0);
  all_terms(&QP.A, w->base, w->by_row);
  FOR_PACKS(i, QP.m) {
    const Pack rounding = spread(4 * EPSILON) * load(w->by_row + i), value = load(w->Ax0 + i);
    const Pack below = load(w->l + i) - value, above = load(w->u + i) - value;
    store(w->lo + i, choose(absolute(below) <= rounding, spread(0), below));
    store(w->hi + i, choose(absolute(above) <= rounding, spread(0), above));
  }
  newton_step(w, w->base_gradient, -w->stretch, NULL, w->step);
  meet_equalities(w, w->lo, w->step, QP.equality_passes);
  product(&QP.A, w->step, 1, NULL, w->Ax0);
  scale_bounds(w, w->lo, w->hi);
  FOR_PACKS(j, QP.n) store(w->x0 + j, load(w->base + j) + load(w->step + j));
  w->x0_size = size_of_x(w, w->x0);
}

// How many rows have a bound nearer to 0 than this, in the solver's units.
CORE_FUNCTION int bounds_within(const Work* w, real distance) {
  int count = 0;
  for (int i = 0; i < QP.m; ++i) {
    const real bound = magnitude(is_finite(w->l[i]) && w->l[i] != 0 ? w->l[i] : w->u[i]);
    count += bound > 0 && bound < distance * QP.even_norm[i];
  }
  return count;
}

// A linear cost gives the proximal weight no unit, so `stretch`, a power of 2, divides it to suit
// the sample. The first step goes 1e4 times as far as the median bound: far enough that it mostly
// ends on the optimal vertex, and near enough that its rounding hides no row.
CORE_FUNCTION void stretch_proximal_step(Work* w) {
  real slope = w->q_size;
  for (int i = 0; i < QP.m && w->q_size == 0; ++i) {
    if (SOFT.linear[i] < ENDLESS) slope = larger(slope, SOFT.linear[i] * QP.even_norm[i]);
  }
  const real reach = slope * QP.condition / BY_PRECISION(1e4, 1e1),
             most = BY_PRECISION(1e250, 1e25);
  const int middle = bounds_within(w, ENDLESS) / 2;
  real stretch = 1;
  if (bounds_within(w, most * reach) > middle && bounds_within(w, reach / most) <= middle) {
    while (bounds_within(w, stretch * reach) <= middle) stretch *= 256;
    while (bounds_within(w, stretch * reach) > middle) stretch /= 256;
    while (bounds_within(w, 2 * stretch * reach) <= middle) stretch *= 2;
  }
  w->stretch = stretch;
  set_all(w->base, QP.n, 0);
  copy_all(w->q, QP.n, w->base_gradient);
  move_x0(w);
}
