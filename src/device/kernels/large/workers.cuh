// The first WARPS warps of a block hold its slab, and do the products that the owner orders.

constexpr int SHARE = 8;  // entries of z = G'λ that a warp adds up at a time

// In the order in which they lie in memory. large/layout.cpp adds up their sizes.
typedef Mail<BLOCKS, 1, LINE> ScalarMail;                    // a number from each block
typedef Mail<BLOCKS * ROWS> LambdaMail;                      // λ, for ‖x‖∞
typedef Mail<LAYER, SHARE, GRAM ? SHARE : LINE> VectorMail;  // what the slabs multiply: λ or z
typedef Mail<BLOCKS * LAYER> PartMail;                       // each block's part of z
constexpr int LAMBDA_MAIL = 2 * ScalarMail::BOX;
constexpr int VECTOR_MAIL = LAMBDA_MAIL + 2 * LambdaMail::BOX;
constexpr int PART_MAIL = VECTOR_MAIL + 2 * VectorMail::BOX;

enum Order { MULTIPLY, MEASURE_X, QUIT };

// An order takes two barriers. The owner writes before the first, and the workers between them.
struct Board {
  Stack weights[LAYERS];  // the owner's: the block's rows of the vector, unless GRAM
  real sums[WARPS * ROWS];
  Order order;
};

struct Job {
  int n, m;
  const Stack* matrix;  // by block, layer and column
  const real* Rt;       // R', with padded rows
  Request* message;
  Word* mail;
};

// Adds up the blocks' parts of z, and posts z. The lanes of one column share out the blocks.
FUNCTION void add_parts(const PartMail& parts, const VectorMail& vector) {
  constexpr int AT_ONCE = 32 / SHARE;
  constexpr int TERMS = (BLOCKS + AT_ONCE - 1) / AT_ONCE;
  for (int j = (WARP * BLOCKS + GROUP) * SHARE; j < COLUMNS; j += WARPS * BLOCKS * SHARE) {
    const int column = j + LANE % SHARE;
    real terms[TERMS];
    parts.collect(column, LANE / SHARE * LAYER, AT_ONCE * LAYER, BLOCKS * LAYER, terms);
    const real sum = over_lanes<16, SHARE>(true, over_entries<TERMS>(true, terms));
    if (LANE < SHARE) vector.post(column, sum);
  }
}

// The size |x₀ − R'λ| over the warp's share of x.
FUNCTION real measure_x(const Job& job, const LambdaMail& mail) {
  constexpr int AT_ONCE = 8;
  real size = ZERO;
  for (int j = WARP * BLOCKS + GROUP; j < job.n; j += WARPS * BLOCKS) {
    const real* const row = job.Rt + (size_t)j * padded(job.m);
    real sum = ZERO;
#pragma unroll 1
    for (int i = 0; i < job.m; i += 32 * AT_ONCE) {
      real lambda[AT_ONCE];
      mail.collect(i, LANE, 32, job.m - i, lambda);
#pragma unroll
      for (int c = 0; c < AT_ONCE; ++c) {
        sum += (lambda[c] != 0 ? row[i + 32 * c + LANE] : ZERO) * lambda[c];
      }
    }
    const real x = x0_of(job.message, job.m)[j] - over_lanes(true, sum);
    size = largest(size, x);
  }
  return size;
}

// Leaves in `board.sums` what each warp adds to the block's rows of GG'·vector.
FUNCTION void take_part_in_product(const Job& job, const Slab& slab, const VectorMail& vector,
                                   Board& board) {
  real entries[WIDTH] = {};
  if (!GRAM) {
    const PartMail parts = {job.mail + PART_MAIL, vector.round};
    add_transposed(slab, board.weights, entries);
#pragma unroll
    for (int c = 0; c < WIDTH; ++c) parts.post(GROUP * LAYER + c * WORKERS + THREAD, entries[c]);
    idle(BULK_POST_TIME);
    add_parts(parts, vector);
  }
  idle(POST_TIME);
  vector.collect(0, THREAD, WORKERS, COLUMNS, entries);
  multiply(slab, entries, board.sums + WARP * ROWS);
}

FUNCTION void work(const Job& job, Board& board) {
  Slab slab;
  load(slab, job.matrix);
  LambdaMail lambda = {job.mail + LAMBDA_MAIL, 0};
  VectorMail vector = {job.mail + VECTOR_MAIL, 0};
  for (meet(); board.order != QUIT; meet()) {
    if (board.order == MULTIPLY) {
      take_part_in_product(job, slab, vector, board);
      ++vector.round;
    } else {
      const real size = measure_x(job, lambda);
      if (LANE == 0) board.sums[WARP * ROWS] = size;
      ++lambda.round;
    }
    meet();
  }
}
