// C has no empty array.
#define PREFIX_ROOM(count) ((count) > 0 ? (count) : 1)

// Private: where a row of a matrix is, and the solver's memory.
typedef struct {
  int32_t start;
  uint16_t first, end;
} prefix_span;
