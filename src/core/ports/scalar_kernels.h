// The products and factors of plain.h and team.cuh, in which a thread holds one number at a time.
// The includer defines WIDEST, the most columns of any matrix, and `RowMatrix` and what
// stored_matrix.h has beside it. Entry j of a row is at start + j of its `Span`, from `first` to
// before `end`, and is 0 elsewhere. In a matrix that `is_listed`, that entry is in the column
// `column_at` that place instead.

#define load_unaligned load
#if LANES == 1
typedef real Pack;
typedef int Mask;
#define always() 1
#define both(a, b) ((a) & (b))
#define whole_pack(mask) (mask)
#define lane_numbers(first) ((real)(first))
#define PADDED(count) (count)
#define load(p) (*(p))
#define load_or(p, count, fill) (*(p))
#define store(p, a) (*(p) = (a))
#define spread(a) ((real)(a))
#define choose(condition, yes, no) ((condition) ? (yes) : (no))
#define absolute magnitude
#define square_roots square_root
CORE_FUNCTION real least(real a, real b) { return a < b ? a : b; }
CORE_FUNCTION real greatest(real a, real b) { return a > b ? a : b; }

typedef struct {
  real value;
  int index;
} Argmax;

CORE_FUNCTION Argmax no_argmax(void) {
  const Argmax none = {0, -1};
  return none;
}

CORE_FUNCTION void note_maximum(Argmax* best, int counts, real value, long index) {
  if (!(counts && value > best->value)) return;
  best->value = value;
  best->index = (int)index;
}

CORE_FUNCTION int argmax_above(Argmax best, real level) {
  const real top = max_of_lanes(best.value);
  return top > level ? (int)max_of_lanes((real)(best.value == top ? best.index : -1)) : -1;
}
#endif

// The products take a chunk of numbers at a time: 16 bytes where the compiler offers that.
#if defined(__GNUC__) && (defined(__SSE2__) || defined(__ARM_NEON)) && \
    !defined(__OPENCL_VERSION__) && IS_SERIAL
typedef real Chunk __attribute__((vector_size(16), aligned(sizeof(real)), may_alias));
#else
typedef real Chunk;
#endif
#if LANES == 2 && defined(__OPTIMIZE__)  // inline, so that each matrix's layout folds away
#define PRODUCT CORE_FUNCTION __attribute__((always_inline))
#else
#define PRODUCT CORE_FUNCTION
#endif
#define CHUNK ((int)(sizeof(Chunk) / sizeof(real)))
#define CHUNKS(p) ((GLOBAL const Chunk*)(p))

// a'b in one thread. With two sums, an addition seldom waits for the one before.
CORE_FUNCTION real serial_product(In a, In b, int count) {
  real sum = 0;
  int j = 0;
  if (2 * CHUNK <= WIDEST && count >= 2 * CHUNK) {
    union {
      Chunk chunk;
      real numbers[4];
    } total;
    Chunk even = CHUNKS(a)[0] * CHUNKS(b)[0], odd = CHUNKS(a)[1] * CHUNKS(b)[1];
    for (j = 2 * CHUNK; j + 2 * CHUNK <= count; j += 2 * CHUNK) {
      even += CHUNKS(a + j)[0] * CHUNKS(b + j)[0];
      odd += CHUNKS(a + j)[1] * CHUNKS(b + j)[1];
    }
    total.chunk = even + odd;
    sum = total.numbers[0];
    for (int k = 1; k < CHUNK; ++k) sum += total.numbers[k];
  }
  for (; j < count; ++j) sum += a[j] * b[j];
  return sum;
}

CORE_FUNCTION In row_of(const RowMatrix* M, int i) { return entries_of(M) + span_at(M, i).start; }

CORE_FUNCTION Columns span_of(const RowMatrix* M, int i) {
  const Columns span = {span_at(M, i).first, is_listed(M) ? M->columns : span_at(M, i).end};
  return span;
}

// Over the stored entries `value` of row i, and their columns j.
#define FOR_STORED(M, i, statement)                                   \
  do {                                                                \
    const Span stored = span_at(M, i);                                \
    In values = entries_of(M) + stored.start;                         \
    for (long at = stored.first; at < stored.end; ++at) {             \
      const real value = values[at];                                  \
      const long j = is_listed(M) ? column_at(stored.start, at) : at; \
      statement;                                                      \
    }                                                                 \
  } while (0)

CORE_FUNCTION real entry(const RowMatrix* M, int i, int column) {
  const Span span = span_at(M, i);
  if (!is_listed(M)) return column >= span.first && column < span.end ? row_of(M, i)[column] : 0;
  FOR_STORED(M, i, if (j == column) return value);
  return 0;
}

CORE_FUNCTION In whole_row(const RowMatrix* M, int i, Out space) {
  if (!is_listed(M) && span_at(M, i).end - span_at(M, i).first == M->columns) return row_of(M, i);
  FOR_EACH(j, M->columns) space[j] = entry(M, i, j);
  return space;
}

PRODUCT real row_product(const RowMatrix* M, int i, In x) {
  const Span span = span_at(M, i);
  real sum = 0;
  if (!is_listed(M) && span.end - span.first == 1) return row_of(M, i)[span.first] * x[span.first];
  if (!is_listed(M))
    return serial_product(row_of(M, i) + span.first, x + span.first, span.end - span.first);
  FOR_STORED(M, i, sum += value * x[j]);
  return sum;
}

CORE_FUNCTION real terms_of(const RowMatrix* M, int i, In x) {
  real sum = 0;
  FOR_STORED(M, i, sum += magnitude(value * x[j]));
  return sum;
}

CORE_FUNCTION void gather(In from, Rows rows, int count, Out out) {
  FOR_EACH(k, count) out[k] = from[rows[k]];
}

// For `sum_whole_rows`: the strips of so many chunks that fit, from column j on. A team has none.
#define SUM_STRIPS(chunks)                                                   \
  for (; IS_SERIAL && (chunks)*CHUNK <= WIDEST && j + (chunks)*CHUNK <= end; \
       j += (chunks)*CHUNK) {                                                \
    Chunk s[8];                                                              \
    EACH_##chunks(CLEAR, 0);                                                 \
    for (long k = 0; k < count; ++k) {                                       \
      const long i = rows ? rows[k] : k;                                     \
      if (!rows && weights[i] == 0) continue;                                \
      GLOBAL const Chunk* a = CHUNKS(row_of(M, (int)i) + j);                 \
      EACH_##chunks(ADD, 0);                                                 \
    }                                                                        \
    base ? (EACH_##chunks(PUT_ON_BASE, 0)) : (EACH_##chunks(PUT, 0));        \
  }
#define CLEAR(c) s[c] = zero
#define ADD(c) s[c] += weights[i] * a[c]
#define PUT(c) ((GLOBAL Chunk*)(out + j))[c] = scale * s[c]
#define PUT_ON_BASE(c) PUT(c) + CHUNKS(base + j)[c]
#define EACH_2(DO, c) DO(c), DO((c) + 1)
#define EACH_4(DO, c) EACH_2(DO, c), EACH_2(DO, (c) + 2)
#define EACH_6(DO, c) EACH_4(DO, c), EACH_2(DO, (c) + 4)
#define EACH_8(DO, c) EACH_4(DO, c), EACH_4(DO, (c) + 4)

// out = base + scale * sum of weights[i] row i, over the `rows` of a matrix that `is_whole`; null
// is all. The sums of a strip of columns stay in registers.
PRODUCT void sum_whole_rows(const RowMatrix* M, Rows rows, int count, In weights, real scale,
                            In base, Out out) {
  const Chunk zero = {0};
  const int end = span_at(M, 0).end;
  int j = span_at(M, 0).first;
  if (end - j < M->columns && base != out) FOR_EACH(k, M->columns) out[k] = base ? base[k] : 0;
  SUM_STRIPS(8)
  if (CHUNK > 1) SUM_STRIPS(6)
  SUM_STRIPS(4)
  SUM_STRIPS(2)
  FOR_EACH(column, end - j) {
    real sum = 0;
    for (int k = 0; k < count; ++k)
      sum += weights[rows ? rows[k] : k] * row_of(M, rows ? rows[k] : k)[j + column];
    out[j + column] = (base ? base[j + column] : 0) + scale * sum;
  }
}

PRODUCT void product(const RowMatrix* M, In x, real scale, In base, Out out) {
  if (is_transposed(M)) {
    sum_whole_rows(M, NULL, M->rows, x, scale, base, out);
  } else if (!base && scale == 1) {
    const int done = diagonal_rows(M) / CHUNK * CHUNK;
    for (int j = 0; j < done; j += CHUNK)
      *(GLOBAL Chunk*)(out + j) = *CHUNKS(row_of(M, 0) + j) * *CHUNKS(x + j);
    FOR_EACH(i, M->rows - done) out[done + i] = row_product(M, done + i, x);
  } else {
    FOR_EACH(i, M->rows) out[i] = (base ? base[i] : 0) + scale * row_product(M, i, x);
  }
}

CORE_FUNCTION void row_products(const RowMatrix* M, Rows rows, int count, In x, Out out) {
  FOR_EACH(k, count) out[k] = row_product(M, rows[k], x);
}

CORE_FUNCTION void all_terms(const RowMatrix* M, In x, Out out) {
  FOR_EACH(i, M->rows) out[i] = terms_of(M, i, x);
}

CORE_FUNCTION void squared_lengths(const RowMatrix* M, Out out) {
  FOR_EACH(i, M->rows) out[i] = row_product(M, i, row_of(M, i));
}

PRODUCT void sum_of_rows(const RowMatrix* M, Rows rows, int count, In weights, real scale, In base,
                         Out out) {
  if (is_whole(M) && M->rows > 0) {
    sum_whole_rows(M, rows, count, weights, scale, base, out);
    return;
  }
  if (base != out) FOR_EACH(j, M->columns) out[j] = base ? base[j] : 0;
  for (int k = 0; k < count; ++k) {
    const Span span = span_at(M, rows[k]);
    const real weight = scale * weights[rows[k]];
    if (is_listed(M)) {
      ONCE FOR_STORED(M, rows[k], out[j] += weight * value);
    } else {
      add_multiple(row_of(M, rows[k]) + span.first, span.end - span.first, weight,
                   out + span.first);
    }
  }
}

#if LANES == 1  // the lazy form has no pairs, and they have a factor of their own
CORE_FUNCTION void triangular_sum(In T, int n, int triangle, int first, int end, In x, real scale,
                                  In base, Out out) {
  if (base != out) FOR_EACH(j, n) out[j] = base ? base[j] : 0;
  for (int k = first; k < end; ++k) {
    const int left = triangle == UPPER ? k : 0, right = triangle == UPPER ? n : k + 1;
    if (x[k] != 0) add_multiple(T + (long)k * n + left, right - left, scale * x[k], out + left);
  }
}

CORE_FUNCTION void copy_rows(In from, int rows, int columns, Out to, GLOBAL Span* spans) {
  FOR_PACKS(k, (long)rows * columns) to[k] = from[k];
  if (!spans) return;
  FOR_EACH(i, rows) {
    In row = from + (long)i * columns;
    int first = 0, end = columns;
    while (end > 0 && row[end - 1] == 0) --end;
    while (first < end && row[first] == 0) ++first;
    const Span span = {(Index)i * columns, (unsigned short)first, (unsigned short)end};
    spans[i] = span;
  }
}

CORE_FUNCTION int is_symmetric(In M, int n) {
  int is_same = 1;
  FOR_EACH(i, n) {
    for (int j = 0; j <= i; ++j) is_same &= M[(long)i * n + j] == M[(long)j * n + i];
  }
  return every_lane(is_same);
}

CORE_FUNCTION void transpose(In from, int n, Out to) {
  FOR_EACH(i, n) {
    for (int j = 0; j < n; ++j) to[(long)j * n + i] = from[(long)i * n + j];
  }
}

// U'U = P + diag(shift) row by row in W, and with it V = U^-T; then W = V'.
CORE_FUNCTION int invert_cholesky_factor(In P, In shift, int n, Out V, Out W) {
  for (int i = 0; i < n; ++i) {
    Out u = W + (long)i * n, v = V + (long)i * n;
    FOR_EACH(j, n) {
      u[j] = P[(long)i * n + j] + (j == i ? shift[i] : 0);
      v[j] = j == i ? 1 : 0;
    }
    for (int k = 0; k < i; ++k) {
      In above = W + (long)k * n;
      if (above[i] == 0) continue;
      add_multiple(above + i, n - i, -above[i], u + i);
      add_multiple(V + (long)k * n, k + 1, -above[i], v);
    }
    if (!(u[i] > 0)) return 0;
    const real inverse_root = 1 / square_root(u[i]);
    FOR_EACH(j, n)(j > i ? u : v)[j] *= inverse_root;
  }
  transpose(V, n, W);
  return 1;
}

// Row by row is as fast here.
#define GRAM_SPACE(n) 0
#define factor_gram(G, rows, count, shift, space, factor, slots, weight) 0

// The working set's factor is packed row by row.
#define factor_row(slots, row) ((row) * ((row) + 1L) / 2)

CORE_FUNCTION void lower_product(In V, int slots, int size, In b, Out out) {
  (void)slots;
  FOR_EACH(k, size) out[k] = serial_product(V + factor_row(slots, k), b, k + 1);
}

// Two columns at a time.
CORE_FUNCTION void lower_sum(In V, int slots, int size, In x, Out out) {
  (void)slots;
  FOR_EACH(pair, (size + 1) / 2) {
    const int j = 2 * pair;
    In row = V + factor_row(slots, j) + j;
    real s[2] = {row[0] * x[j], 0};
    for (int k = j + 1; k < size; ++k) {
      row += k;
      s[0] += row[0] * x[k], s[1] += row[1] * x[k];
    }
    out[j] = s[0];
    if (j + 1 < size) out[j + 1] = s[1];
  }
}
#endif
