// What every batch kernel is given. batch/kernel.cpp is the host's side of this file.
//
// A run is cut into launches, each for some problems and some iterations. Between two launches a
// problem is its λ, and its v and k in `scratch`. Its entry of `iterations` is 0 until it ends.
//
// Iterations go in blocks of BLOCK, and each problem tests for a restart at the end of a block.
// With EVERY_STEP they are the reference back end's, whose restart counts as a step.

#ifdef EVERY_STEP
#undef BLOCK
#define BLOCK 1
#define K_AFTER_RESTART 1
#else
#define K_AFTER_RESTART 0
#endif

typedef struct {
  GLOBAL const real* G;  // these three are laid out as each kernel needs them
  GLOBAL const real* Gt;
  GLOBAL const real* R;
  GLOBAL const real* constants;
  GLOBAL const real* momentum;
  GLOBAL const real* x0;  // from here on, a row a problem
  GLOBAL const real* lo;
  GLOBAL const real* hi;
  GLOBAL const real* floor;
  GLOBAL real* lambda;
  GLOBAL int* iterations;
  GLOBAL real* scratch;  // its first row is that of problem `first`
  int n, m, free;        // each rounded up to a multiple of four
  int scratch_width;
  int first, end;   // the problems of this launch
  int done, until;  // its iterations
  int budget, stop_early;
  real tolerance;
} Piece;

#define PIECE_PARAMETERS                                                                         \
  GLOBAL const real *restrict G, GLOBAL const real *restrict Gt, GLOBAL const real *restrict R,  \
      GLOBAL const real *restrict constants, GLOBAL const real *restrict momentum,               \
      GLOBAL const real *restrict x0, GLOBAL const real *restrict lo,                            \
      GLOBAL const real *restrict hi, GLOBAL const real *restrict floors, GLOBAL real *lambda,   \
      GLOBAL int *iterations, GLOBAL real *scratch, int n, int m, int free_count,                \
      int scratch_width, int first, int end, int done, int until, int budget, int stop_early,    \
      real tolerance
#define PIECE                                                                                    \
  {                                                                                              \
    G, Gt, R, constants, momentum, x0, lo, hi, floors, lambda, iterations, scratch, n, m,        \
        free_count, scratch_width, first, end, done, until, budget, stop_early, tolerance        \
  }

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

FUNCTION int steps_of(int count, int unit) { return (count + unit - 1) / unit; }

FUNCTION int padded(int count) { return steps_of(count, PADDING) * PADDING; }

// A problem's scratch is k, v and the last step λ⁺ − v, each padded, and then what a kernel adds.
FUNCTION GLOBAL real* saved_k(const Piece* piece, int problem) {
  return piece->scratch + (size_t)(problem - piece->first) * piece->scratch_width;
}
FUNCTION GLOBAL real* saved_v(const Piece* piece, int problem) {
  return saved_k(piece, problem) + PADDING;
}
FUNCTION GLOBAL real* saved_step(const Piece* piece, int problem) {
  return saved_v(piece, problem) + padded(piece->m);
}

// −1 if the problem has ended, or does not exist.
FUNCTION int starting_k(const Piece* piece, int problem, bool begun) {
  if (problem >= piece->end || piece->iterations[problem] != 0) return -1;
  return begun ? (int)*saved_k(piece, problem) : 0;
}

FUNCTION GLOBAL real* lambda_of(const Piece* piece, int problem) {
  return piece->lambda + (size_t)problem * piece->m;
}

FUNCTION GLOBAL const real* constants_of(const Piece* piece, int which) {
  return piece->constants + which * padded(piece->m);
}

FUNCTION real4 load_four(GLOBAL const real* at) { return *(GLOBAL const real4*)at; }
FUNCTION void store_four(GLOBAL real* at, real4 value) { *(GLOBAL real4*)at = value; }

// k at the start of the next block. The table of weights ends with a block of its last one.
FUNCTION int next_k(int k, bool restart) {
  return restart ? K_AFTER_RESTART : min(k + BLOCK, MOMENTUM_STEPS);
}

FUNCTION bool test_follows(const Piece* piece, int done) {
  return piece->stop_early && done % TEST_INTERVAL == 0;
}

// The stopping test of qp::Budget, with the problem's floor as `least`.
FUNCTION bool passes(const Piece* piece, real residual, real x_size, real least) {
  const real allowed = piece->tolerance * x_size + least;
  return residual <= allowed && isfinite(allowed);
}

// A maximum of sizes in which NaN counts as ∞, so that no test passes on it.
FUNCTION real largest(real size, real value) {
  return isnan(value) ? (real)INFINITY : fmax(size, fabs(value));
}
FUNCTION real largest_of_four(real size, real4 values) {
  return largest(largest(largest(largest(size, values.x), values.y), values.z), values.w);
}
