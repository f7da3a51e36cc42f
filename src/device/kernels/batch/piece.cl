// What every batch kernel is given. batch/kernel.cpp is the host's side of this file.
//
// A run is cut into launches, each for some problems and some iterations. Between two launches a
// problem is its λ, and its v and k in `scratch`. gpu::BatchArrays explains `iterations`.

#define BLOCK 8  // iterations between two looks at which problems still run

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

// A problem's scratch is k, v and the last step v − λ⁺, each padded, and then what a kernel adds.
FUNCTION GLOBAL real* saved_k(const Piece* piece, int problem) {
  return piece->scratch + (size_t)(problem - piece->first) * piece->scratch_width;
}
FUNCTION GLOBAL real* saved_v(const Piece* piece, int problem) {
  return saved_k(piece, problem) + PADDING;
}
FUNCTION GLOBAL real* saved_step(const Piece* piece, int problem) {
  return saved_v(piece, problem) + padded(piece->m);
}

// Whether the problem starts with this launch, from v = λ.
FUNCTION bool is_fresh(const Piece* piece, int problem) {
  return problem < piece->end && piece->iterations[problem] == -piece->done;
}

// −1 if the problem has ended, has yet to start, or does not exist.
FUNCTION int starting_k(const Piece* piece, int problem) {
  const int start = problem < piece->end ? -piece->iterations[problem] : -1;
  if (start < 0 || start % TEST_INTERVAL != 0 || start > piece->done) return -1;
  return start == piece->done ? 0 : (int)*saved_k(piece, problem);
}

FUNCTION GLOBAL real* lambda_of(const Piece* piece, int problem) {
  return piece->lambda + (size_t)problem * piece->m;
}

FUNCTION GLOBAL const real* constants_of(const Piece* piece, int which) {
  return piece->constants + which * padded(piece->m);
}

FUNCTION real4 load_four(GLOBAL const real* at) { return *(GLOBAL const real4*)at; }
FUNCTION void store_four(GLOBAL real* at, real4 value) { *(GLOBAL real4*)at = value; }

FUNCTION bool test_follows(const Piece* piece, int done) {
  return piece->stop_early && done % TEST_INTERVAL == 0;
}

// A thread's place in a group that is `across` lanes wide. Both sides must be even, or both 1.
// Neighbours form squares of 2 × 2, so that pairs of them read the same quad of either factor.
FUNCTION int lane_across(int across) { return THREAD % (2 * across) / 4 * 2 + THREAD % 2; }
FUNCTION int lane_down(int across) { return THREAD / (2 * across) * 2 + THREAD / 2 % 2; }
