// The kernel of Ramovš, Gerkšič and Lotrič (2019), which is our baseline: a thread a row, both
// products with G, a barrier between phases, and one thread for the restart product.
//
// Assumes THREADS ≥ m and THREADS ≥ free, and LOCAL_VECTORS. With LOCAL_MATRIX, G is first copied
// to local memory, where an odd stride lets both products read it without bank conflicts. Without,
// each product reads the copy, G or G', in which neighbouring threads find neighbouring entries.

#if !ON_GPU
#define ROWS job->m
#define COLUMNS job->free
#endif

#if LOCAL_MATRIX
#define DOWN_COLUMN(i, j) matrix[(i) * (COLUMNS | 1) + (j)]
#define ALONG_ROW(i, j) DOWN_COLUMN(i, j)
#else
#define DOWN_COLUMN(i, j) job->G[(i)*padded(COLUMNS) + (j)]
#define ALONG_ROW(i, j) job->Gt[(j)*padded(ROWS) + (i)]
#endif

typedef struct {
  real v[THREADS];
  real z[THREADS];
  real opposition[THREADS];
  real beta;
} __attribute__((aligned(32))) Scratch;

FUNCTION void copy_matrix(const Job* job, LOCAL real* matrix) {
#if LOCAL_MATRIX
  for (int entry = THREAD; entry < ROWS * COLUMNS; entry += THREADS) {
    const int i = entry / COLUMNS;
    const int j = entry % COLUMNS;
    DOWN_COLUMN(i, j) = job->G[i * job->padded_free + j];
  }
#endif
}

// (G'v)_j
FUNCTION real column_product(const Job* job, LOCAL const real* matrix, LOCAL const real* v, int j) {
  real sum = ZERO;
  UNROLL
  for (int i = 0; i < ROWS; ++i) sum += DOWN_COLUMN(i, j) * v[i];
  return sum;
}

// (Gz)_i
FUNCTION real row_product(const Job* job, LOCAL const real* matrix, LOCAL const real* z, int i) {
  real sum = ZERO;
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) sum += ALONG_ROW(i, j) * z[j];
  return sum;
}

FUNCTION bool restart_is_due(const Job* job, LOCAL const real* terms) {
  real sum = ZERO;
  UNROLL
  for (int i = 0; i < ROWS; ++i) sum += terms[i];
  return sum > 0;
}

// Only thread 0 keeps k, and it is the one that writes the reply.
FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, LOCAL real* matrix) {
  const int i = THREAD;
  const bool has_row = i < ROWS;
  const Bounds row = bounds_at(job, has_row ? i : 0);
  real lambda = has_row ? job->lambda[i] : ZERO;
  real v = has_row ? job->v[i] : ZERO;
  copy_matrix(job, matrix);
  scratch->v[i] = v;
  LOCAL_BARRIER();

  while (running(job)) {
    if (i < COLUMNS) scratch->z[i] = column_product(job, matrix, scratch->v, i);
    LOCAL_BARRIER();
    const real next = has_row ? clip(row, v - row_product(job, matrix, scratch->z, i)) : ZERO;
    scratch->opposition[i] = opposition(v, next, lambda);
    LOCAL_BARRIER();
    if (i == 0) {
      const bool restart = restart_is_due(job, scratch->opposition);
      scratch->beta = job->momentum[restart ? 0 : job->k];
      job->k = next_k(job->k, restart);
    }
    LOCAL_BARRIER();
    const real step = v - next;
    v = extrapolate(next, lambda, scratch->beta);
    lambda = next;
    scratch->v[i] = v;
    ++job->done;
    if (has_row && (test_is_due(job) || !running(job))) store_iterate(job, i, lambda, v, step);
    LOCAL_BARRIER();
    stop_if_close_enough(job);
  }
}
