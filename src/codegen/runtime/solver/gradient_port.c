// The port of gradient_loop.h.

typedef struct {
  Work* work;
  int m;
  real *lambda, *v, *p, *step;
  real t_k;  // there is no table of the momentum's weights
} Iteration;

static void gradient_step(Iteration* t, const real* v) {
  add_rows(G, v, t->work->z);
  for (int i = 0; i < PREFIX_ROWS; ++i) t->p[i] = v[i] - dot(G[i], t->work->z);
}

static real clip_row(Iteration* t, int i, real p) {
  const Penalty* penalty = penalty_of(t->work, i);
  const Bounds row = {t->work->lo[i], t->work->hi[i], penalty->cap_offset, penalty->cap_slope};
  return p >= row.lo && p <= row.hi ? 0 : clip(row, p);
}

// k is 0, 1 or that which follows the last.
static real momentum_weight(Iteration* t, int k) {
  const real now = k == 0 ? 1 : k == 1 ? (real)1.618033988749895 : t->t_k;
  const real next = next_t(now);
  if (next_k(k, 0) > k) t->t_k = next;
  return (now - 1) / next;
}

static real residual_size(Iteration* t) {
  real size = 0;
  for (int i = 0; i < PREFIX_ROWS; ++i) size = larger(size, rows[i].weight * magnitude(t->p[i]));
  return size;
}

static real x_size(Iteration* t) {
  recover(t->work, t->work->x0, t->lambda);
  return max_norm(t->work->x, PREFIX_VARIABLES);
}
