// The gradient step of compute capability 8.0 and later. The tables come from the cache.

constexpr int TABLE_BYTES = WARPS * OWN_COLUMNS * ROW_TILES * 256;  // of G

struct Tables {};

FUNCTION void load_tables(const Piece&, Tables&) {}

// The warp's columns of the product of a scaled vector with a table that is shaped like G.
// own(tile, stack) gives the warp's tiles of the vector. A barrier must follow before the next
// call.
template <class Own>
FUNCTION void project(Exchange& exchange, const Own& own, const Scale& scale, const TwoWords* table,
                      Tile (&product)[OWN_COLUMNS][STACKS]) {
  const auto split_own = [&](int tile, int s) { return split(own(tile, s), scale.up.of[s]); };
#if WARPS == 1
  split_product<ROW_TILES>(split_own, table, product);
#else
  EACH(tile, OWN_ROWS) EACH(s, STACKS) {
    exchange.rows.put(WARP * OWN_ROWS + tile, s, split_own(tile, s));
  }
  LOCAL_BARRIER();  // the whole vector is there, and the last z has been read
  split_product<ROW_TILES>(exchange.rows, table + WARP * OWN_COLUMNS * ROW_TILES * 32, product);
#endif
}

// The warp's columns of the product with one of the tables of R.
template <class Own>
FUNCTION void recover(const Piece& piece, const Tables&, Exchange& exchange, const Own& own,
                      const Scale& scale, int table, Tile (&product)[OWN_COLUMNS][STACKS]) {
  const TwoWords* R = from_here_on((const TwoWords*)piece.R);
  project(exchange, own, scale, R + table * (TABLE_BYTES / 8), product);
}

// Calls use(tile, stack, p) with the warp's tiles of p = (I − GG')·vector, ROWS_AT_ONCE at a time.
template <class Own, class Use>
FUNCTION void gradient_step(const Piece& piece, const Tables&, Exchange& exchange, const Own& own,
                            const Scale& scale, const Use& use) {
  Tile z[OWN_COLUMNS][STACKS];
  const TwoWords* G = from_here_on((const TwoWords*)piece.G);
  const TwoWords* Gt = from_here_on((const TwoWords*)piece.Gt);
  project(exchange, own, scale, G, z);
  const float unit[2] = {G_UNIT, G_UNIT};
#if WARPS == 1
  SplitTile split_z[OWN_COLUMNS][STACKS];
  EACH(tile, OWN_COLUMNS) EACH(s, STACKS) split_z[tile][s] = split(z[tile][s], unit);
  const auto whole_z = [&](int tile, int s) { return split_z[tile][s]; };
#else
  EACH(tile, OWN_COLUMNS) EACH(s, STACKS) {
    exchange.z.put(WARP * OWN_COLUMNS + tile, s, split(z[tile][s], unit));
  }
  LOCAL_BARRIER();  // the whole of z is there, and the vector has been read
  const auto& whole_z = exchange.z;
#endif
  EACH(lot, OWN_ROWS / ROWS_AT_ONCE) {
    const int first = lot * ROWS_AT_ONCE;
    Tile Gz[ROWS_AT_ONCE][STACKS];
    split_product<COLUMN_TILES>(whole_z, Gt + (WARP * OWN_ROWS + first) * COLUMN_TILES * 32, Gz);
    EACH(tile, ROWS_AT_ONCE) EACH(s, STACKS) {
      use(first + tile, s, less_product(own(first + tile, s), Gz[tile][s], scale.down.of[s]));
    }
  }
}
