// One tile of X·M, where X has a row a problem and M is a table, both in global memory.
//
// The group is PROBLEM_LANES × COLUMN_LANES threads. Each holds the sums of OWN_PROBLEMS problems
// by OWN_QUADS quads of four columns, interleaved with those of the other lanes. The next file
// supplies PROBLEM_LANE, COLUMN_LANE, the shared `Terms` and `tile_product`.

#define THREADS (PROBLEM_LANES * COLUMN_LANES)
#define TILE_PROBLEMS (PROBLEM_LANES * OWN_PROBLEMS)
#define TILE_QUADS (COLUMN_LANES * OWN_QUADS)
#define TILE_COLUMNS (4 * TILE_QUADS)

typedef struct {
  GLOBAL const real* X;  // the tile's first row
  int X_width;           // from one row to the next
  int problems;          // the rows that exist, from that one on
  int terms;             // a multiple of four
  GLOBAL const real* M;  // padded with zeros to whole tiles, and to a multiple of DEPTH rows
  int columns;
} Factors;
