// The product of tile.cl on any device. Neighbouring threads read different banks of local memory.
// The terms pass through it DEPTH at a time, and the next lot is already on its way to registers
// while one is multiplied. Every sum takes its terms in order. M is stored row by row.

#define DEPTH_QUADS (DEPTH / 4)
#define X_LOADS (TILE_PROBLEMS * DEPTH_QUADS / THREADS)
#define M_LOADS (DEPTH * TILE_QUADS / THREADS)

#define PROBLEM_LANE lane_down(COLUMN_LANES)
#define COLUMN_LANE lane_across(COLUMN_LANES)

typedef struct {
  real4 X[TILE_PROBLEMS][DEPTH_QUADS + 1];
  real4 M[DEPTH][TILE_QUADS];
} Terms;

FUNCTION void fetch_terms(const Factors* factors, int tile, int term, real4* X, real4* M) {
  const int M_width = steps_of(factors->columns, TILE_COLUMNS) * TILE_COLUMNS;
  EACH(load, X_LOADS) {
    const int row = (load * THREADS + THREAD) / DEPTH_QUADS;
    const int k = term + (load * THREADS + THREAD) % DEPTH_QUADS * 4;
    X[load] = ZERO;
    if (row < factors->problems && k < factors->terms) {
      X[load] = load_four(factors->X + row * factors->X_width + k);
    }
  }
  EACH(load, M_LOADS) {
    const int k = term + (load * THREADS + THREAD) / TILE_QUADS;
    const int column = tile * TILE_COLUMNS + (load * THREADS + THREAD) % TILE_QUADS * 4;
    M[load] = load_four(factors->M + (size_t)k * M_width + column);
  }
}

FUNCTION void share_terms(LOCAL Terms* terms, const real4* X, const real4* M) {
  EACH(load, X_LOADS) {
    const int index = load * THREADS + THREAD;
    terms->X[index / DEPTH_QUADS][index % DEPTH_QUADS] = X[load];
  }
  EACH(load, M_LOADS) {
    const int index = load * THREADS + THREAD;
    terms->M[index / TILE_QUADS][index % TILE_QUADS] = M[load];
  }
}

FUNCTION void add_terms(LOCAL const Terms* terms, real4 sums[OWN_PROBLEMS][OWN_QUADS]) {
  UNROLL
  for (int k = 0; k < DEPTH; k += 4) {
    EACH(q, OWN_QUADS) {
      const int quad = q * COLUMN_LANES + COLUMN_LANE;
      const real4 M[4] = {terms->M[k][quad], terms->M[k + 1][quad], terms->M[k + 2][quad],
                          terms->M[k + 3][quad]};
      EACH(a, OWN_PROBLEMS) {
        const real4 x = terms->X[a * PROBLEM_LANES + PROBLEM_LANE][k / 4];
        sums[a][q] += x.x * M[0];
        sums[a][q] += x.y * M[1];
        sums[a][q] += x.z * M[2];
        sums[a][q] += x.w * M[3];
      }
    }
  }
}

// All threads must call.
FUNCTION void tile_product(const Factors* factors, int tile, LOCAL Terms* terms,
                           real4 sums[OWN_PROBLEMS][OWN_QUADS]) {
  EACH(a, OWN_PROBLEMS) {
    EACH(q, OWN_QUADS) sums[a][q] = ZERO;
  }
  real4 X[X_LOADS];
  real4 M[M_LOADS];
  fetch_terms(factors, tile, 0, X, M);
  KEEP_SMALL
  for (int term = 0; term < factors->terms; term += DEPTH) {
    TEAM_BARRIER();  // the last lot has been read
    share_terms(terms, X, M);
    TEAM_BARRIER();  // this one has been written
    if (term + DEPTH < factors->terms) fetch_terms(factors, tile, term + DEPTH, X, M);
    add_terms(terms, sums);
  }
}
