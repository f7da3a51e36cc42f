// The product of tile.cl on tensor cores: in float64 as it is, and in float32 as three products of
// TF32 parts, high·high + high·low + low·high, which have the range of float32.
//
// A warp is 8 problem lanes by 4 column lanes. It reads its terms straight from the cache, 16 bytes
// a lane, so there is no barrier, and other warps fill the wait. A lot is DEPTH terms. M holds for
// each tile and lot the words of each warp, in the order in which its lanes read them.

#define LANE (THREAD & 31)
#define COLUMN_WARPS (COLUMN_LANES / 4)
#define COLUMN_WARP (THREAD / 32 % COLUMN_WARPS)
#define PROBLEM_LANE (THREAD / 32 / COLUMN_WARPS * 8 + LANE / 4)
#define COLUMN_LANE (4 * COLUMN_WARP + LANE % 4)
#define OWN_PAIRS (2 * OWN_QUADS)  // of columns
#define OWN_TERMS (DEPTH / 4)

struct Terms {};

// Successive terms of one problem or one column.
struct alignas(16) Word {
  real at[OWN_TERMS];
};

struct Lot {
  Word X[OWN_PROBLEMS], M[OWN_PAIRS];
};

// c += the product of two problems' terms with a column's.
FUNCTION void add_word_product(real (&c)[2][2], const Word& first, const Word& second,
                               const Word& M) {
  UNROLL
  for (int k = 0; k < OWN_TERMS; k += 2) {
    multiply_add_reals(c, first.at[k], second.at[k], first.at[k + 1], second.at[k + 1], M.at[k],
                       M.at[k + 1]);
  }
}

#if FLOAT64
FUNCTION void add_lot(const Lot& lot, real (&sums)[OWN_PROBLEMS / 2][OWN_PAIRS][2][2]) {
  EACH(a, OWN_PROBLEMS / 2) EACH(pair, OWN_PAIRS) {
    add_word_product(sums[a][pair], lot.X[2 * a], lot.X[2 * a + 1], lot.M[pair]);
  }
}
#else
// The high part is rounded to 11 bits. The tensor cores ignore all but 11 bits of the low one.
FUNCTION void split_word(const Word& word, Word& high, Word& low) {
  EACH(k, OWN_TERMS) {
    high.at[k] = __uint_as_float((__float_as_uint(word.at[k]) + 0x1000u) & 0xffffe000u);
    low.at[k] = word.at[k] - high.at[k];
  }
}

// The tensor cores truncate, so they only sum a lot, small terms first.
FUNCTION void add_lot(const Lot& lot, real (&sums)[OWN_PROBLEMS / 2][OWN_PAIRS][2][2]) {
  Lot high, low;
  EACH(a, OWN_PROBLEMS) split_word(lot.X[a], high.X[a], low.X[a]);
  EACH(pair, OWN_PAIRS) split_word(lot.M[pair], high.M[pair], low.M[pair]);
  EACH(a, OWN_PROBLEMS / 2) EACH(pair, OWN_PAIRS) {
    real sum[2][2] = {};
    add_word_product(sum, low.X[2 * a], low.X[2 * a + 1], high.M[pair]);
    add_word_product(sum, high.X[2 * a], high.X[2 * a + 1], low.M[pair]);
    add_word_product(sum, high.X[2 * a], high.X[2 * a + 1], high.M[pair]);
    EACH(h, 2) EACH(e, 2) sums[a][pair][h][e] += sum[h][e];
  }
}
#endif

// X and M point to the lane's first words of the lot, which has `terms` from there on.
FUNCTION Lot fetch_lot(const Factors* factors, const real* X, const Word* M, int terms) {
  Lot lot;
  EACH(a, OWN_PROBLEMS) {
    const bool exists = a * PROBLEM_LANES + PROBLEM_LANE < factors->problems && terms > 0;
    lot.X[a] = exists ? *(const Word*)(X + a * PROBLEM_LANES * factors->X_width) : Word{};
  }
  EACH(pair, OWN_PAIRS) lot.M[pair] = M[32 * pair];
  return lot;
}

FUNCTION void tile_product(const Factors* factors, int tile, Terms*,
                           real4 sums[OWN_PROBLEMS][OWN_QUADS]) {
  constexpr int lot_words = COLUMN_WARPS * OWN_PAIRS * 32;
  const int lots = steps_of(factors->terms, DEPTH);
  const int first_term = OWN_TERMS * (LANE % 4);
  const real* X = factors->X + PROBLEM_LANE * factors->X_width + first_term;
  const Word* M = (const Word*)factors->M + (size_t)tile * lots * lot_words +
                  (COLUMN_WARP * OWN_PAIRS * 32 + LANE);
  real own[OWN_PROBLEMS / 2][OWN_PAIRS][2][2] = {};
  constexpr int lots_at_once = FLOAT64 ? 2 : 1;
#pragma unroll lots_at_once
  for (int term = 0; term < factors->terms; term += DEPTH, X += DEPTH, M += lot_words) {
    add_lot(fetch_lot(factors, X, M, factors->terms - first_term - term), own);
  }
  EACH(a, OWN_PROBLEMS) EACH(q, OWN_QUADS) {
    const real(&left)[2] = own[a / 2][2 * q][a % 2];
    const real(&right)[2] = own[a / 2][2 * q + 1][a % 2];
    sums[a][q] = MAKE4(left[0], left[1], right[0], right[1]);
  }
}
