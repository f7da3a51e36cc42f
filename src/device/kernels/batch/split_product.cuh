// Products of float32 accuracy from the tensor cores' float16 ones.
//
// A number is split into two float16, high + low/2¹¹. They keep 23 of its bits if it lies between
// 2⁻¹³ and 65504, and below that err by at most 2⁻³⁶. Then a·b is high·high + (high·low +
// low·high)/2¹¹. The two sums are kept apart, since the tensor cores truncate.
//
// A warp works on STACKS stacks of 16 problems, and on tiles of 8 entries of their vectors. A
// product leaves each entry with the lane that must supply it to the next product.

#define LANE (THREAD & 31)
#define LOW_FACTOR 2048.0f

struct alignas(8) TwoWords {
  unsigned x, y;
};
struct alignas(16) FourWords {
  unsigned x, y, z, w;
};

// Lane 4g + t has entries 2t and 2t + 1 of problem g in at[0], and of problem g + 8 in at[1].
struct Tile {
  float at[2][2];
};

// A word for each of the two problems.
struct SplitTile {
  TwoWords high, low;
};

struct Sums {
  Tile high, low;
};

FUNCTION void split_two(const float (&entries)[2], float scale, unsigned& high, unsigned& low) {
  const float first = entries[0] * scale;
  const float second = entries[1] * scale;
  float first_high, second_high;
  high = pack_halves(first, second);
  unpack_halves(high, first_high, second_high);
  low = pack_halves((first - first_high) * LOW_FACTOR, (second - second_high) * LOW_FACTOR);
}

// Each problem's scale is a power of two.
FUNCTION SplitTile split(const Tile& tile, const float (&scale)[2]) {
  SplitTile parts;
  split_two(tile.at[0], scale[0], parts.high.x, parts.low.x);
  split_two(tile.at[1], scale[1], parts.high.y, parts.low.y);
  return parts;
}

FUNCTION float joined(float high, float low) { return high + low * (1 / LOW_FACTOR); }

// The table's words are high for a and b, then low for a and b.
FUNCTION void add_two_tiles(Sums& sums, const SplitTile& a, const SplitTile& b, FourWords table) {
  multiply_add_16(sums.low.at, a.high.x, a.high.y, b.high.x, b.high.y, table.z, table.w);
#if WARPS > 1  // long sums are rounded instead
  Tile term = {};
  multiply_add_16(term.at, a.high.x, a.high.y, b.high.x, b.high.y, table.x, table.y);
  EACH(h, 2) EACH(e, 2) sums.high.at[h][e] += term.at[h][e];
#else
  multiply_add_16(sums.high.at, a.high.x, a.high.y, b.high.x, b.high.y, table.x, table.y);
#endif
  multiply_add_16(sums.low.at, a.low.x, a.low.y, b.low.x, b.low.y, table.x, table.y);
}

// The table's words are low, then high.
FUNCTION void add_one_tile(Sums& sums, const SplitTile& a, TwoWords table) {
  multiply_add_16(sums.low.at, a.high.x, a.high.y, a.low.x, a.low.y, table.x, table.y);
  multiply_add_8(sums.high.at, a.high.x, a.high.y, table.y);
}

// OUTPUTS tiles of a vector times a table. vector(k, stack) gives each of its TERMS tiles. The
// table has TERMS × 32 TwoWords for each output, in the order in which the lanes read them.
template <int TERMS, int OUTPUTS, class Vector>
FUNCTION void split_product(const Vector& vector, const TwoWords* table,
                            Tile (&product)[OUTPUTS][STACKS]) {
  Sums sums[OUTPUTS][STACKS] = {};
  constexpr int pairs_at_once = WARPS == 1 || TERMS <= 20 ? TERMS : 4;
#pragma unroll pairs_at_once
  for (int k = 0; k + 1 < TERMS; k += 2) {
    SplitTile a[STACKS], b[STACKS];
    EACH(s, STACKS) {
      a[s] = vector(k, s);
      b[s] = vector(k + 1, s);
    }
    EACH(o, OUTPUTS) {
      const FourWords words = ((const FourWords*)table + LANE)[(o * TERMS + k) * 16];
      EACH(s, STACKS) add_two_tiles(sums[o][s], a[s], b[s], words);
    }
  }
  if (TERMS % 2 == 1) {
    const TwoWords* last = from_here_on(table + LANE);
    SplitTile a[STACKS];
    EACH(s, STACKS) a[s] = vector(TERMS - 1, s);
    EACH(o, OUTPUTS) {
      const TwoWords words = last[(o * TERMS + TERMS - 1) * 32];
      EACH(s, STACKS) add_one_tile(sums[o][s], a[s], words);
    }
  }
  EACH(o, OUTPUTS) EACH(s, STACKS) EACH(h, 2) EACH(e, 2) {
    product[o][s].at[h][e] = joined(sums[o][s].high.at[h][e], sums[o][s].low.at[h][e]);
  }
}
