// A matrix in memory for scalar_kernels.h, as the lazy form and a device have them.

#define GIVEN(type, name, length) GLOBAL const type* name

typedef struct {
  GLOBAL const real* entries;
  GLOBAL const Span* spans;  // null: whole rows
  int rows, columns;
} RowMatrix;

CORE_FUNCTION RowMatrix stored_matrix(GLOBAL const real* entries, GLOBAL const Span* spans,
                                      int rows, int columns) {
  const RowMatrix M = {entries, spans, rows, columns};
  return M;
}

CORE_FUNCTION Span span_at(const RowMatrix* M, int i) {
  const Span whole = {(Index)i * M->columns, 0, (unsigned short)M->columns};
  return M->spans ? M->spans[i] : whole;
}

#define entries_of(M) (M)->entries
#define is_whole(M) (!(M)->spans)
#define is_transposed(M) 0
#define is_listed(M) 0
#define diagonal_rows(M) 0
#define column_at(start, at) 0
