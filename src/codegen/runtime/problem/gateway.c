// For MATLAB and GNU Octave:  mex prefix_mex.c prefix.c
//
//     s = prefix_mex('init')
//     [x, s, info] = prefix_mex('solve', s, q, l, u)
//     s = prefix_mex('update', s, P, A)    if the solver takes new matrices

static const prefix_real* reals_of(const mxArray* array, const char* name, int count) {
  const double* given = vector_of(array, name, count);
  prefix_real* values = (prefix_real*)mxCalloc((size_t)count + 1, sizeof *values);
  for (int i = 0; i < count; ++i) values[i] = (prefix_real)given[i];
  return values;
}

static mxArray* column_of(const prefix_real* values, int count) {
  mxArray* array = mxCreateDoubleMatrix((mwSize)count, 1, mxREAL);
  for (int i = 0; i < count; ++i) mxGetPr(array)[i] = (double)values[i];
  return array;
}

static void run_init_command(int nlhs, mxArray* plhs[], int nrhs) {
  check_usage(nlhs <= 1 && nrhs == 1, "s = prefix_mex('init')");
  prefix_solver* s = (prefix_solver*)mxCalloc(1, sizeof *s);
  prefix_init(s);
  plhs[0] = pack(s, sizeof *s);
}

static void run_solve_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs <= 3 && nrhs == 5, "[x, s, info] = prefix_mex('solve', s, q, l, u)");
  prefix_solver* s = (prefix_solver*)unpack(prhs[1], sizeof *s);
  const prefix_real* q = reals_of(prhs[2], "q", PREFIX_VARIABLES);
  const prefix_real* l = reals_of(prhs[3], "l", PREFIX_ROWS);
  const prefix_real* u = reals_of(prhs[4], "u", PREFIX_ROWS);
  prefix_real* x = (prefix_real*)mxCalloc(PREFIX_VARIABLES + PREFIX_ROWS, sizeof *x);
  prefix_real* y = x + PREFIX_VARIABLES;
  const prefix_status status = prefix_solve(s, q, l, u, x, y);
  plhs[0] = column_of(x, PREFIX_VARIABLES);
  if (nlhs >= 2) plhs[1] = pack(s, sizeof *s);
  if (nlhs < 3) return;
  plhs[2] = make_info(status, s->iterations, s->residual);
  add_field(plhs[2], "objective", mxCreateDoubleScalar((double)s->objective));
  add_field(plhs[2], "y", column_of(y, PREFIX_ROWS));
}

#if PREFIX_UPDATES
// Row by row; null for [].
static const prefix_real* matrix_of(const mxArray* array, const char* name, int rows) {
  if (mxIsEmpty(array)) return NULL;
  check_numbers(array, name);
  const double* given = mxGetPr(array);
  if (mxGetM(array) != (size_t)rows || mxGetN(array) != PREFIX_VARIABLES) {
    REFUSE("%s must be %d x %d", name, rows, PREFIX_VARIABLES);
  }
  prefix_real* values = (prefix_real*)mxCalloc((size_t)rows * PREFIX_VARIABLES, sizeof *values);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < PREFIX_VARIABLES; ++j)
      values[i * PREFIX_VARIABLES + j] = (prefix_real)given[j * rows + i];
  }
  return values;
}

static void run_update_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs <= 1 && nrhs == 4, "s = prefix_mex('update', s, P, A)");
  prefix_solver* s = (prefix_solver*)unpack(prhs[1], sizeof *s);
  if (prefix_update(s, matrix_of(prhs[2], "P", PREFIX_VARIABLES),
                    matrix_of(prhs[3], "A", PREFIX_ROWS)))
    REFUSE("P and A must be finite and in their usual units, and P symmetric and convex");
  plhs[0] = pack(s, sizeof *s);
}
#endif

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  if (nrhs > 0 && is_text(prhs[0], "init")) {
    run_init_command(nlhs, plhs, nrhs);
  } else if (nrhs > 0 && is_text(prhs[0], "solve")) {
    run_solve_command(nlhs, plhs, nrhs, prhs);
#if PREFIX_UPDATES
  } else if (nrhs > 0 && is_text(prhs[0], "update")) {
    run_update_command(nlhs, plhs, nrhs, prhs);
#endif
  } else {
    REFUSE("the first argument must be 'init'%s or 'solve'", PREFIX_UPDATES ? ", 'update'" : "");
  }
}
