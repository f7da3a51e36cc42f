// For MATLAB and GNU Octave:  mex prefix_mex.c prefix.c
//
//     c = prefix_mex('init', input, state)
//     [move, c, info] = prefix_mex('step', c, measurement, reference, disturbance, applied)
//     [inputs, outputs] = prefix_mex('predict', c)
//     c = prefix_mex('set_limits', c, group, min, max)
//
// [] stands for C's null pointer, and may be left off the end of 'init' and 'step'.

static const double* optional_vector(int nrhs, const mxArray* prhs[], int index, const char* name,
                                     int count) {
  return index >= nrhs || mxIsEmpty(prhs[index]) ? NULL : vector_of(prhs[index], name, count);
}

// From a vector, or a row a step with the last held.
static const double* series_of(const mxArray* array, const char* name, size_t width, size_t steps) {
  check_numbers(array, name);
  const size_t given = is_vector(array, width) ? 1 : mxGetM(array);
  if (given == 0 || given > steps || mxGetNumberOfElements(array) != given * width) {
    REFUSE("%s is %d x %d, but must have %d columns, and a row a step up to %d", name,
           (int)mxGetM(array), (int)mxGetN(array), (int)width, (int)steps);
  }
  double* series = (double*)mxCalloc(width * steps + 1, sizeof(double));
  for (size_t k = 0; k < steps; ++k) {
    for (size_t i = 0; i < width; ++i) {
      series[k * width + i] = mxGetPr(array)[i * given + (k < given ? k : given - 1)];
    }
  }
  return series;
}

static void run_init_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs <= 1 && nrhs <= 3, "c = prefix_mex('init', input, state)");
  const double* input = optional_vector(nrhs, prhs, 1, "input", PREFIX_INPUTS);
  const double* state = optional_vector(nrhs, prhs, 2, "state", PREFIX_STATES);
  prefix_controller* c = (prefix_controller*)mxCalloc(1, sizeof *c);
  prefix_init(c);
  if (prefix_reset(c, input, state) != 0) REFUSE("input and state must be finite");
  plhs[0] = pack(c, sizeof *c);
}

static void run_step_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs >= 2 && nlhs <= 3 && nrhs >= (PREFIX_DISTURBANCES > 0 ? 5 : 4) && nrhs <= 6,
              "[move, c, info] = prefix_mex('step', c, measurement, reference, disturbance, "
              "applied), and c must be kept");
  prefix_controller* c = (prefix_controller*)unpack(prhs[1], sizeof *c);
  const double* measurement = vector_of(prhs[2], "measurement", PREFIX_MEASUREMENTS);
  const double* reference = series_of(prhs[3], "reference", PREFIX_OUTPUTS, PREFIX_REFERENCE_STEPS);
  const double* disturbance =
      nrhs > 4 ? series_of(prhs[4], "disturbance", PREFIX_DISTURBANCES, PREFIX_DISTURBANCE_STEPS)
               : NULL;
  const double* applied = optional_vector(nrhs, prhs, 5, "applied", PREFIX_INPUTS);
  plhs[0] = mxCreateDoubleMatrix(PREFIX_INPUTS, 1, mxREAL);
  const prefix_status status =
      prefix_step(c, measurement, reference, disturbance, applied, mxGetPr(plhs[0]));
  plhs[1] = pack(c, sizeof *c);
  if (nlhs < 3) return;
  plhs[2] = make_info(status, c->iterations, c->residual);
  add_field(plhs[2], "rate_relaxed", mxCreateLogicalScalar(c->rate_relaxed != 0));
  add_field(plhs[2], "fallback", mxCreateLogicalScalar(c->fallback != 0));
}

// A row a step.
static mxArray* rows_of(const double* series, size_t width) {
  mxArray* array = mxCreateDoubleMatrix(PREFIX_STEPS, (mwSize)width, mxREAL);
  for (size_t k = 0; k < PREFIX_STEPS * width; ++k) {
    mxGetPr(array)[k % width * PREFIX_STEPS + k / width] = series[k];
  }
  return array;
}

static void run_predict_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs <= 2 && nrhs == 2, "[inputs, outputs] = prefix_mex('predict', c)");
  double* inputs = (double*)mxCalloc(PREFIX_STEPS * PREFIX_INPUTS, sizeof(double));
  double* outputs = (double*)mxCalloc(PREFIX_STEPS * PREFIX_OUTPUTS, sizeof(double));
  prefix_predict((prefix_controller*)unpack(prhs[1], sizeof(prefix_controller)), inputs, outputs);
  plhs[0] = rows_of(inputs, PREFIX_INPUTS);
  if (nlhs == 2) plhs[1] = rows_of(outputs, PREFIX_OUTPUTS);
}

// From [], a vector, or a row for each of the group's steps.
static const double* bounds_of(const mxArray* array, const char* name, int group) {
  const size_t width = (size_t)(group_starts[group + 1] - group_starts[group]);
  const size_t steps = (size_t)group_steps[group];
  if (mxIsEmpty(array)) return NULL;
  const double* bounds = series_of(array, name, width, steps);
  if (!is_vector(array, width) && mxGetM(array) != steps) {
    REFUSE("%s has %d rows, but must have 1, or %d, one for each step", name, (int)mxGetM(array),
           (int)steps);
  }
  return bounds;
}

static int group_of(const mxArray* array) {
  if (is_text(array, "input")) return PREFIX_INPUT_LIMITS;
  if (is_text(array, "rate")) return PREFIX_RATE_LIMITS;
  if (is_text(array, "output")) return PREFIX_OUTPUT_LIMITS;
  const int is_number = mxIsDouble(array) && mxGetNumberOfElements(array) == 1;
  for (int group = PREFIX_COMBINATION_LIMITS; is_number && group < GROUPS; ++group) {
    if (mxGetScalar(array) == group - PREFIX_COMBINATION_LIMITS + 1) return group;
  }
  REFUSE("group must be 'input', 'rate', 'output' or the number of a table of combinations");
  return 0;
}

static void run_limits_command(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  check_usage(nlhs == 1 && nrhs == 5, "c = prefix_mex('set_limits', c, group, min, max)");
  prefix_controller* c = (prefix_controller*)unpack(prhs[1], sizeof *c);
  const int group = group_of(prhs[2]);
  if (prefix_set_limits_by_step(c, group, (int)group_steps[group], bounds_of(prhs[3], "min", group),
                                bounds_of(prhs[4], "max", group)) != 0) {
    REFUSE("limits must have min <= max, allow a rate of 0, and bound no signal that had no bound");
  }
  plhs[0] = pack(c, sizeof *c);
}

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  if (nrhs > 0 && is_text(prhs[0], "init")) {
    run_init_command(nlhs, plhs, nrhs, prhs);
  } else if (nrhs > 0 && is_text(prhs[0], "step")) {
    run_step_command(nlhs, plhs, nrhs, prhs);
  } else if (nrhs > 0 && is_text(prhs[0], "set_limits")) {
    run_limits_command(nlhs, plhs, nrhs, prhs);
  } else if (nrhs > 0 && is_text(prhs[0], "predict")) {
    run_predict_command(nlhs, plhs, nrhs, prhs);
  } else {
    REFUSE("the first argument must be 'init', 'step', 'predict' or 'set_limits'");
  }
}
