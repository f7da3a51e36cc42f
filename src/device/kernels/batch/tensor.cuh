// The batch kernel for tensor cores, in float32. λ and v stay in registers, in the tiles of
// split_product.cuh. warp_step.cuh or warpgroup_step.cuh supplies the products.
//
// Each problem is scaled anew for each block, so that float16 cannot overflow. Let B bound the
// 2-norms of λ, v and clip(0). An iteration expands no distance, and D(λ⁺) + ½‖λ⁺ − λ‖² never grows
// after the first. It follows that for eight iterations no λ, v, G'v or step exceeds 125B.

static_assert(BLOCK <= 8, "the scale leaves room for the growth of eight iterations");

// Until the restart is known, the place of v holds λ⁺ − λ. The LAST of a block can `keep_step`,
// v − λ⁺, in the scratch.
template <bool LAST>
FUNCTION void take_step(const Piece& piece, Shared& shared, State& state, const Scale& scale,
                        bool keep_step) {
  PerProblem beta, opposed = {};
  EACH_PROBLEM(s, h) beta.of[s][h] = piece.momentum[max(state.k[s][h], 0)];  // arrives meanwhile
  const auto v = [&](int tile, int s) { return state.v[tile][s]; };
  const auto update = [&](int tile, int s, const Tile& p) {
    const Tile next = clip_tile(shared, tile, s, p);
    EACH(h, 2) {
      float(&lambda)[2] = state.lambda[tile][s].at[h];
      float(&v)[2] = state.v[tile][s].at[h];
      const float step[2] = {v[0] - next.at[h][0], v[1] - next.at[h][1]};
      EACH(e, 2) {
        opposed.of[s][h] += opposition(v[e], next.at[h][e], lambda[e]);
        v[e] = next.at[h][e] - lambda[e];
        lambda[e] = next.at[h][e];
      }
      if (!LAST) continue;
      float* to = saved_step(&piece, problem_of(piece, s, h));
      store_rows(to, tile, keep_step && runs(state, s, h), step);
    }
  };
  gradient_step(piece, shared.tables, shared.exchange(), v, scale, update);
  opposed = fold_rows<true>(shared.exchange(), opposed);
  EACH_PROBLEM(s, h) {
    const bool restart = opposed.of[s][h] > 0;
    if (runs(state, s, h)) state.k[s][h] = next_k(state.k[s][h], restart);
    EACH(tile, OWN_ROWS) EACH(e, 2) {
      float& v = state.v[tile][s].at[h][e];
      v = state.lambda[tile][s].at[h][e] + (restart ? 0 : beta.of[s][h]) * v;
    }
  }
}

FUNCTION Scale scale_of(Shared& shared, const State& state) {
  PerProblem size = state.violation;
  EACH(tile, OWN_ROWS) EACH(s, STACKS) {
    widen(size, s, state.lambda[tile][s]);
    widen(size, s, state.v[tile][s]);
  }
  return scale_for(fold_rows<false>(shared.exchange(), size));
}

// The left side of the stopping test.
FUNCTION PerProblem residual_of(const Piece& piece, Shared& shared, const State& state,
                                const Scale& scale) {
  const auto step = [&](int tile, int s) { return state.v[tile][s]; };
  PerProblem residual = {};
  const auto weigh = [&](int tile, int s, const Tile& p) {
    const TwoEntries weight = shared.team().weights[WARP * OWN_ROWS + tile][LANE % 4];
    EACH(h, 2) EACH(e, 2) residual.of[s][h] = largest(residual.of[s][h], weight.at[e] * p.at[h][e]);
  };
  gradient_step(piece, shared.tables, shared.exchange(), step, scale, weigh);
  return fold_rows<false>(shared.exchange(), residual);
}

// ‖x₀ − R'λ‖∞. R comes in R_TABLES tables shaped like G's, followed by the inverse of its scale.
FUNCTION PerProblem size_of_x(const Piece& piece, Shared& shared, const State& state,
                              const Scale& scale) {
  const float unit = piece.R[R_TABLES * TABLE_BYTES / 4];
  const auto lambda = [&](int tile, int s) { return state.lambda[tile][s]; };
  PerProblem size = {};
  KEEP_SMALL
  for (int table = 0; table < R_TABLES; ++table) {
    Tile x0[OWN_COLUMNS][STACKS], product[OWN_COLUMNS][STACKS];
    const int first = 8 * (table * WARPS + WARP) * OWN_COLUMNS + 2 * (LANE % 4);
    EACH(tile, OWN_COLUMNS) EACH_PROBLEM(s, h) {
      const float* own = from_here_on(piece.x0 + (size_t)problem_of(piece, s, h) * piece.n + first);
      load_two(own + 8 * tile, runs(state, s, h) && first + 8 * tile < piece.n, x0[tile][s].at[h]);
    }
    recover(piece, shared.tables, shared.exchange(), lambda, scale, table, product);
    EACH(tile, OWN_COLUMNS) EACH_PROBLEM(s, h) EACH(e, 2) {
      const float shift = product[tile][s].at[h][e] * unit * scale.down.of[s][h];
      size.of[s][h] = largest(size.of[s][h], x0[tile][s].at[h][e] - shift);
    }
    size = fold_rows<false>(shared.exchange(), size);  // also the barrier that `recover` needs
  }
  return size;
}

// Meanwhile the step takes the place of v.
FUNCTION void test_for_stops(const Piece& piece, Shared& shared, State& state, const Scale& scale,
                             bool (&stops)[STACKS][2]) {
  EACH_PROBLEM(s, h) EACH(tile, OWN_ROWS) {
    const int problem = problem_of(piece, s, h);
    store_rows(saved_v(&piece, problem), tile, runs(state, s, h), state.v[tile][s].at[h]);
    load_rows(saved_step(&piece, problem), tile, runs(state, s, h), state.v[tile][s].at[h]);
  }
  const PerProblem residual = residual_of(piece, shared, state, scale);
  PerProblem floors;  // these reads arrive during the next product
  EACH_PROBLEM(s, h) {
    const int problem = problem_of(piece, s, h);
    floors.of[s][h] = runs(state, s, h) ? piece.floor[problem] : 0;
    EACH(tile, OWN_ROWS) {
      load_rows(saved_v(&piece, problem), tile, runs(state, s, h), state.v[tile][s].at[h]);
    }
  }
  const PerProblem size = size_of_x(piece, shared, state, scale);
  EACH_PROBLEM(s, h) {
    stops[s][h] = passes(residual.of[s][h], size.of[s][h], piece.tolerance, floors.of[s][h]);
  }
}

// The same in every warp of a group.
FUNCTION bool any_running(const State& state) {
  bool any = false;
  EACH_PROBLEM(s, h) any |= runs(state, s, h);
  return TEAMS == 1 ? __any_sync(ALL_LANES, any) : __syncthreads_or(any);
}

KERNEL void iterate_batch(PIECE_PARAMETERS) {
  static_assert(sizeof(Shared) <= SHARED_BYTES, "");
  Shared& shared = *(Shared*)dynamic_shared;
  m = ROWS;
  const Piece piece = PIECE;
  State state;
  load(piece, shared, state);
  while (any_running(state)) {
    const int steps = min(BLOCK, until - done);
    done += steps;
    const bool test = test_follows(&piece, done);
    const Scale scale = scale_of(shared, state);
    KEEP_SMALL
    for (int step = 1; step < steps; ++step) take_step<false>(piece, shared, state, scale, false);
    take_step<true>(piece, shared, state, scale, test);
    bool stops[STACKS][2] = {};
    if (test) test_for_stops(piece, shared, state, scale, stops);
    if (test || done == until) save(piece, state, done, stops);
  }
}
