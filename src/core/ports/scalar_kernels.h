// The products and factors of plain.h and team.cuh, in which a thread holds one number at a time.
// The includer defines `RowMatrix`, `entries_of(M)` and `span_at(M, i)`.

typedef real Pack;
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

// a'b in one thread. With four sums no addition waits for the one before, and a compiler may use
// vectors.
CORE_FUNCTION real serial_product(In a, In b, int count) {
  real sum = 0;
  if (count >= 4) {
    real s[4] = {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
    for (a += 4, b += 4, count -= 4; count >= 4; a += 4, b += 4, count -= 4) {
      s[0] += a[0] * b[0];
      s[1] += a[1] * b[1];
      s[2] += a[2] * b[2];
      s[3] += a[3] * b[3];
    }
    sum = (s[0] + s[2]) + (s[1] + s[3]);
  }
  for (int j = 0; j < count; ++j) sum += a[j] * b[j];
  return sum;
}

CORE_FUNCTION In row_of(const RowMatrix* M, int i) { return entries_of(M) + span_at(M, i).start; }

CORE_FUNCTION Columns span_of(const RowMatrix* M, int i) {
  const Columns span = {span_at(M, i).first, span_at(M, i).end};
  return span;
}

CORE_FUNCTION real entry(const RowMatrix* M, int i, int j) {
  const Columns span = span_of(M, i);
  return j >= span.first && j < span.end ? row_of(M, i)[j] : 0;
}

CORE_FUNCTION In whole_row(const RowMatrix* M, int i, Out space) {
  FOR_EACH(j, M->columns) space[j] = entry(M, i, j);
  return space;
}

CORE_FUNCTION real row_product(const RowMatrix* M, int i, In x) {
  const Columns span = span_of(M, i);
  return serial_product(row_of(M, i) + span.first, x + span.first, span.end - span.first);
}

CORE_FUNCTION real terms_of(const RowMatrix* M, int i, In x) {
  const Columns span = span_of(M, i);
  In row = row_of(M, i);
  real sum = 0;
  for (int j = span.first; j < span.end; ++j) sum += magnitude(row[j] * x[j]);
  return sum;
}

CORE_FUNCTION void product(const RowMatrix* M, In x, real scale, In base, Out out) {
  FOR_EACH(i, M->rows) out[i] = (base ? base[i] : 0) + scale * row_product(M, i, x);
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

CORE_FUNCTION void sum_of_rows(const RowMatrix* M, Rows rows, int count, In weights, real scale,
                               In base, Out out) {
  if (base != out) FOR_EACH(j, M->columns) out[j] = base ? base[j] : 0;
  for (int k = 0; k < count; ++k) {
    const Columns span = span_of(M, rows[k]);
    add_multiple(row_of(M, rows[k]) + span.first, span.end - span.first, scale * weights[rows[k]],
                 out + span.first);
  }
}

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
    const Span span = {(Index)i * columns, (short)first, (short)end};
    spans[i] = span;
  }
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

// The working set's factor is LDL' = S. Row k holds that of L left of the diagonal, and then the
// inverse of D's entry.
#define factor_length(slots) ((slots) * ((slots) + 1L) / 2)
#define FACTOR_ROW(k) (factor + factor_length(k))

// out = (LD)^-1 b, and returns b'S^-1 b.
CORE_FUNCTION real solve_forward(In factor, int slots, int size, Out b, Out out) {
  real length = 0;
  (void)slots;
  for (int k = 0; k < size; ++k) {
    const real rest = b[k] - inner_product(FACTOR_ROW(k), b, k), part = rest * FACTOR_ROW(k)[k];
    length += rest * part;
    ONCE {
      b[k] = rest;
      out[k] = part;
    }
  }
  return length;
}

// out = L'^-1 b
CORE_FUNCTION void solve_backward(In factor, int slots, int size, In b, Out out) {
  (void)slots;
  FOR_EACH(k, size) out[k] = b[k];
  for (int k = size - 1; k > 0; --k) add_multiple(FACTOR_ROW(k), k, -out[k], out);
}

CORE_FUNCTION void append_to_factor(Out factor, int slots, int size, In column, real pivot) {
  (void)slots;
  FOR_EACH(k, size + 1) FACTOR_ROW(size)[k] = k < size ? column[k] : 1 / pivot;
}

// The rows below take up the lost column as an update of rank one, alpha pp'.
CORE_FUNCTION void remove_from_factor(Out factor, int slots, int size, int slot, Out p, Out beta) {
  (void)slots;
  ONCE {
    real alpha = 1 / FACTOR_ROW(slot)[slot];
    for (int k = slot + 1; k < size; ++k) {
      In from = FACTOR_ROW(k);
      Out to = FACTOR_ROW(k - 1);
      real rest = from[slot];
      for (int j = 0; j < slot; ++j) to[j] = from[j];
      for (int j = slot + 1; j < k; ++j) {
        rest -= p[j] * from[j];
        to[j - 1] = from[j] + beta[j] * rest;
      }
      const real shrink = 1 / (1 + alpha * rest * rest * from[k]);
      p[k] = rest;
      to[k - 1] = from[k] * shrink;
      beta[k] = alpha * rest * to[k - 1];
      alpha *= shrink;
    }
  }
}

#define clear_factor(factor, slots, most_size) (void)(factor)
