// The products of on_chip.cl. A real4 is one entry of each of a thread's four problems.
//
// The group is ROW_LANES × PROBLEM_LANES threads. Row lane c owns rows c, c + ROW_LANES, … and the
// OWN_COLUMNS entries of z from c·OWN_COLUMNS on. ROWS and COLUMNS are G's, rounded up to multiples
// of four, and FREE is the true number of columns. A table holds quads of successive terms: first
// the first quad of every sum, then the second. With LOCAL_TABLES, G and G' lie in local memory.

#define THREADS (ROW_LANES * PROBLEM_LANES)
#define PROBLEM_LANE lane_across(PROBLEM_LANES)
#define ROW_LANE lane_down(PROBLEM_LANES)
#define TABLE_QUADS (ROWS * COLUMNS / 4)
#define EACH_ROW(a) EACH(a, OWN_ROWS)
#define PRAGMA(x) _Pragma(#x)
#define UNROLL_BY(x) PRAGMA(unroll x)

typedef struct {
  real4 vector[ROWS][PROBLEM_LANES];  // v, except during a stopping test
  real4 z[COLUMNS][PROBLEM_LANES];
  real4 parts[ROW_LANES][PROBLEM_LANES];
#if LOCAL_TABLES
  real4 G[TABLE_QUADS], Gt[TABLE_QUADS];
#endif
  int running[PROBLEM_LANES];
} Shared;

#if LOCAL_TABLES
#define TABLE(name) shared->name
#else
#define TABLE(name) ((GLOBAL const real4*)piece->name)
#endif

FUNCTION bool has_row(int a) {
  return (a + 1) * ROW_LANES <= ROWS || a * ROW_LANES + ROW_LANE < ROWS;
}

// A row that does not exist reads the last one, and writes nothing.
FUNCTION int row_of(int a) { return has_row(a) ? a * ROW_LANES + ROW_LANE : ROWS - 1; }

FUNCTION real4 own_entry(LOCAL const Shared* shared, int a) {
  return has_row(a) ? shared->vector[row_of(a)][PROBLEM_LANE] : (real4)ZERO;
}

FUNCTION void set_own_entry(LOCAL Shared* shared, int a, real4 value) {
  if (has_row(a)) shared->vector[row_of(a)][PROBLEM_LANE] = value;
}

FUNCTION void load_tables(const Piece* piece, LOCAL Shared* shared) {
#if LOCAL_TABLES
  for (int quad = THREAD; quad < TABLE_QUADS; quad += THREADS) {
    shared->G[quad] = load_four(piece->G + 4 * quad);
    shared->Gt[quad] = load_four(piece->Gt + 4 * quad);
  }
#endif
}

// Adds the first `count` of four terms. The entries lie PROBLEM_LANES apart.
FUNCTION real4 add_quad(real4 sum, real4 weights, LOCAL const real4* entries, int count) {
  sum += weights.x * entries[0];
  if (count > 1) sum += weights.y * entries[PROBLEM_LANES];
  if (count > 2) sum += weights.z * entries[2 * PROBLEM_LANES];
  if (count > 3) sum += weights.w * entries[3 * PROBLEM_LANES];
  return sum;
}

// z = G'·vector
FUNCTION void project(const Piece* piece, LOCAL Shared* shared) {
  const int first = min(ROW_LANE * OWN_COLUMNS, COLUMNS - OWN_COLUMNS);
  if (ROW_LANE * OWN_COLUMNS >= FREE) return;
  real4 sums[OWN_COLUMNS];
  EACH(b, OWN_COLUMNS) sums[b] = ZERO;
  UNROLL_BY(5)
  for (int quad = 0; quad < ROWS / 4; ++quad) {
    EACH(b, OWN_COLUMNS) {
      sums[b] = add_quad(sums[b], TABLE(G)[quad * COLUMNS + first + b],
                         &shared->vector[4 * quad][PROBLEM_LANE], 4);
    }
  }
  // The last lane's columns may overlap with those before.
  EACH(b, OWN_COLUMNS) {
    if (first + b >= ROW_LANE * OWN_COLUMNS) shared->z[first + b][PROBLEM_LANE] = sums[b];
  }
}

FUNCTION void add_to_rows(const Piece* piece, LOCAL const Shared* shared, int quad, int count,
                          real4* sums) {
  EACH_ROW(a) {
    sums[a] = add_quad(sums[a], TABLE(Gt)[quad * ROWS + row_of(a)],
                       &shared->z[4 * quad][PROBLEM_LANE], count);
  }
}

// The thread's rows of p = (I − GG')·vector. All threads must call. Each may then write its
// entries.
FUNCTION void gradient_step(const Piece* piece, LOCAL Shared* shared, real4* p) {
  LOCAL_BARRIER();  // the vector is whole, and the last z has been read
  project(piece, shared);
  LOCAL_BARRIER();  // z is whole, and the vector has been read
  EACH_ROW(a) p[a] = ZERO;
  UNROLL_BY(2)
  for (int quad = 0; quad < FREE / 4; ++quad) add_to_rows(piece, shared, quad, 4, p);
  if (FREE % 4 != 0) add_to_rows(piece, shared, FREE / 4, FREE % 4, p);
  EACH_ROW(a) p[a] = has_row(a) ? own_entry(shared, a) - p[a] : (real4)ZERO;
}

// Entry j of R'·vector.
FUNCTION real4 recovered(const Piece* piece, LOCAL const Shared* shared, int j) {
  real4 sum = ZERO;
  UNROLL_BY(4)
  for (int quad = 0; quad < ROWS / 4; ++quad) {
    sum = add_quad(sum, load_four(piece->R + 4 * (quad * piece->n + j)),
                   &shared->vector[4 * quad][PROBLEM_LANE], 4);
  }
  return sum;
}

FUNCTION real4 largest_each(real4 sizes, real4 values) {
  return MAKE4(largest(sizes.x, values.x), largest(sizes.y, values.y), largest(sizes.z, values.z),
               largest(sizes.w, values.w));
}

// The sum or the largest of the row lanes' parts. All threads must call, with a barrier between
// two calls.
FUNCTION real4 fold_rows(LOCAL Shared* shared, real4 part, bool sum) {
  shared->parts[ROW_LANE][PROBLEM_LANE] = part;
  LOCAL_BARRIER();  // all parts are there
  real4 whole = ZERO;
  UNROLL_BY(4)
  for (int lane = 0; lane < ROW_LANES; ++lane) {
    const real4 other = shared->parts[lane][PROBLEM_LANE];
    whole = sum ? whole + other : largest_each(whole, other);
  }
  return whole;
}
