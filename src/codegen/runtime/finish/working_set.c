// The working set, with LDL' = S = G_W G_W' + diag(compliance). Row k of `factor` holds that of L
// left of the diagonal, then D's entry.

static real* factor_row(Work* w, int k) { return w->factor + (int32_t)k * (k + 1) / 2; }

// b = (LD)^-1 b
static void solve_forward(Work* w, real* b) {
  for (int k = 1; k < w->size; ++k) b[k] -= inner_product(factor_row(w, k), b, k);
  for (int k = 0; k < w->size; ++k) b[k] /= factor_row(w, k)[k];
}

// b = L'^-1 b
static void solve_backward(Work* w, real* b) {
  for (int k = (int)w->size - 1; k > 0; --k) add_multiple(factor_row(w, k), k, -b[k], b);
}

// z = g - G_W'c for the row g, with c in `direction`. Returns |z|^2 + sum of compliance c^2.
static real find_remainder(Work* w, int row) {
  real distance2 = 0;
  fill(w->z, PREFIX_VARIABLES, 0);
  add_row(G[row], 1, w->z);
  for (int k = 0; k < w->size; ++k) {
    const int other = (int)w->slots[k];
    const real c = w->direction[k];
    if (c == 0) continue;
    add_row(G[other], -c, w->z);
    distance2 += compliance_on(w, other, w->side[other]) * c * c;
  }
  for (int j = 0; j < PREFIX_VARIABLES; ++j) distance2 += w->z[j] * w->z[j];
  return distance2;
}

typedef struct {
  real distance2;  // of the row from the span of the working set
  real scale2;     // the size that its rounding error is relative to
} Projection;

// Leaves c = S^-1 G_W g in `direction`, and the row's part of L in `column`. A small distance would
// be lost in g'g - c'Sc, so further passes correct c and the remainder itself is measured.
static Projection project(Work* w, int row) {
  Projection projection;
  fill(w->direction, (int)w->size, 0);
  fill(w->column, (int)w->size, 0);
  for (int pass = 0; pass < PROJECTION_PASSES; ++pass) {
    find_remainder(w, row);
    for (int k = 0; k < w->size; ++k) {
      const int other = (int)w->slots[k];
      w->correction[k] =
          dot(G[other], w->z) - compliance_on(w, other, w->side[other]) * w->direction[k];
    }
    solve_forward(w, w->correction);
    for (int k = 0; k < w->size; ++k) w->column[k] += w->correction[k];
    solve_backward(w, w->correction);
    for (int k = 0; k < w->size; ++k) w->direction[k] += w->correction[k];
  }
  projection.distance2 = find_remainder(w, row);
  projection.scale2 = rows[row].length2;
  for (int k = 0; k < w->size; ++k) {
    projection.scale2 += rows[w->slots[k]].length2 * w->direction[k] * w->direction[k];
  }
  return projection;
}

// Adds the row that was projected last. There must be room.
static void append(Work* w, int row, int32_t side, real pivot) {
  real* L = factor_row(w, (int)w->size);
  copy(w->column, (int)w->size, L);
  L[w->size] = pivot;
  w->slots[w->size++] = row;
  w->side[row] = side;
}

// The rows below take up the lost column as an update of rank one, alpha pp'.
static void remove_slot(Work* w, int slot) {
  real* p = w->column;
  real* beta = w->correction;
  real alpha = factor_row(w, slot)[slot];
  w->side[w->slots[slot]] = 0;
  for (int k = slot + 1; k < w->size; ++k) {
    const real* from = factor_row(w, k);
    real* to = factor_row(w, k - 1);
    real rest = from[slot];
    copy(from, slot, to);
    for (int j = slot + 1; j < k; ++j) {
      rest -= p[j] * from[j];
      to[j - 1] = from[j] + beta[j] * rest;
    }
    const real pivot = from[k] + alpha * rest * rest;
    p[k] = rest;
    beta[k] = alpha * rest / pivot;
    alpha *= from[k] / pivot;
    to[k - 1] = pivot;
    w->slots[k - 1] = w->slots[k];
  }
  --w->size;
}

// From the multipliers as they are, without the rows that nearly depend on earlier ones.
static void rebuild(Work* w) {
  const real least = (real)(PREFIX_FLOAT32 ? 1e-4 : 1e-6);
  w->size = 0;
  for (int i = 0; i < PREFIX_ROWS; ++i) {
    const Penalty* penalty = penalty_of(w, i);
    const real lambda = w->lambda[i];
    w->side[i] = 0;
    if (lambda == 0 || (penalty->compliance == ENDLESS && magnitude(lambda) >= penalty->kink)) {
      continue;
    }
    const int32_t side = side_towards(w, i, -lambda);
    const real pivot = project(w, i).distance2 + compliance_on(w, i, side);
    if (w->size < PREFIX_SLOTS && pivot > least * rows[i].length2) {
      append(w, i, side, pivot);
    } else {
      w->lambda[i] = 0;
    }
  }
}
