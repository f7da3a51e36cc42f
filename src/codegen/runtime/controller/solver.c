// What planner.h asks of the solver.

// The cost is (x - x0)'P(x - x0)/2. Taking x0 straight from theta loses no digits to P's condition.
static void pose_problem(Controller t) {
  Work* w = &t->work;
  multiply(x0_gain, PREFIX_VARIABLES, t->zeta + PREFIX_VARIABLES, w->x0);
  for (int j = 0; j < PREFIX_VARIABLES; ++j) w->q[j] = -dot(P[j], w->x0);
}

// The softened QP keeps multipliers of its own.
static void choose_solver(Controller t, int softened) {
#if PREFIX_BACKUP
  for (int i = 0; softened != t->softened && i < PREFIX_ROWS; ++i) {
    const real lambda = t->work.lambda[i];
    t->work.lambda[i] = t->other_lambda[i];
    t->other_lambda[i] = lambda;
  }
#endif
  t->softened = softened;
}

// In float32, where the multipliers of stiff limits leave few digits, a plan that misses the
// tolerance by a little still serves as a fallback.
static Attempt solve_sample(Controller t, int softened, int steps) {
  Work* w = &t->work;
  choose_solver(t, softened);
  kept_bounds(t, steps, w->l, w->u);
  for (int i = 0; i < PREFIX_ROWS; ++i) {
    const real shift = dot(bound_gain[i], t->zeta + PREFIX_VARIABLES);
    w->l[i] += shift;
    w->u[i] += shift;
  }
  const prefix_status status = find_answer(w, softened, BUDGET);
  const Attempt attempt = {(int)status, w->iterations,
                           !PREFIX_EXACT || w->residual <= (PREFIX_FLOAT32 ? 100 : 1) * TOLERANCE};
  copy(w->x, PREFIX_VARIABLES, t->zeta);
  if (!softened && steps == ALL_STEPS) t->residual = w->residual;
  return attempt;
}

static void forget_start(Controller t, int softened) {
  choose_solver(t, softened);
  fill(t->work.lambda, PREFIX_ROWS, 0);
}

static int keep_start(Controller t) {
  copy(t->work.lambda, PREFIX_KEPT_ROWS, t->progress);
  return 1;
}

static void restore_start(Controller t) {
  choose_solver(t, 0);
  copy(t->progress, PREFIX_KEPT_ROWS, t->work.lambda);
}

static real cost_slope(Controller t, int j) { return t->work.q[j]; }

static real active_bound(Controller t, int i) {
  const Work* w = &t->work;
  if (w->lambda[i] == 0) return 0;
  return (w->lambda[i] > 0 ? w->u[i] : w->l[i]) * rows[i].scale * rows[i].inverse_length;
}
