// New P and A for the lazy form. Both come row by row, with no padding. An update declines what it
// cannot vouch for, which is left to a whole set-up, and then the old matrices stay.

CORE_FUNCTION Out slice_of_P(const Work* w, Out both, int which) {
  return both + (long)which * PADDED(QP.n) * PADDED(QP.n);
}

// Makes `data` describe the matrices that w holds. Its sizes and settings stay.
CORE_FUNCTION void describe_lazy_form(Work* w, Data* data, Penalties* penalties) {
  const int n = data->n;
  data->free = n;
  data->P = stored_matrix(w->both_P + (long)w->which_P * PADDED(n) * PADDED(n), NULL, n, n);
  data->A = stored_matrix(w->A, w->A_spans, data->m, n);
  data->G = stored_matrix(w->G, NULL, data->m, n);
  data->P_root = w->P_root;
  data->x_scale = w->x_scale;
  data->x_unit = w->x_unit;
  data->scale = w->scale;
  data->even_norm = w->even_norm;
  data->length2 = w->length2;
  data->inverse_length = w->inverse_length;
  data->bounded_variable = w->bounded_variable;
  data->fixed_rows = w->fixed_rows;
  data->fixed_count = w->fixed_count;
  data->P_norm = w->linear ? 0 : 1;  // at least
  data->condition = w->condition;
  data->root_condition = w->root_condition;
  data->singular = w->singular;
  data->linear = w->linear;
  penalties->kink = w->kink;
  penalties->compliance = w->compliance;
}

// The sum of |A_ij| over the rows that relate variable j to another.
CORE_FUNCTION real column_size(In A, int m, int n, int j) {
  real sum = 0;
  for (In row = A; row < A + (long)m * n; row += n) {
    int other = 0;
    while (row[j] != 0 && other < n && (other == j || row[other] == 0)) ++other;
    if (other < n) sum += magnitude(row[j]);
  }
  return sum;
}

CORE_FUNCTION int is_near(real a, real b) { return a <= 100 * b && b <= 100 * a; }

// P_root and x_scale into `kept_x` and `z`. Returns how many variables are flat, or -1.
CORE_FUNCTION int choose_units(Work* w, In P, In A, KnownUnits known) {
  const int n = QP.n;
  Out root = w->kept_x, scale = w->z;
  real least = ENDLESS, most = 0;
  set_all(root, n, 0);
  FOR_EACH(j, n) root[j] = P[(long)j * n + j];
  for (int j = 0; j < n; ++j) {
    least = smaller(root[j], least);
    most = larger(most, root[j]);
  }
  if (!(least >= 0 && most < BY_PRECISION(1e100, 1e20))) return -1;
  FOR_PACKS(j, n) store(root + j, square_roots(load(root + j)));
  copy_all(root, n, scale);
  if (least > BY_PRECISION(1e-14, 1e-12) * most && least > BY_PRECISION(1e-100, 1e-20)) return 0;

  // A weight may be switched on or off, and a variable may leave the rows, as a lifted foot's force
  // does. Any other large change may be one of units.
  int flat = 0;
  if (!known.root || (known.linear && most > 0)) return -1;
  for (int j = 0; j < n; ++j) {
    const int was_flat = known.scale[j] != known.root[j];
    if (was_flat ? 100 * root[j] >= known.scale[j] : is_near(root[j], known.root[j])) continue;
    if (!is_near(root[j], known.root[j]) && !(root[j] == 0 && most > 0)) return -1;
    const real column = column_size(A, QP.m, n, j);
    if (column > 0 && !is_near(column, known.column[j])) return -1;
    ONCE scale[j] = known.scale[j];
    ++flat;
  }
  return flat;
}

CORE_FUNCTION int is_one_triangle(In P, int n) {
  int upper = 0, lower = 0;
  for (int i = 0; i < n && !(upper && lower); ++i) {
    for (int j = 0; j < i; ++j) {
      lower |= P[(long)i * n + j] != 0;
      upper |= P[(long)j * n + i] != 0;
    }
  }
  return !(upper && lower);
}

// `whole` = P in full. False unless P is finite, and one triangle or symmetric but for rounding.
CORE_FUNCTION int make_symmetric(Work* w, In P, In root, Out whole) {
  const int n = QP.n, stride = PADDED(n);
  const Pack yes = spread(1);
  Pack is_far = spread(0);
  copy_rows(P, n, n, whole, NULL);
  if (is_symmetric(whole, n)) return 1;
  transpose(whole, n, w->W);
  const int is_triangle = is_one_triangle(P, n);
  for (int i = 0; i < n; ++i) {
    Out row = whole + (long)i * stride;
    FOR_PACKS(j, n) {
      const Pack a = load(row + j), b = load(w->W + (long)i * stride + j);
      const Pack size = greatest(spread(root[i]) * load(root + j), absolute(a));
      is_far = choose(absolute(a - b) <= spread((real)5e-7) * size, is_far, yes);
      store(row + j, (a + b) * spread(is_triangle ? 1 : (real)0.5));
    }
    ONCE row[i] = P[(long)i * n + i];
  }
  return is_triangle || !any_lane(is_far);
}

// V and W of P + diag(share |P_jj| + weight scale_j^2). Returns the largest scale_j^2 H_jj, which
// is not finite unless that matrix is definite.
CORE_FUNCTION real factor_cost(Work* w, In P, In root, In scale, real share, real weight) {
  const RowMatrix W = stored_matrix(w->W, NULL, QP.n, QP.n);
  FOR_PACKS(j, QP.n) {
    const Pack r = load(root + j), d = load(scale + j);
    store(w->form_z + j, spread(share) * r * r + spread(weight) * d * d);
  }
  if (!invert_cholesky_factor(P, w->form_z, QP.n, w->V, w->W)) return ENDLESS;
  squared_lengths(&W, w->form_z);
  FOR_PACKS(j, QP.n) store(w->form_z + j, load(w->form_z + j) * load(scale + j));
  return largest_entry(w->form_z, scale, QP.n);
}

// rho is small, so that few proximal steps are needed; not smaller, since it bounds the condition.
// The sum of squared eigenvalues over n is near the largest where that is far above 1.
CORE_FUNCTION real proximal_weight(const Work* w, In P, In scale) {
  Pack squares = spread(0);
  for (int i = 0; i < QP.n; ++i) {
    FOR_PACKS(j, QP.n) {
      const Pack d = load(scale + j) * spread(scale[i]);
      const Pack even = choose(d > spread(0), load(P + (long)i * PADDED(QP.n) + j) / d, d);
      squares = squares + even * even;
    }
  }
  return BY_PRECISION(1e-7, 1e-3) * larger(sum_of_lanes(squares) / (real)QP.n, 1);
}

// Factors a new P, and makes it the solver's.
CORE_FUNCTION int take_cost(Work* w, In given_P, In A, KnownUnits known) {
  const real most_condition = BY_PRECISION(1e13, 1e6);
  const int flat = choose_units(w, given_P, A, known);
  In root = w->kept_x, scale = w->z;
  Out P = slice_of_P(w, w->both_P, 1 - w->which_P);
  if (flat < 0 || !make_symmetric(w, given_P, root, P)) return 0;
  real condition = flat > 0 ? ENDLESS : factor_cost(w, P, root, scale, 0, 0), weight = 0;
  if (!(condition < most_condition)) {
    const real raised = factor_cost(w, P, root, scale, BY_PRECISION(1e-9, 1e-5), 512 * EPSILON);
    if (!(raised < ENDLESS)) return 0;  // not convex
    weight = proximal_weight(w, P, scale);
    condition = factor_cost(w, P, root, scale, 0, weight);
    if (!(condition < most_condition)) return 0;
  }
  w->which_P = 1 - w->which_P;
  w->rho = weight;
  w->singular = weight > 0;
  w->linear = flat == QP.n && known.linear;
  w->condition = larger(condition, 1);
  w->root_condition = square_root(w->condition);
  FOR_PACKS(j, QP.n) {
    const Pack d = load(scale + j);
    store(w->P_root + j, load(root + j));
    store(w->x_scale + j, d);
    store(w->x_unit + j, choose(d > spread(0), spread(1) / d, d));
  }
  return 1;
}

// E gives each row the size 1 in the solver's units. y stays as it is.
CORE_FUNCTION void take_rows(Work* w, In A) {
  const Pack zero = spread(0), endless = spread(ENDLESS);
  const RowMatrix rows = stored_matrix(w->A, w->A_spans, QP.m, QP.n);
  Pack has_fixed = zero;
  copy_rows(A, QP.m, QP.n, w->A, w->A_spans);
  all_terms(&rows, w->x_unit, w->even_norm);
  FOR_PACKS(i, QP.m) {
    const Pack norm = load(w->even_norm + i), inverse = spread(1) / norm;
    const Pack e = choose(endless > inverse, inverse, zero), W = load(SOFT.quadratic + i);
    const Pack y = load(w->scale + i) * load(w->lambda + i);
    store(w->lambda + i, choose(e > zero, y * norm, zero));
    store(w->scale + i, e);
    store(w->length2 + i, zero);
    const Pack last = load(w->inverse_length + i);
    store(w->inverse_length + i,
          choose(e > zero, choose(last > zero, last, spread(1 / w->root_condition)), zero));
    store(w->kink + i, choose(e > zero, load(SOFT.linear + i) * norm, endless));
    store(w->compliance + i, choose(W > zero, e * e / W, endless));
    has_fixed = choose(load_or(w->scale + i, QP.m - i, 1) > zero, has_fixed, spread(1));
  }
  w->fixed_count = w->has_factor = 0;
  if (!any_lane(has_fixed)) return;
  note_new_multipliers(w);
  for (int i = 0; i < QP.m; ++i) {
    ONCE w->fixed_rows[w->fixed_count] = i;
    w->fixed_count += w->scale[i] == 0;
  }
}

CORE_FUNCTION int is_moderate(In v, long count) {
  Mask is_small = always();
  FOR_PACKS(k, count)
  is_small =
      both(is_small, spread(BY_PRECISION(1e100, 1e15)) > absolute(load_or(v + k, count - k, 0)));
  return every_lane(is_small);
}

// False if it declines. Otherwise `describe_lazy_form` must follow.
CORE_FUNCTION int update_matrices(Work* w, In P, In A, KnownUnits known) {
  if (!is_moderate(A, (long)QP.m * QP.n)) return 0;
  if (take_cost(w, P, A, known)) {
    take_rows(w, A);
    return 1;
  }
  if (w->condition > 0)  // the attempt has spoilt the old factor
    factor_cost(w, slice_of_P(w, w->both_P, w->which_P), w->P_root, w->x_scale, 0, w->rho);
  return 0;
}
