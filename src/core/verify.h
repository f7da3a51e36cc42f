// Puts x and y to the KKT check.

// The rows with multipliers are listed first, and then the others that the check must see.
CORE_FUNCTION Trial answer_on_trial(Work* w) {
  int count = w->priced_count;
  FOR_EACH(k, basis_size(w)) {
    w->listed[count + k] = QP.basis[k];
    w->y[QP.basis[k]] = 1;
  }
  count += basis_size(w);
  for (int i = 0; i < QP.m; ++i) {
    if (w->y[i] != 0 || (w->l[i] <= w->Ax[i] && w->Ax[i] <= w->u[i])) continue;
    ONCE w->listed[count] = i;
    ++count;
  }
  FOR_EACH(k, basis_size(w)) w->y[QP.basis[k]] = w->basis_y[k];
  const Trial trial = {w, w->x, w->y, w->Ax, w->Px, w->Aty, w->listed, count};
  return trial;
}

CORE_FUNCTION void record(Work* w, Findings found, Tolerances within) {
  w->status = is_optimal(found, within) ? SOLVED : BUDGET_SPENT;
  w->violation = found.violation;
  w->complementarity = found.complementarity;
  w->stationarity = found.stationarity;
  w->objective = found.objective;
  w->worst_row = found.worst_row;
  w->rows_are_exact = larger(w->violation, w->complementarity) <= BY_PRECISION(1e-11, 4e-6);
}

// Most answers pass the conditions on the rows with room to spare: without a floor, and with no
// multiplier past a linear weight. Such a row belongs on the bound of its multiplier's sign, or
// within both if it has none. `sizes` are at most the rows' terms. True if that shows it solved.
CORE_FUNCTION int rows_pass_plainly(Work* w, In sizes, Findings found, Tolerances within) {
  const Pack zero = spread(0), tolerance = spread(within.tolerance);
  Pack violation = zero, misplaced = zero, worst = zero, penalty = zero;
  Mask passes = always(), is_exact = always();
  FOR_PACKS(i, QP.m) {
    const Pack y = load(w->y + i), value = load(w->Ax + i), l = load(w->l + i), u = load(w->u + i);
    if (whole_pack(both(y == zero, both(l <= value, value <= u)))) continue;
    const Pack weight = load(SOFT.linear + i),
               outside = greatest(greatest(value - u, l - value), zero);
    const Pack bound = choose(y > zero, u, choose(zero > y, l, least(greatest(value, l), u)));
    const Pack off = absolute(value - bound);
    const Pack own = tolerance * absolute(bound),
               rest = spread(within.slack) * absolute(load(sizes + i));
    const Pack inverse = spread(1) / (own + rest + spread(BY_PRECISION(1e-300, 1e-36)));
    Pack hard = outside;
    if (!whole_pack(weight == spread(ENDLESS))) {
      hard = choose(weight == spread(ENDLESS), outside, zero);
      passes = both(passes, absolute(y) + tolerance * absolute(y) <= weight);
      penalty = penalty + (outside - hard) * (least(weight, spread(BY_PRECISION(1e308, 1e38))) +
                                              outside * load(SOFT.quadratic + i) * spread(0.5));
    }
    passes = both(passes, off + off - own - rest <= zero);
    is_exact = both(is_exact, off <= own * spread(1e-3) + rest * spread(0.1));
    violation = greatest(violation, hard * inverse);
    misplaced = greatest(misplaced, choose(y == zero, off - hard, off) * inverse);
    worst = greatest(worst, hard);
  }
  if (!every_lane(passes)) return 0;
  found.violation = within.tolerance * max_of_lanes(violation);
  found.complementarity = within.tolerance * max_of_lanes(misplaced);
  found.worst_row = max_of_lanes(worst);
  const real paid = sum_of_lanes(penalty);
  found.objective += paid;
  record(w, found, within);
  w->rows_are_exact = (w->rows_are_exact | every_lane(is_exact)) &
                      (paid <= within.tolerance * magnitude(found.objective));
  return w->status == SOLVED;
}

// Equalities mostly have a bound of 0, and so need their terms.
CORE_FUNCTION void verify_rows(Work* w, real stationarity, real objective, Tolerances within) {
  Findings found = {0, 0, stationarity, objective, 0, 0};
  if (QP.equality_count > 0) copy_all(w->Ax, QP.m, w->by_row);
  FOR_EACH(k, QP.equality_count)
  w->by_row[QP.equalities[k]] = terms_of(&QP.A, QP.equalities[k], w->x);
  if (rows_pass_plainly(w, QP.equality_count > 0 ? w->by_row : w->Ax, found, within)) return;
  const Trial trial = answer_on_trial(w);
  const Sizes no_floor = {0, 0, 0, 0};
  check_rows(&trial, no_floor, within, &found);
  record(w, found, within);
}

// gradient = Px + q + A'y. Returns its largest entry over |Px| + |q| + |A'y|, or NaN.
CORE_FUNCTION real find_gradient(Work* w) {
  Pack worst = spread(0);
  Mask finite = always();
  if (basis_size(w) > 0 && !w->is_refined) {  // the equalities take up what they can
    FOR_PACKS(j, QP.n) store(w->gradient + j, load(w->Px + j) + load(w->q + j));
    sum_of_rows(&QP.A, w->listed, w->priced_count, w->y, 1, w->gradient, w->gradient);
    product(&QP.prices, w->gradient, -1, NULL, w->basis_y);
  }
  FOR_EACH(k, basis_size(w)) w->y[QP.basis[k]] = w->basis_y[k];
  if (QP.At.rows > 0) {
    product(&QP.At, w->y, 1, NULL, w->Aty);
  } else {
    sum_of_rows(&QP.A, w->listed, w->priced_count, w->y, 1, NULL, w->Aty);
    if (basis_size(w) > 0) sum_of_rows(&QP.A, QP.basis, QP.basis_count, w->y, 1, w->Aty, w->Aty);
  }
  FOR_PACKS(j, QP.n) {
    const Pack Px = load(w->Px + j), q = load(w->q + j), Aty = load(w->Aty + j);
    const Pack sum = Px + q + Aty, size = absolute(Px) + absolute(q) + absolute(Aty);
    store(w->gradient + j, sum);
    worst = greatest(worst, choose(size > spread(0), absolute(sum) / size, spread(0)));
    finite = both(finite, spread(ENDLESS) > size * absolute(load(w->x + j)));
  }
  return every_lane(finite) ? max_of_lanes(worst) : NOT_A_NUMBER;
}

// The rounding error of that gradient, in the solver's units.
CORE_FUNCTION real gradient_rounding(const Work* w) {
  return 32 * EPSILON *
         (QP.P_norm * size_of_x(w, w->x) + size_of_gradient(w, w->Px) +
          size_of_gradient(w, w->Aty));
}

// Soft rows that belong within their bounds lie just outside, and their linear weights make that
// count in the objective.
CORE_FUNCTION int pays_for_rounding(const Work* w, real tolerance) {
  Pack paid = spread(0);
  FOR_PACKS(i, QP.m) {
    const Pack value = load(w->Ax + i), weight = load(SOFT.linear + i);
    const Pack outside = greatest(load(w->l + i) - value, value - load(w->u + i));
    const Mask belongs_within =
        both(weight > absolute(load(w->y + i)) * spread(1 + tolerance), spread(ENDLESS) > weight);
    paid = paid + choose(both(belongs_within, outside > spread(0)), outside * weight, spread(0));
  }
  return sum_of_lanes(paid) > tolerance * magnitude(w->objective);
}

// P's condition magnifies what the rows are off by, and their multipliers put a price on it.
CORE_FUNCTION void weigh_row_errors(Work* w, real tolerance) {
  if (!QP.singular && w->rows_are_exact) return;
  const Pack zero = spread(0);
  const Pack near =
      spread(larger(32 * EPSILON, tolerance / QP.root_condition) * size_of_x(w, w->x));
  Pack costs = zero;
  Mask is_near = always();
  FOR_PACKS(i, QP.m) {
    const Pack y = load(w->y + i), weight = load(SOFT.linear + i), value = load(w->Ax + i);
    if (whole_pack(y == zero)) continue;
    const Pack size = choose(absolute(y) * spread(1 + tolerance) > weight, zero, absolute(y));
    const Pack excess = choose(y > zero, value - load(w->u + i), load(w->l + i) - value);
    const Pack price = choose(excess > zero, choose(spread(ENDLESS) > weight, weight, size), size);
    is_near =
        both(is_near, choose(size > zero, absolute(excess), zero) <= near * load(QP.even_norm + i));
    costs = costs + choose(size > zero, absolute(excess) * price, zero);
  }
  const real cost = sum_of_lanes(costs) / larger(1, magnitude(w->objective));
  w->is_rough |= !w->rows_are_exact && (!every_lane(is_near) || cost > 10 * tolerance);
  w->is_rough |= !w->has_passed && pays_for_rounding(w, tolerance);
  // Far out along a flat direction, rounding in a row's terms would excuse its whole bound.
  if (QP.singular && cost * cost > tolerance) {
    w->status = BUDGET_SPENT;
    w->complementarity = cost;
  }
}

// Most answers pass without the sums of terms and the floors, which only widen the conditions.
CORE_FUNCTION void verify(Work* w, Tolerances within) {
  product(&QP.P, w->x, 1, NULL, w->Px);
  const real stationarity = find_gradient(w);
  w->status = BUDGET_SPENT;
  if (stationarity <= smaller(within.tolerance, (real)1e-3)) {
    const real objective = inner_product(w->x, w->Px, QP.n) / 2 + inner_product(w->x, w->q, QP.n);
    verify_rows(w, stationarity, objective, within);
  }
  if (w->status != SOLVED) {
    const Trial trial = answer_on_trial(w);
    record(w, check_kkt(&trial, within), within);
  }
  w->is_rough = 0;
  if (w->status == SOLVED) weigh_row_errors(w, within.tolerance);
}
