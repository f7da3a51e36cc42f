// How the WARPS warps of a group share its problems' vectors and products.
//
// G is ROW_TILES × COLUMN_TILES tiles, times 2^G_EXPONENT in its tables. A warp owns OWN_ROWS
// successive tiles of every vector over the rows, and OWN_COLUMNS of z. A single warp needs neither
// shared memory nor a barrier for a product. Several pass their split tiles through shared memory.

#define WARP (WARPS == 1 ? 0 : THREAD / 32 % WARPS)
#define ALL_LANES 0xffffffffu
#define G_UNIT (1.0f / (1 << G_EXPONENT))

// A number for each problem that a lane has entries of.
struct PerProblem {
  float of[STACKS][2];
};
#define EACH_PROBLEM(s, h) EACH(s, STACKS) EACH(h, 2)

template <int TILES>
struct SharedVector {
  TwoWords high[TILES][STACKS][32], low[TILES][STACKS][32];

  __device__ void put(int tile, int stack, const SplitTile& parts) {
    high[tile][stack][LANE] = parts.high;
    low[tile][stack][LANE] = parts.low;
  }
  __device__ SplitTile operator()(int tile, int stack) const {
    return {high[tile][stack][LANE], low[tile][stack][LANE]};
  }
};

struct Exchange {
#if WARPS > 1
  SharedVector<WARPS * OWN_ROWS> rows;
  SharedVector<WARPS * OWN_COLUMNS> z;
  PerProblem parts[2][WARPS][8];  // of maxima, and of sums
#endif
};

// Folds the lanes' parts, in an order that is the same for every problem. All threads must call, and
// a barrier must come between two sums.
template <bool IS_SUM>
FUNCTION PerProblem fold_rows(Exchange& exchange, PerProblem values) {
  const auto join = [](float a, float b) { return IS_SUM ? a + b : fmax(a, b); };
  EACH_PROBLEM(s, h) {
    float& value = values.of[s][h];
    value = join(value, __shfl_xor_sync(ALL_LANES, value, 1));
    value = join(value, __shfl_xor_sync(ALL_LANES, value, 2));
  }
#if WARPS > 1
  if (LANE % 4 == 0) exchange.parts[IS_SUM][WARP][LANE / 4] = values;
  LOCAL_BARRIER();  // every warp has written its parts
  values = exchange.parts[IS_SUM][0][LANE / 4];
  EACH(warp, WARPS - 1) EACH_PROBLEM(s, h) {
    values.of[s][h] = join(values.of[s][h], exchange.parts[IS_SUM][warp + 1][LANE / 4].of[s][h]);
  }
  if (!IS_SUM) LOCAL_BARRIER();  // and read all
#endif
  return values;
}

// Powers of two that bring each problem's `size` to between 16 and 32 (8 and 16 above 256 rows),
// and their inverses. A vector's 2-norm may then grow to 127·√m·size, and float16 still holds it.
struct Scale {
  PerProblem up, down;
};

FUNCTION Scale scale_for(const PerProblem& size) {
  static_assert(ROW_TILES <= 128, "");
  Scale scale;
  EACH_PROBLEM(s, h) {
    const int exponent = max(__float_as_int(size.of[s][h]) >> 23, 27) - 127;
    const int shift = (ROW_TILES <= 32 ? 4 : 3) - exponent;
    scale.up.of[s][h] = __int_as_float((127 + shift) << 23);
    scale.down.of[s][h] = __int_as_float((127 - shift) << 23);
  }
  return scale;
}

// vector − GG'·vector, from the scaled product.
FUNCTION Tile less_product(Tile vector, const Tile& product, const float (&down)[2]) {
  EACH(h, 2) EACH(e, 2) vector.at[h][e] -= down[h] * G_UNIT * product.at[h][e];
  return vector;
}
