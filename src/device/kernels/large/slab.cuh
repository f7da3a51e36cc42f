// A block's ROWS rows of the matrix, which is GG' if GRAM and else G.
//
// Worker w holds the columns w + c·WORKERS, for c < WIDTH, of all those rows. It holds them in
// stacks: the entries of one column in DEPTH rows, which make one load of 16 bytes. The first
// LAYERS_IN_REGISTERS layers of stacks stay in registers, the next LAYERS_IN_SHARED in shared
// memory, and the rest is read from global memory in every product.

constexpr int DEPTH = 16 / sizeof(real);
constexpr int ROWS = LAYERS * DEPTH;
constexpr int WORKERS = 32 * WARPS;
constexpr int LAYER = WIDTH * WORKERS;  // stacks
constexpr int LAYERS_ON_CHIP = LAYERS_IN_REGISTERS + LAYERS_IN_SHARED;

struct alignas(16) Stack {
  real row[DEPTH];
};

struct Slab {
  Stack held[LAYERS_IN_REGISTERS > 0 ? LAYERS_IN_REGISTERS : 1][WIDTH];
  const Stack* table;  // this worker's first stack
};

// A worker reads only what it wrote itself, so no barrier is needed.
FUNCTION Stack* shared_layer(int layer) {
  return (Stack*)dynamic_shared + (layer - LAYERS_IN_REGISTERS) * LAYER + THREAD;
}

FUNCTION void load(Slab& slab, const Stack* table) {
  slab.table = table + (size_t)GROUP * LAYERS * LAYER + THREAD;
  for (int layer = LAYERS_IN_REGISTERS; layer < LAYERS_ON_CHIP; ++layer) {
#pragma unroll
    for (int c = 0; c < WIDTH; ++c) {
      shared_layer(layer)[c * WORKERS] = slab.table[layer * LAYER + c * WORKERS];
    }
  }
#pragma unroll
  for (int layer = 0; layer < LAYERS_IN_REGISTERS; ++layer) {
#pragma unroll
    for (int c = 0; c < WIDTH; ++c) slab.held[layer][c] = slab.table[layer * LAYER + c * WORKERS];
  }
}

// Where a worker's stacks of a layer lie. For a layer on the chip, `layer` must be a constant.
struct Stacks {
  const Stack* first;
  int stride;
};

FUNCTION Stacks streamed(const Slab& slab, int layer) {
  return {slab.table + layer * LAYER, WORKERS};
}

FUNCTION Stacks on_chip(const Slab& slab, int layer) {
  if (layer < LAYERS_IN_REGISTERS) return {slab.held[layer], 1};
  return {shared_layer(layer), WORKERS};
}

FUNCTION void multiply_layer(Stacks stacks, const real (&vector)[WIDTH], real* sums) {
#pragma unroll
  for (int c = 0; c < WIDTH; ++c) {
    const Stack stack = stacks.first[c * stacks.stride];
#pragma unroll
    for (int d = 0; d < DEPTH; ++d) sums[d] += stack.row[d] * vector[c];
  }
}

// Adds up COUNT rows over the warp. A step that halves the lanes also halves the rows that a lane
// still carries, until lane l has row l·COUNT/32.
template <int COUNT, int DISTANCE = 16>
FUNCTION real own_row_over_warp(const real (&own)[COUNT]) {
  if constexpr (COUNT == 1) {
    return over_lanes<DISTANCE>(true, own[0]);
  } else {
    const bool upper = (LANE & DISTANCE) != 0;
    real kept[COUNT / 2];
#pragma unroll
    for (int d = 0; d < COUNT / 2; ++d) {
      const real low = own[d];
      const real high = own[d + COUNT / 2];
      kept[d] = (upper ? high : low) + from_lane_across(upper ? low : high, DISTANCE);
    }
    return own_row_over_warp<COUNT / 2, DISTANCE / 2>(kept);
  }
}

template <int COUNT>
FUNCTION void add_over_warp(const real (&own)[COUNT], real* sums) {
  const real sum = own_row_over_warp(own);
  if (LANE % (32 / COUNT) == 0) sums[LANE / (32 / COUNT)] = sum;
}

// The layers from FIRST on, MANY at a time while there are enough: that takes fewer shuffles.
template <int FIRST, int MANY>
FUNCTION void multiply_on_chip(const Slab& slab, const real (&vector)[WIDTH], real* sums) {
  if constexpr (FIRST + MANY <= LAYERS_ON_CHIP) {
    real own[MANY * DEPTH] = {};
#pragma unroll
    for (int k = 0; k < MANY; ++k) {
      multiply_layer(on_chip(slab, FIRST + k), vector, own + k * DEPTH);
    }
    add_over_warp(own, sums + FIRST * DEPTH);
    multiply_on_chip<FIRST + MANY, MANY>(slab, vector, sums);
  } else if constexpr (MANY > 1) {
    multiply_on_chip<FIRST, MANY / 2>(slab, vector, sums);
  }
}

// Leaves in `sums` what the warp's columns add to each row of slab·vector.
FUNCTION void multiply(const Slab& slab, const real (&vector)[WIDTH], real* sums) {
  multiply_on_chip<0, 16 / DEPTH>(slab, vector, sums);
#pragma unroll 1
  for (int layer = LAYERS_ON_CHIP; layer < LAYERS; ++layer) {
    real own[DEPTH] = {};
    multiply_layer(streamed(slab, layer), vector, own);
    add_over_warp(own, sums + layer * DEPTH);
  }
}

FUNCTION void add_layer(Stacks stacks, Stack weights, real (&sums)[WIDTH]) {
#pragma unroll
  for (int c = 0; c < WIDTH; ++c) {
    const Stack stack = stacks.first[c * stacks.stride];
#pragma unroll
    for (int d = 0; d < DEPTH; ++d) sums[c] += stack.row[d] * weights.row[d];
  }
}

FUNCTION bool is_zero(Stack stack) {
  bool zero = true;
#pragma unroll
  for (int d = 0; d < DEPTH; ++d) zero &= stack.row[d] == 0;
  return zero;
}

// Adds the worker's columns of slab'·weights. Most multipliers are zero, and their layers are not
// read. Global memory goes backwards, to start with what `multiply` has left in the cache.
FUNCTION void add_transposed(const Slab& slab, const Stack* weights, real (&sums)[WIDTH]) {
#pragma unroll
  for (int layer = 0; layer < LAYERS_ON_CHIP; ++layer) {
    if (layer >= LAYERS_IN_REGISTERS && is_zero(weights[layer])) continue;
    add_layer(on_chip(slab, layer), weights[layer], sums);
  }
#pragma unroll 1
  for (int layer = LAYERS - 1; layer >= LAYERS_ON_CHIP; --layer) {
    if (!is_zero(weights[layer])) add_layer(streamed(slab, layer), weights[layer], sums);
  }
}
