// For a well-conditioned P, set-up proves a bound that spares most samples the products with P and
// A'. In the solver's units, and with all rounding, no entry of Px + q + A'y passes
//
//     x0_error max |q_j| + sum of recovery_error_i |lambda_i|
//
// at x = -Hq - R'lambda. Where that meets the tolerance it implies the condition of kkt.h.

CORE_FUNCTION int has_bound(const Work* w) {
  return HAS_ELIMINATED_EQUALITIES && QP.x0_error <= QP.exact.tolerance;
}

// The residual of stationarity that such a bound proves, or infinity. An entry whose q_j is too
// small for the bound to settle it is worked out, if they are few. y counts on `count` listed rows.
CORE_FUNCTION real proven_stationarity(const Work* w, real bound, In q, In x, int count) {
  const real tolerance = QP.exact.tolerance, enough = bound / tolerance;
  if (bound < tolerance * w->least_q) return bound / w->least_q;
  long open = 0;
  for (int j = 0; j < QP.n; ++j) open += !(magnitude(q[j]) * QP.x_unit[j] >= enough);
  if (open * (QP.n + 8L * count + 64) > QP.n * (QP.n + 32L) / 2) return ENDLESS;
  for (int j = 0; j < QP.n; ++j) {
    if (magnitude(q[j]) * QP.x_unit[j] >= enough) continue;
    const real Px = row_product(&QP.P, j, x);
    real Aty = 0;
    for (int k = 0; k < count; ++k) Aty += entry(&QP.A, w->listed[k], j) * w->y[w->listed[k]];
    // Twice, as the check adds up in another order.
    const real residual = 2 * magnitude(Px + q[j] + Aty);
    const real allowed = tolerance * (magnitude(Px) + magnitude(q[j]) + magnitude(Aty));
    if (residual <= allowed) continue;
    if (!(residual <= allowed + QP.exact.rounding * terms_of(&QP.P, j, x))) return ENDLESS;
  }
  return tolerance;
}

// In place of `verify`, in the first round. True if the answer is solved and not rough.
CORE_FUNCTION int verify_by_bound(Work* w) {
  if (!has_bound(w)) return 0;
  // Rounding x0 - R'lambda, and putting x on a bound, move it by up to this.
  const real moved = 33 * EPSILON * w->x0_size, tolerance = QP.exact.tolerance;
  real bound = QP.x0_error * w->q_size + QP.P_norm * moved, rows_cost = 0;
  for (int k = 0; k < w->support_count; ++k) {
    const int i = w->support[k];
    bound += magnitude(w->lambda[i]) * QP.recovery_error[i];
    rows_cost += w->y[i] * w->Ax[i];
  }
  const real x_size = size_of_x(w, w->x);
  if (!(bound < tolerance * w->q_size && moved * QP.condition <= tolerance * x_size)) return 0;
  const real stationarity = proven_stationarity(w, bound, w->q, w->x, w->priced_count);
  if (!(stationarity <= tolerance)) return 0;
  // With Px = -q - A'y, the cost is (q'x - y'Ax)/2.
  verify_rows(w, stationarity, (inner_product(w->q, w->x, QP.n) - rows_cost) / 2, QP.exact);
  w->is_rough = 0;
  weigh_row_errors(w, tolerance);
  return w->status == SOLVED && !w->is_rough;
}

// Whether each value +- reach |A_i| lies within its bounds, which need no padding.
CORE_FUNCTION int is_inside(const Work* w, In l, In u, In values, real reach) {
  Mask inside = always();
  FOR_PACKS(i, QP.m) {
    const Pack value = load(values + i), margin = spread(reach) * load(QP.norm + i);
    inside = both(inside, both(load_or(l + i, QP.m - i, -ENDLESS) <= value - margin,
                               value + margin <= load_or(u + i, QP.m - i, ENDLESS)));
  }
  return every_lane(inside);
}

// |x0 - anchor|, and more than the rounding and underflow of either's product with a unit vector.
CORE_FUNCTION real distance_from_anchor(const Work* w) {
  const real rounding = 8 * (real)QP.n * EPSILON;
  Pack squares = spread(0);
  FOR_PACKS(j, QP.n) {
    const Pack x = load(w->x0 + j);
    const Pack gap = absolute(x - load(w->anchor_x + j)) + spread(rounding) * absolute(x);
    squares = squares + gap * gap;
  }
  return square_root(sum_of_lanes(squares)) * (1 + rounding) + BY_PRECISION(1e-140, 1e-18);
}

// In most samples x0 is the answer, and this shows it without a copy of the sample. The anchor is
// an earlier x0 that met its bounds. As |A_i(x0 - anchor)| <= |A_i| |x0 - anchor|, it often proves
// that this one does, without a product with A. If false, x0 and Ax0 are in place.
CORE_FUNCTION int x0_is_optimal(Work* w, In q, In l, In u) {
  newton_step(w, q, -1, NULL, w->x0);
  const int is_near = w->has_anchor && is_inside(w, l, u, w->anchor_Ax, distance_from_anchor(w));
  if (!is_near) {
    product(&QP.A, w->x0, 1, NULL, w->Ax0);
    w->has_anchor =
        is_inside(w, l, u, w->Ax0, 0) && largest_entry(w->Ax0, NULL, QP.m) < INFINITE_BOUND;
    if (!w->has_anchor) return 0;
    copy_all(w->x0, QP.n, w->anchor_x);
    copy_all(w->Ax0, QP.m, w->anchor_Ax);
  }
  Pack products = spread(0);
  FOR_PACKS(j, QP.n) products = products + load_or(q + j, QP.n - j, 0) * load(w->x0 + j);
  w->objective = sum_of_lanes(products) / 2;
  measure_q(w, q);
  w->stationarity = proven_stationarity(w, QP.x0_error * w->q_size, q, w->x0, 0);
  if (!(w->stationarity <= QP.exact.tolerance && is_finite(w->objective))) {
    if (is_near) product(&QP.A, w->x0, 1, NULL, w->Ax0);
    return 0;
  }
  copy_all(w->x0, QP.n, w->x);
  if (!w->y_is_zero) set_all(w->y, QP.m, 0);
  w->y_is_zero = 1;
  w->violation = w->complementarity = w->worst_row = 0;
  w->status = SOLVED;
  return 1;
}
