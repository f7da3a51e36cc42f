// The public functions.

#if PREFIX_UPDATES
static void describe(Work* w, Form* form) {
  Data* data = &form->data;
  const Tolerances exact = {TOLERANCE, SLACK, 32 * EPSILON};
  clear(form, sizeof *form);
  SET_SIZES_AND_SETTINGS(data);
  data->exact = exact;
  data->x0_error = ENDLESS;
  data->equalities = equalities;
  form->penalties.linear = linear_weights;
  form->penalties.quadratic = quadratic_weights;
  describe_lazy_form(w, data, &form->penalties);
  w->form.at = form;
}
#define DESCRIBE(w) \
  Form form;        \
  describe(w, &form)

int prefix_update(prefix_solver* solver, const prefix_real* P, const prefix_real* A) {
  Work* w = &solver->work;
  const KnownUnits known = {known_roots, known_scales, known_columns, IS_LINEAR};
  DESCRIBE(w);
  return !update_matrices(w, P ? P : QP.P.entries, A ? A : w->A, known);
}
#else
#define DESCRIBE(w)
#endif

void prefix_init(prefix_solver* solver) {
  clear(solver, sizeof *solver);
  solver->objective = solver->residual = NOT_A_NUMBER;
#if PREFIX_UPDATES
  prefix_update(solver, first_P, first_A);
#endif
}

prefix_status prefix_solve(prefix_solver* solver, const prefix_real* q, const prefix_real* l,
                           const prefix_real* u, prefix_real* x, prefix_real* y) {
  Work* w = &solver->work;
  DESCRIBE(w);
  if (!q || (PREFIX_ROWS > 0 && !(l && u)) || !(QP.condition > 0)) {
    fail(w, INVALID_INPUT);
  } else if (!begin_solve(w, q, l, u, METHOD)) {
    find_answer(w);
  }
  if (x) copy_entries(w->x, PREFIX_VARIABLES, x);
  if (y) copy_entries(w->y, PREFIX_ROWS, y);
  solver->objective = w->objective;
  solver->residual = largest_residual(w);
  solver->iterations = w->iterations;
  return (prefix_status)w->status;
}
