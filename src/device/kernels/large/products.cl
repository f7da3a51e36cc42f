// Products with a matrix in global memory, whose rows are padded, and sums over a group.
//
// A group has ROWS rows of a product with the matrix, with LANES threads on each. Or it has STRIP
// columns of a product with the transpose, with SLICES threads on each four. All threads must call.
// The scratch has 4·THREADS entries.

#define LANES (THREADS / ROWS)
#define QUADS (STRIP / 4)
#define SLICES (THREADS / QUADS)
#define AT_ONCE 8  // loads that a thread has under way

typedef struct {
  GLOBAL const real* entries;
  int rows, columns;
} Table;

// Thread t < width gets the result over scratch[t·across + c·along], c < count. One barrier follows
// the writes to the scratch, and one goes before the next.
FUNCTION real fold_scratch(LOCAL real* scratch, bool sum, int width, int across, int count,
                           int along) {
  LOCAL_BARRIER();
  real result = ZERO;
  if (THREAD < width) {
    for (int c = 0; c < count; ++c) {
      result = fold(sum, result, scratch[THREAD * across + c * along]);
    }
  }
  LOCAL_BARRIER();
  return result;
}

// Over the values of the first `count` threads, for the first ROWS.
FUNCTION real over_threads(LOCAL real* scratch, bool sum, real value, int count) {
  scratch[THREAD] = value;
  return fold_scratch(scratch, sum, ROWS, 0, count, 1);
}

// Over a number from each of `count` groups, for the first ROWS threads.
FUNCTION real over_groups(LOCAL real* scratch, bool sum, GLOBAL const real* values, int count) {
  real own = ZERO;
  for (int g = THREAD; g < count; g += THREADS) own = fold(sum, own, values[g]);
  scratch[THREAD] = own;
  return over_threads(scratch, sum, fold_scratch(scratch, sum, ROWS, 1, LANES, ROWS), ROWS);
}

// Thread t < ROWS gets entry GROUP·ROWS + t of table·vector.
FUNCTION real multiply(LOCAL real* scratch, Table table, GLOBAL const real* vector) {
  const int i = GROUP * ROWS + THREAD / LANES;
  const int quads = i < table.rows ? padded(table.columns) / 4 : 0;
  GLOBAL const real4* row = (GLOBAL const real4*)table.entries + (size_t)i * quads;
  real4 sum = MAKE4(ZERO, ZERO, ZERO, ZERO);
#pragma unroll 8
  for (int j = THREAD % LANES; j < quads; j += LANES) {
    sum += row[j] * ((GLOBAL const real4*)vector)[j];
  }
  scratch[THREAD % LANES * ROWS + THREAD / LANES] = (sum.x + sum.y) + (sum.z + sum.w);
  return fold_scratch(scratch, true, ROWS, 1, LANES, ROWS);
}

// Thread t < STRIP gets entry GROUP·STRIP + t of table'·weights. Most weights are zero, and their
// rows are not read.
FUNCTION real multiply_transposed(LOCAL real* scratch, Table table, GLOBAL const real* weights) {
  const size_t quads = padded(table.columns) / 4;
  GLOBAL const real4* column = (GLOBAL const real4*)table.entries + GROUP * QUADS + THREAD % QUADS;
  const real4 zero = MAKE4(ZERO, ZERO, ZERO, ZERO);
  real4 sum = zero;
  for (int first = THREAD / QUADS; first < table.rows; first += AT_ONCE * SLICES) {
    real weight[AT_ONCE];
    real4 entry[AT_ONCE];
#pragma unroll
    for (int c = 0; c < AT_ONCE; ++c) {
      weight[c] = first + c * SLICES < table.rows ? weights[first + c * SLICES] : ZERO;
    }
#pragma unroll
    for (int c = 0; c < AT_ONCE; ++c) {
      entry[c] = weight[c] != 0 ? column[(first + c * SLICES) * quads] : zero;
    }
#pragma unroll
    for (int c = 0; c < AT_ONCE; ++c) sum += entry[c] * weight[c];
  }
  ((LOCAL real4*)scratch)[THREAD] = sum;
  // Four slices at a time, then the rest.
  scratch[THREAD] = fold_scratch(scratch, true, THREADS, 1, 4, THREADS);
  return fold_scratch(scratch, true, STRIP, 1, THREADS / STRIP, STRIP);
}
