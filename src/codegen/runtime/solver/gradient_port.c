// The port of gradient_loop.h.

typedef struct {
  Work* work;
  int m;
  real *lambda, *v, *p, *step;
  real t_k;  // there is no table of the momentum's weights
} Iteration;

#define total(t, part) (part)

static void gradient_step(Iteration* t, const real* v) {
  Work* w = t->work;
  sum_of_rows(&QP.G, w->chosen, list_nonzeros(v, QP.m, w->chosen), v, 1, NULL, w->z);
  product(&QP.G, w->z, -1, v, t->p);
}

static real clip_row(Iteration* t, long i, real p) {
  const Bounds row = {t->work->lo[i], t->work->hi[i], cap_offsets[i], cap_slopes[i]};
  return p >= row.lo && p <= row.hi ? 0 : clip(row, p);
}

// k is 0, 1 or that which follows the last.
static real momentum_weight(Iteration* t, int k) {
  const real now = k == 0 ? 1 : k == 1 ? (real)1.618033988749895 : t->t_k;
  const real next = next_t(now);
  if (next_k(k, 0) > k) t->t_k = next;
  return (now - 1) / next;
}

static real residual_size(Iteration* t) { return largest_entry(t->p, residual_weights, t->m); }

static real x_size(Iteration* t) {
  Work* w = t->work;
  response(w, w->chosen, list_nonzeros(w->lambda, QP.m, w->chosen), w->lambda, -1, w->x0, w->x);
  return largest_entry(w->x, NULL, QP.n);
}
