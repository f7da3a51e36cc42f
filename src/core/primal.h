// From the multipliers to the x and y on trial, and Ax.

CORE_FUNCTION void set_price(Work* w, int row, real y) {
  ONCE {
    w->y[row] = y;
    w->listed[w->priced_count] = row;
  }
  w->priced_count += y != 0;
}

// y = E lambda. A soft row that no multiplier moves has |y| = w + Wd where it is violated.
CORE_FUNCTION void price_rows(Work* w) {
  set_all(w->y, QP.m, 0);
  w->priced_count = 0;
  for (int k = 0; k < w->support_count; ++k)
    set_price(w, w->support[k], QP.scale[w->support[k]] * w->lambda[w->support[k]]);
  for (int k = 0; QP.fixed_count > basis_size(w) && k < QP.fixed_count; ++k) {
    const int i = QP.fixed_rows[k];
    const real a = w->Ax[i], excess = a > w->u[i] ? a - w->u[i] : a < w->l[i] ? a - w->l[i] : 0;
    if (SOFT.linear[i] < ENDLESS && excess != 0)
      set_price(w, i, with_sign(SOFT.linear[i], excess) + SOFT.quadratic[i] * excess);
  }
}

// A variable that lies on its bound to rounding gets the bound's exact value.
CORE_FUNCTION void put_on_bounds(Work* w, real rounding) {
  const real zero_rounding = larger(rounding, 32 * EPSILON * w->x0_size);
  for (int k = 0; k < w->support_count; ++k) {
    const int i = w->support[k], j = QP.bounded_variable[i];
    if (j < 0) continue;
    const real a = entry(&QP.A, i, j), limit = pick(w->lambda[i] > 0, w->l[i], w->u[i]);
    const real bound = a == 1 ? limit : limit / a;
    const real gap = QP.x_scale[j] * magnitude(w->x[j] - bound);
    ONCE w->x[j] = pick(gap <= (bound == 0 ? zero_rounding : rounding), w->x[j], bound);
  }
}

// x = x0 - stretch R'lambda
CORE_FUNCTION void recover_x(Work* w, int is_exact) {
  w->is_refined = 0;
  w->step_size = w->x0_size;
  if (w->support_count == 0 && !QP.linear) {
    copy_all(w->x0, QP.n, w->x);
    copy_all(w->Ax0, QP.m, w->Ax);
  } else {
    response(w, w->support, w->support_count, w->lambda, -w->stretch, w->x0, w->x);
    if (is_exact) put_on_bounds(w, 32 * EPSILON * w->x0_size);
    product(&QP.A, w->x, 1, NULL, w->Ax);
  }
  price_rows(w);
}

// The eliminated equalities take up what a round's step should leave of the gradient, with the step
// in x and A' times the change of y in Aty. Once added to the base, the step has lost bits, and the
// equalities would spread that error over small entries.
CORE_FUNCTION void reprice_equalities(Work* w) {
  product(&QP.P, w->x, 1, w->Aty, w->gradient);
  add_all(w->base_gradient, QP.n, 1, w->gradient);
  product(&QP.prices, w->gradient, -1, NULL, w->by_basis);
  const real left = size_of_gradient(w, w->gradient);
  const real largest = largest_entry(w->y, QP.even_norm, QP.m);
  FOR_EACH(k, QP.basis_count) {
    const real norm = QP.even_norm[QP.basis[k]], y = w->basis_y[k] + w->by_basis[k];
    w->basis_y[k] =
        is_trace(norm * y, norm * w->by_basis[k], largest, left, QP.exact.rounding) ? 0 : y;
  }
}

// In a later round, x = x0 - stretch H A'E change. Unlike R'change, that sum cancels in the data as
// given, so what is left of it between nearly parallel rows keeps its digits.
CORE_FUNCTION void refine_x(Work* w) {
  FOR_EACH(k, w->touched_count) {
    const int i = w->touched[k];
    w->by_row[i] = QP.scale[i] * w->change[i];
  }
  sum_of_rows(&QP.A, w->touched, w->touched_count, w->by_row, 1, NULL, w->Aty);
  newton_step(w, w->Aty, -w->stretch, w->step, w->x);
  w->step_size = larger(size_of_x(w, w->step), size_of_x(w, w->x));
  if (basis_size(w) > 0) reprice_equalities(w);
  FOR_EACH(j, QP.n) {
    const real moved = w->x[j], x = w->base[j] + moved, d = QP.x_scale[j];
    w->x[j] = is_trace(d * x, d * moved, 0, w->step_size, QP.exact.rounding) ? 0 : x;
  }
  put_on_bounds(w, round_noise(QP.exact.rounding) * w->step_size);
  product(&QP.A, w->x, 1, NULL, w->Ax);
  price_rows(w);
}

// A row without a multiplier is plainly outside its bounds, so no check is worth making.
CORE_FUNCTION int misses_idle_row(const Work* w) {
  const Pack near = spread(QP.exact.slack * w->x0_size);
  Mask is_close = always();
  FOR_PACKS(i, QP.m) {
    const Pack value = load(w->Ax + i),
               outside = greatest(load(w->l + i) - value, value - load(w->u + i));
    is_close = both(is_close, choose(load(w->y + i) == spread(0), outside, spread(0)) <=
                                  near * load(QP.even_norm + i));
  }
  return !every_lane(is_close);
}
