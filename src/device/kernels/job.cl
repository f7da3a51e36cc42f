// All that one launch works on. qp/plan.hpp defines the letters. Every vector and every matrix row
// is padded with zeros to a multiple of PADDING.

// The parameters that every entry point has, which are also the first members of a Job.
#define PLAN_PARAMETERS                                                                       \
  int n, int m, int free, int parameters, int has_gram, GLOBAL const real *restrict G,        \
      GLOBAL const real *restrict Gt, GLOBAL const real *restrict R,                          \
      GLOBAL const real *restrict gram, GLOBAL const real *restrict constants,                \
      GLOBAL const real *restrict momentum, GLOBAL const real *restrict gains,                \
      GLOBAL const int *restrict warm_source, GLOBAL real *kept, GLOBAL real *request,        \
      GLOBAL real *reply
#define NEW_JOB                                                                               \
  {                                                                                           \
    n, m, free, parameters, has_gram, G, Gt, R, gram, constants, momentum, gains, warm_source, \
        kept, request + HEADER_BYTES / sizeof(real), reply, *(GLOBAL const Request*)request,  \
        padded(n), padded(m), padded(free)                                                    \
  }

// Every thread has its own copy.
typedef struct {
  int n, m, free, parameters, has_gram;
  GLOBAL const real *G, *Gt, *R;
  GLOBAL const real* gram;  // GG', padded both ways
  GLOBAL const real* constants;
  GLOBAL const real* momentum;
  GLOBAL const real* gains;  // the derivatives of x₀, lo and hi, a row a parameter
  GLOBAL const int* warm_source;
  GLOBAL real* kept;  // λ and v, from one launch to the next
  GLOBAL const real* input;
  GLOBAL real* reply;
  Request request;
  int padded_n, padded_m, padded_free;

  VECTOR real *x0, *lo, *hi;  // consecutive
  VECTOR real *lambda, *v;
  VECTOR real* step;       // v − λ⁺ of the last iteration
  VECTOR real *p, *z, *x;  // temporaries
  VECTOR int* nonzeros;
  LOCAL real* partial;  // TEAM + REDUCERS entries
  LOCAL unsigned* votes;  // VOTE_WORDS entries

  int done;  // iterations
  int k;     // steps since the last restart
  bool stop;
} Job;

FUNCTION real row_constant(const Job* job, int which, int i) {
  return job->constants[which * job->padded_m + i];
}

FUNCTION Bounds bounds_at(const Job* job, int i) {
  const Bounds row = {job->lo[i], job->hi[i], row_constant(job, CAP_OFFSET, i),
                   row_constant(job, CAP_SLOPE, i)};
  return row;
}

// Takes 3·padded_n + 7·padded_m entries of `memory`, and returns the rest.
FUNCTION VECTOR real* place_vectors(Job* job, VECTOR real* memory) {
  const int n = job->padded_n;
  const int m = job->padded_m;
  job->x0 = memory;
  job->lo = job->x0 + n;
  job->hi = job->lo + m;
  job->lambda = job->hi + m;
  job->v = job->lambda + m;
  job->step = job->v + m;
  job->p = job->step + m;
  job->z = job->p + m;
  job->x = job->z + n;
  job->nonzeros = (VECTOR int*)(job->x + n);
  return job->x + n + m;
}

FUNCTION bool running(const Job* job) { return job->done < job->request.pause_at && !job->stop; }

// For kernels that keep the iterate in registers.
FUNCTION void store_iterate(const Job* job, int i, real lambda, real v, real step) {
  job->lambda[i] = lambda;
  job->v[i] = v;
  job->step[i] = step;
}
