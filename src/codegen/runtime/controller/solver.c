// What planner.h asks of the solver.

// The cost is (x - x0)'P(x - x0)/2. Taking x0 straight from theta loses no digits to P's condition.
static void pose_problem(Controller t) {
  Work* w = &t->work;
  product(&cost_gain, t->zeta + PREFIX_VARIABLES, 1, NULL, GIVES_X0 ? w->x0 : w->q);
  if (GIVES_X0) product(&QP.P, w->x0, -1, NULL, w->q);
}

// The softened QP keeps multipliers of its own.
static void choose_solver(Controller t, int softened) {
#if PREFIX_BACKUP
  if (softened == t->work.penalty_set) return;
  for (int i = 0; i < PREFIX_ROWS; ++i) {
    const real lambda = t->work.lambda[i];
    t->work.lambda[i] = t->other_lambda[i];
    t->other_lambda[i] = lambda;
  }
  note_new_multipliers(&t->work);
#endif
  t->work.penalty_set = softened;
}

static int settles_at_once(Controller t, int is_first) {
  Work* w = &t->work;
  if (!GIVES_X0) return begin_solve(w, w->q, w->l, w->u, METHOD);
  if (!is_first) pose_problem(t);  // refinement moves x0
  return settles_at_x0(w, take_sample(w, w->q, w->l, w->u), METHOD, 0);
}

// In float32, where the multipliers of stiff limits leave few digits, a plan that misses the
// tolerance by a little still serves as a fallback.
static Attempt solve_sample(Controller t, int softened, int steps) {
  Work* w = &t->work;
  const int is_first = !softened && steps == ALL_STEPS;
  choose_solver(t, softened);
  kept_bounds(t, steps, w->l, w->u);
  product(&bound_gain, t->zeta + PREFIX_VARIABLES, 1, NULL, w->by_row);
  add_all(w->by_row, PREFIX_ROWS, 1, w->l);
  add_all(w->by_row, PREFIX_ROWS, 1, w->u);
  if (!settles_at_once(t, is_first)) find_answer(w);
  const real residual = largest_residual(w);
  const Attempt attempt = {(int)w->status, w->iterations,
                           !PREFIX_EXACT || residual <= BY_PRECISION(1, 100) * QP.exact.tolerance};
  copy_entries(w->x, PREFIX_VARIABLES, t->zeta);
  if (is_first) t->residual = residual;
  return attempt;
}

static void forget_start(Controller t, int softened) {
  choose_solver(t, softened);
  forget_samples(&t->work);
}

static int keep_start(Controller t) {
  copy_entries(t->work.lambda, PREFIX_KEPT_ROWS, t->progress);
  return 1;
}

static void restore_start(Controller t) {
  choose_solver(t, 0);
  copy_entries(t->progress, PREFIX_KEPT_ROWS, t->work.lambda);
  note_new_multipliers(&t->work);
}

static real cost_slope(Controller t, int j) { return t->work.q[j]; }

static real active_bound(Controller t, int i) {
  const Work* w = &t->work;
  if (w->lambda[i] == 0) return 0;
  return (w->lambda[i] > 0 ? w->u[i] : w->l[i]) * QP.scale[i] * QP.inverse_length[i];
}
