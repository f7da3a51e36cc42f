// The phases of tiled.cl that multiply.

#define READ_TOGETHER (FLOAT64 || !ON_GPU ? 1 : 2)

// batch/kernel.cpp has the same list.
enum {
  BEGIN,         // v = λ, before a problem's first iteration
  PROJECT,       // z = G'v
  UPDATE,        // λ and v, from p = v − Gz
  PROJECT_STEP,  // z = G'(v − λ⁺); this and the next two only before a stopping test
  RESIDUAL,
  RECOVER,  // ‖x₀ − R'λ‖∞
  DECIDE    // the restart and the end
};

// For a problem, each column lane of each tile leaves its part of these in the scratch, after z.
enum { OPPOSITION_PART, RESIDUAL_PART, SIZE_PART };

typedef struct {
  Terms terms;
  int k[TILE_PROBLEMS];  // −1 once the problem has ended
  int restart[TILE_PROBLEMS];
} Shared;

FUNCTION GLOBAL real* saved_z(const Piece* piece, int problem) {
  return saved_step(piece, problem) + padded(piece->m);
}

FUNCTION GLOBAL real* saved_parts(const Piece* piece, int problem, int kind) {
  const int tiles = steps_of(max(piece->m, piece->n), TILE_COLUMNS);
  return saved_z(piece, problem) + piece->free + kind * tiles * COLUMN_LANES;
}

FUNCTION Factors factors_of(const Piece* piece, int phase, int first) {
  Factors factors = {phase == PROJECT ? saved_v(piece, first) : saved_step(piece, first),
                     piece->scratch_width,
                     piece->end - first,
                     piece->m,
                     piece->G,
                     piece->free};
  if (phase == UPDATE || phase == RESIDUAL) {
    factors.X = saved_z(piece, first);
    factors.terms = piece->free;
    factors.M = piece->Gt;
    factors.columns = piece->m;
  } else if (phase == RECOVER) {
    factors.X = lambda_of(piece, first);
    factors.X_width = piece->m;
    factors.M = piece->R;
    factors.columns = piece->n;
  }
  return factors;
}

FUNCTION int own_problem(int a) { return a * PROBLEM_LANES + PROBLEM_LANE; }

FUNCTION int own_column(int tile, int q) {
  return tile * TILE_COLUMNS + 4 * (q * COLUMN_LANES + COLUMN_LANE);
}

FUNCTION void leave_part(const Piece* piece, int problem, int kind, int tile, real part) {
  saved_parts(piece, problem, kind)[tile * COLUMN_LANES + COLUMN_LANE] = part;
}

// Four rows of a problem.
typedef struct {
  real4 v, lambda, lo, hi;
} Entries;

FUNCTION Entries load_entries(const Piece* piece, int problem, int i, bool wanted) {
  const size_t at = (size_t)problem * piece->m + i;
  Entries entries = {(real4)ZERO, (real4)ZERO, (real4)ZERO, (real4)ZERO};
  if (wanted) {
    entries.v = load_four(saved_v(piece, problem) + i);
    entries.lambda = load_four(piece->lambda + at);
    entries.lo = load_four(piece->lo + at);
    entries.hi = load_four(piece->hi + at);
  }
  return entries;
}

// Takes rows i to i + 3 to iteration `done`, and returns their opposition.
FUNCTION real update_rows(const Piece* piece, int problem, int i, Entries old, real4 Gz, real beta,
                          int done) {
  const Bounds rows = {old.lo, old.hi, load_four(constants_of(piece, CAP_OFFSET) + i),
                     load_four(constants_of(piece, CAP_SLOPE) + i)};
  const real4 next = clip(rows, old.v - Gz);
  store_four(lambda_of(piece, problem) + i, next);
  store_four(saved_v(piece, problem) + i, extrapolate(next, old.lambda, (real4)beta));
  if (test_follows(piece, done)) store_four(saved_step(piece, problem) + i, old.v - next);
  const real4 opposed = opposition(old.v, next, old.lambda);
  return (opposed.x + opposed.y) + (opposed.z + opposed.w);
}

// The reads of READ_TOGETHER problems all come before their writes, and so wait together.
FUNCTION void update_tile(const Piece* piece, LOCAL const Shared* shared, int first, int tile,
                          real4 Gz[OWN_PROBLEMS][OWN_QUADS], int done) {
  UNROLL
  for (int a = 0; a < OWN_PROBLEMS; a += READ_TOGETHER) {
    Entries old[READ_TOGETHER][OWN_QUADS];
    real beta[READ_TOGETHER];
    EACH(b, READ_TOGETHER) {
      const int own = own_problem(a + b);
      beta[b] = piece->momentum[max(shared->k[own], 0)];
      EACH(q, OWN_QUADS) {
        const int i = own_column(tile, q);
        old[b][q] = load_entries(piece, first + own, i, shared->k[own] >= 0 && i < piece->m);
      }
    }
    EACH(b, READ_TOGETHER) {
      const int problem = first + own_problem(a + b);
      if (shared->k[problem - first] < 0) continue;
      real opposed = ZERO;
      EACH(q, OWN_QUADS) {
        const int i = own_column(tile, q);
        if (i >= piece->m) continue;
        opposed += update_rows(piece, problem, i, old[b][q], Gz[a + b][q], beta[b], done);
      }
      leave_part(piece, problem, OPPOSITION_PART, tile, opposed);
    }
  }
}

// Four entries of the vector whose size is wanted for the stopping test.
FUNCTION real4 tested_entries(const Piece* piece, int phase, int problem, int column, real4 sums) {
  if (phase == RECOVER) return load_four(piece->x0 + (size_t)problem * piece->n + column) - sums;
  const real4 weight = load_four(constants_of(piece, RESIDUAL_WEIGHT) + column);
  return weight * (load_four(saved_step(piece, problem) + column) - sums);
}

// The end of a tile in the other phases: it is stored as z, or measured.
FUNCTION void keep_tile(const Piece* piece, LOCAL const Shared* shared, int phase, int first,
                        int tile, int columns, real4 sums[OWN_PROBLEMS][OWN_QUADS]) {
  const bool testing = phase == RESIDUAL || phase == RECOVER;
  UNROLL
  for (int a = 0; a < OWN_PROBLEMS; ++a) {
    const int problem = first + own_problem(a);
    if (shared->k[problem - first] < 0) continue;
    real size = ZERO;
    EACH(q, OWN_QUADS) {
      const int column = own_column(tile, q);
      if (column >= columns) continue;
      if (testing) {
        const real4 four = tested_entries(piece, phase, problem, column, sums[a][q]);
        size = largest(largest(largest(largest(size, four.x), four.y), four.z), four.w);
      } else {
        store_four(saved_z(piece, problem) + column, sums[a][q]);
      }
    }
    const int kind = phase == RECOVER ? SIZE_PART : RESIDUAL_PART;
    if (testing) leave_part(piece, problem, kind, tile, size);
  }
}

FUNCTION void multiply(const Piece* piece, LOCAL Shared* shared, int phase, int first, int done,
                       int parts) {
  const Factors factors = factors_of(piece, phase, first);
  KEEP_SMALL
  for (int tile = GROUP % parts; tile * TILE_COLUMNS < factors.columns; tile += parts) {
    real4 sums[OWN_PROBLEMS][OWN_QUADS];
    tile_product(&factors, tile, &shared->terms, sums);
    if (phase == UPDATE) {
      update_tile(piece, shared, first, tile, sums, done);
    } else {
      keep_tile(piece, shared, phase, first, tile, factors.columns, sums);
    }
  }
}
