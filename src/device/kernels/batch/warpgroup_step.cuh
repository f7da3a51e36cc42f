// The gradient step of compute capability 9.0, for a group of four warps with problems of their
// own. The tensor cores read the tables from shared memory by themselves, while the warps split and
// clip.
//
// For each tile of outputs and each two tiles of terms, a table has the 16 × 8 matrix of high
// parts, then that of low parts. For an odd tile at the end they are [high; 0] and [low; high].

static_assert(WARPS == 1 && STACKS == 1 && TEAMS == 4, "");

constexpr int MOST_TILES = 5;      // in one product
constexpr int MATRIX_LENGTH = 16;  // in FourWords
template <int TERMS>
constexpr int TILE_LENGTH = (TERMS + 1) / 2 * 2 * MATRIX_LENGTH;
constexpr int TABLE_BYTES = 16 * COLUMN_TILES * TILE_LENGTH<ROW_TILES>;  // of G

struct Tables {
  FourWords G[TABLE_BYTES / 16];
  FourWords R[R_TABLES * TABLE_BYTES / 16];
  FourWords Gt[ROW_TILES * TILE_LENGTH<COLUMN_TILES>];
};

template <int LENGTH>
FUNCTION void copy_table(const float* from, FourWords (&to)[LENGTH]) {
  for (int j = THREAD; j < LENGTH; j += 32 * TEAMS) to[j] = ((const FourWords*)from)[j];
}

// A barrier must follow.
FUNCTION void load_tables(const Piece& piece, Tables& tables) {
  copy_table(piece.G, tables.G);
  copy_table(piece.Gt, tables.Gt);
  copy_table(piece.R, tables.R);
  publish_to_products();
}

// The sums of TILES tiles of outputs, from tile FIRST on.
template <int TERMS, int FIRST, int TILES>
struct Lot {
  float high[TILES][2][2], low[TILES][2][2];

  // vector(k) gives each tile of terms, which is split while the products before it run.
  template <class Vector>
  __device__ __forceinline__ void start(const Vector& vector, const FourWords* table) {
    constexpr int stride = TILE_LENGTH<TERMS>;
    EACH(pair, (TERMS + 1) / 2) {
      const unsigned highs = matrix_address(table) + FIRST * stride + 2 * pair * MATRIX_LENGTH;
      const bool alone = 2 * pair + 1 == TERMS;
      const SplitTile a = vector(2 * pair);
      const SplitTile b = alone ? SplitTile{a.low} : vector(2 * pair + 1);
      const unsigned high_words[4] = {a.high.x, a.high.y, b.high.x, b.high.y};
      const unsigned low_words[4] = {a.low.x, a.low.y, b.low.x, b.low.y};
      begin_products();
      start_product(low, high_words, highs + MATRIX_LENGTH, stride, pair > 0);
      start_product(high, high_words, highs, stride, pair > 0);
      if (!alone) start_product(low, low_words, highs, stride, true);
    }
    end_products();
  }

  // Calls use(tile, product) for each, once the lot has been waited for.
  template <class Use>
  __device__ __forceinline__ void finish(const Use& use) {
    EACH(tile, TILES) {
      Tile product;
      EACH(h, 2) EACH(e, 2) {
        settle(high[tile][h][e]);
        settle(low[tile][h][e]);
        product.at[h][e] = joined(high[tile][h][e], low[tile][h][e]);
      }
      use(FIRST + tile, product);
    }
  }
};

// The size of the next lot, so that the lots for `tiles` are nearly equal.
constexpr __device__ int lot_tiles(int tiles, int most) {
  const int lots = (tiles + most - 1) / most;
  return (tiles + lots - 1) / lots;
}

// Finishes a lot that has been started, and the rest of OUTPUTS. One runs while another is used.
template <int OUTPUTS, int MOST, int TERMS, int FIRST, int TILES, class Vector, class Use>
FUNCTION void finish_lots(Lot<TERMS, FIRST, TILES>& lot, const Vector& vector,
                          const FourWords* table, const Use& use) {
  if constexpr (FIRST + TILES < OUTPUTS) {
    Lot<TERMS, FIRST + TILES, lot_tiles(OUTPUTS - FIRST - TILES, MOST)> next;
    next.start(vector, table);
    wait_for_products<1>();
    lot.finish(use);
    finish_lots<OUTPUTS, MOST>(next, vector, table, use);
  } else {
    wait_for_products<0>();
    lot.finish(use);
  }
}

template <int TERMS, int OUTPUTS, int MOST, class Vector, class Use>
FUNCTION void group_product(const Vector& vector, const FourWords* table, const Use& use) {
  Lot<TERMS, 0, lot_tiles(OUTPUTS, MOST)> first;
  first.start(vector, table);
  finish_lots<OUTPUTS, MOST>(first, vector, table, use);
}

// The product with one of the tables of R. All threads must call.
template <class Own>
FUNCTION void recover(const Piece&, const Tables& tables, Exchange&, const Own& own,
                      const Scale& scale, int table, Tile (&product)[COLUMN_TILES][1]) {
  group_product<ROW_TILES, COLUMN_TILES, MOST_TILES>(
      [&](int tile) { return split(own(tile, 0), scale.up.of[0]); },
      tables.R + table * (TABLE_BYTES / 16),
      [&](int tile, const Tile& sums) { product[tile][0] = sums; });
}

// Calls use(tile, 0, p) with each tile of p = (I − GG')·vector. All threads must call.
template <class Own, class Use>
FUNCTION void gradient_step(const Piece&, const Tables& tables, Exchange&, const Own& own,
                            const Scale& scale, const Use& use) {
  SplitTile z[COLUMN_TILES];
  group_product<ROW_TILES, COLUMN_TILES, MOST_TILES>(
      [&](int tile) { return split(own(tile, 0), scale.up.of[0]); }, tables.G,
      [&](int tile, const Tile& product) { z[tile] = split(product, {G_UNIT, G_UNIT}); });
  group_product<COLUMN_TILES, ROW_TILES, ROWS_AT_ONCE>(
      [&](int tile) { return z[tile]; }, tables.Gt, [&](int tile, const Tile& Gz) {
        use(tile, 0, less_product(own(tile, 0), Gz, scale.down.of[0]));
      });
}
