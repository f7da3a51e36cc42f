// The last warp of a block owns the block's multipliers and runs the iteration. Lane l holds the
// rows l + 32h. Every owner gets the same sums, so all take the same decisions.
//
// The product is with λ⁺, not v: GG'v follows from the last two as v does from λ⁺ and λ. So the
// restart sum travels while the product runs, and an iteration waits for no exchange of its own.

constexpr int HELD = (ROWS + 31) / 32;
typedef real Held[HELD];
#define EACH_HELD(h) _Pragma("unroll") for (int h = 0; h < HELD; ++h)

struct Owner {
  const Job& job;
  Board& board;
  ScalarMail scalars;
  LambdaMail lambda;
  VectorMail vector;
};

FUNCTION int row_index(int h) { return GROUP * ROWS + 32 * h + LANE; }
FUNCTION bool in_slab(int h) { return 32 * h + LANE < ROWS; }
FUNCTION bool is_row(const Job& job, int h) { return in_slab(h) && row_index(h) < job.m; }

FUNCTION void read_rows(const Job& job, const real* from, Held& values) {
  EACH_HELD(h) values[h] = is_row(job, h) ? from[row_index(h)] : ZERO;
}

FUNCTION void write_rows(const Job& job, real* to, const Held& values) {
  EACH_HELD(h) {
    if (is_row(job, h)) to[row_index(h)] = values[h];
  }
}

// The sum or the maximum over all lanes of all owners.
FUNCTION real over_grid(Owner& owner, bool sum, real value) {
  value = over_lanes(sum, value);
  if (LANE == 0) owner.scalars.post(GROUP, value);
  constexpr int EACH = (BLOCKS + 31) / 32;
  real values[EACH];
  idle(POST_TIME);
  owner.scalars.collect(0, LANE, 32, BLOCKS, values);
  ++owner.scalars.round;
  return over_lanes(sum, over_entries<EACH>(sum, values));
}

// It holds from the next barrier on, and is MULTIPLY unless another is under way.
FUNCTION void set_order(Owner& owner, Order order) {
  if (LANE == 0) owner.board.order = order;
}

// product = GG'·values. Returns the sum of `term` over the grid.
FUNCTION real multiply(Owner& owner, const Held& values, real term, Held& product) {
  EACH_HELD(h) {
    if (!in_slab(h)) continue;
    if (GRAM) owner.vector.post(row_index(h), values[h]);
    if (!GRAM) owner.board.weights[(32 * h + LANE) / DEPTH].row[LANE % DEPTH] = values[h];
  }
  ++owner.vector.round;
  meet();
  const real total = over_grid(owner, true, term);
  meet();
  EACH_HELD(h) {
    const real* const sums = owner.board.sums + (in_slab(h) ? 32 * h + LANE : 0);
    product[h] = over_entries<WARPS>(true, sums, ROWS);
  }
  return total;
}

// ‖x₀ − R'λ‖∞
FUNCTION real x_norm(Owner& owner, const Held& lambda) {
  EACH_HELD(h) {
    if (in_slab(h)) owner.lambda.post(row_index(h), lambda[h]);
  }
  ++owner.lambda.round;
  set_order(owner, MEASURE_X);
  meet();
  meet();
  set_order(owner, MULTIPLY);
  return over_grid(owner, false, LANE < WARPS ? owner.board.sums[LANE * ROWS] : ZERO);
}

// R is as large as G and is not on the chip. But ‖x‖∞ exceeds its last measured value by at most
// Σ ‖Rᵢ‖∞·|change of λᵢ|, and most tests fail even with that bound.
struct StoppingTest {
  real tolerance, floor;
  Held weight;
  Held reach;  // ‖Rᵢ‖∞
  Held measured_at;
  real measured;
};

FUNCTION bool close_enough(Owner& owner, StoppingTest& test, const Held& lambda, const Held& step) {
  real growth = ZERO;
  EACH_HELD(h) growth += test.reach[h] * fabs(lambda[h] - test.measured_at[h]);
  Held product;
  const real bound = test.measured + multiply(owner, step, growth, product);
  real residual = ZERO;
  EACH_HELD(h) residual = largest(residual, test.weight[h] * (step[h] - product[h]));
  residual = over_grid(owner, false, residual);
  if (residual > test.tolerance * bound * (real)1.01 + test.floor) return false;

  test.measured = x_norm(owner, lambda);
  EACH_HELD(h) test.measured_at[h] = lambda[h];
  return passes(residual, test.measured, test.tolerance, test.floor);
}

struct Iterate {
  Bounds row[HELD];
  Held lambda, v;
  Held lambda_product, v_product;  // with GG'
  int k;
};

// Leaves λ⁺ − v in `step`.
FUNCTION void advance(Owner& owner, Iterate& at, const real* momentum, Held& step) {
  const real weight = momentum[at.k];  // early, to hide the load
  Held next, product;
  real opposed = ZERO;
  EACH_HELD(h) {
    next[h] = clip(at.row[h], at.v[h] - at.v_product[h]);
    opposed += opposition(at.v[h], next[h], at.lambda[h]);
  }
  const bool restart = multiply(owner, next, opposed, product) > 0;
  const real beta = restart ? ZERO : weight;
  at.k = next_k(at.k, restart);
  EACH_HELD(h) {
    step[h] = next[h] - at.v[h];
    at.v[h] = extrapolate(next[h], at.lambda[h], beta);
    at.v_product[h] = extrapolate(product[h], at.lambda_product[h], beta);
    at.lambda[h] = next[h];
    at.lambda_product[h] = product[h];
  }
}
