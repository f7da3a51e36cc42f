// The iteration as a launch for each phase, so that no group waits for another.
//
// The product is with λ⁺, not v: GG'v follows from the last two as v does from λ⁺ and λ. So the
// restart sum needs no launch of its own. What one group writes and others read in the same phase
// has two copies, which the iterations use in turn.

enum {
  COMBINE,  // z = G'·source, unless the matrix is GG'
  ADVANCE,  // ends iteration `done` with GG'λ⁺, and forms the next λ⁺
  RESIDUAL,
  MEASURE_X,
  REPORT  // one group
};

// The vectors of `state`, each as long as the longer of m and n, padded.
enum {
  NEXT,                // λ⁺; two copies
  OPPOSED = NEXT + 2,  // each group's part of the restart sum; two copies
  STEP = OPPOSED + 2,  // λ⁺ − v of the last iteration that ended
  V,
  LAMBDA_PRODUCT,  // GG'λ
  Z,
  RESIDUALS,           // each group's largest
  X_NORMS,             // likewise
  STEPS_SINCE_RESTART  // each row's own copy of k
};

typedef struct {
  int n, m;
  GLOBAL const real* constants;
  GLOBAL Request* message;
  GLOBAL real* state;
} Job;

FUNCTION GLOBAL real* vector_of(const Job* job, int which) {
  return job->state + (size_t)which * padded(job->m > job->n ? job->m : job->n);
}

// Returns the row's term of the restart sum. Before the first iteration, λ⁺ is the start.
FUNCTION real advance_row(const Job* job, int i, int done, real next, real product, bool restart,
                          GLOBAL const real* momentum) {
  GLOBAL real* lambda = lambda_of(job->message) + i;
  GLOBAL real* steps = vector_of(job, STEPS_SINCE_RESTART) + i;
  real v = next;
  real v_product = product;
  if (done > 0) {
    const int k = restart ? 0 : (int)*steps;
    vector_of(job, STEP)[i] = next - vector_of(job, V)[i];
    v = extrapolate(next, *lambda, momentum[k]);
    v_product = extrapolate(product, vector_of(job, LAMBDA_PRODUCT)[i], momentum[k]);
    *lambda = next;
    *steps = next_k(k, restart);
  } else {
    *steps = 0;
  }
  const real after = clip(row_of(job->message, job->constants, job->n, job->m, i), v - v_product);
  vector_of(job, V)[i] = v;
  vector_of(job, LAMBDA_PRODUCT)[i] = product;
  vector_of(job, NEXT + (done + 1) % 2)[i] = after;
  return opposition(v, after, next);
}

FUNCTION void report(const Job* job, LOCAL real* scratch, int done, bool test) {
  const real residual =
      over_groups(scratch, false, vector_of(job, RESIDUALS), (job->m + ROWS - 1) / ROWS);
  const real x_norm =
      over_groups(scratch, false, vector_of(job, X_NORMS), (job->n + STRIP - 1) / STRIP);
  GROUP_BARRIER();  // all threads have read `stopped`
  if (THREAD > 0) return;
  GLOBAL Request* message = job->message;
  message->from.ticket = message->ticket;
  message->from.done = done;
  message->from.stopped = test && passes(residual, x_norm, message->tolerance, message->floor);
}

// With `test`, the source of the products is the step. Once the test has passed, the launches that
// are still queued do nothing.
KERNEL void phases(int phase, int test, int done, int n, int m, int columns, int gram,
                   GLOBAL const real* restrict matrix, GLOBAL const real* restrict R,
                   GLOBAL const real* restrict constants, GLOBAL const real* restrict momentum,
                   GLOBAL Request* message, GLOBAL real* state) {
  SHARED real4 memory[THREADS];
  LOCAL real* scratch = (LOCAL real*)memory;
  if (message->from.stopped) return;
  const Job job = {n, m, constants, message, state};
  const Table table = {matrix, m, columns};
  GLOBAL const real* lambda = lambda_of(message);
  GLOBAL const real* source = done == 0 ? lambda : vector_of(&job, test ? STEP : NEXT + done % 2);

  if (phase == REPORT) {
    report(&job, scratch, done, test);
  } else if (phase == COMBINE) {
    const real z = multiply_transposed(scratch, table, source);
    if (THREAD < STRIP) vector_of(&job, Z)[GROUP * STRIP + THREAD] = z;
  } else if (phase == MEASURE_X) {
    const Table recovery = {R, m, n};
    real x = multiply_transposed(scratch, recovery, lambda);
    if (THREAD < STRIP) x -= x0_of(message, m)[GROUP * STRIP + THREAD];
    x = over_threads(scratch, false, fabs(x), STRIP);
    if (THREAD == 0) vector_of(&job, X_NORMS)[GROUP] = x;
  } else {
    const real product = multiply(scratch, table, gram ? source : vector_of(&job, Z));
    const real opposed = over_groups(scratch, true, vector_of(&job, OPPOSED + done % 2), GROUPS);
    const int i = GROUP * ROWS + THREAD;
    real term = ZERO;
    if (THREAD < ROWS && i < m) {
      term = test ? constants[RESIDUAL_WEIGHT * padded(m) + i] * fabs(source[i] - product)
                  : advance_row(&job, i, done, source[i], product, opposed > 0, momentum);
    }
    term = over_threads(scratch, !test, term, ROWS);
    if (THREAD == 0) vector_of(&job, test ? RESIDUALS : OPPOSED + (done + 1) % 2)[GROUP] = term;
  }
}
