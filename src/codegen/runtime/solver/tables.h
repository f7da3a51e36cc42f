// The matrices of the data. No table holds a pointer, so all can stay in flash.

#define GIVEN(type, name, length) type name[PREFIX_ROOM(length##_LONG)]

// Whole rows all have one span. With whole columns, the table is the transpose: that suits a
// matrix that is symmetric, or only multiplies vectors.
enum { SPANS, LISTS_COLUMNS, WHOLE_ROWS, WHOLE_COLUMNS };

// Row i has row_spans[at + i]. The entries of matrices that list their columns come first.
typedef struct {
  Index at;
  int rows, columns;
  uint16_t layout, diagonal;  // so many first rows have one entry each, on the diagonal
} RowMatrix;
