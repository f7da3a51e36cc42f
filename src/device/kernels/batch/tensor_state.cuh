// What tensor.cuh holds of its problems, and how that comes from and goes to global memory.
//
// ROWS is m, rounded up to a multiple of four. Bit `tile` of SOFT_TILES is set if that tile of some
// warp has a soft row.

struct alignas(16) TwoRanges {
  float lo[2], hi[2];
};
struct alignas(16) TwoCaps {
  float offset[2], slope[2];
};
struct alignas(8) TwoEntries {
  float at[2];
};

struct Team {
  TwoRanges bounds[OWN_ROWS][STACKS][2][32 * WARPS];  // a thread's own
  TwoCaps caps[WARPS * OWN_ROWS][4];
  TwoEntries weights[WARPS * OWN_ROWS][4];
  Exchange exchange;
};

// A team is the WARPS warps that share problems.
struct Shared {
  Tables tables;
  Team teams[TEAMS];

  __device__ Team& team() { return teams[TEAMS == 1 ? 0 : THREAD / 32]; }
  __device__ Exchange& exchange() { return team().exchange; }
};

struct State {
  Tile lambda[OWN_ROWS][STACKS], v[OWN_ROWS][STACKS];
  PerProblem violation;  // the largest entry of clip(0) that this lane has
  int k[STACKS][2];      // −1 once the problem has ended
};

FUNCTION int problem_of(const Piece& piece, int stack, int half) {
  const int team = GROUP * TEAMS + THREAD / (32 * WARPS);
  return piece.first + (team * STACKS + stack) * 16 + 8 * half + LANE / 4;
}

// The first of the lane's rows.
#define FIRST_ROW (8 * WARP * OWN_ROWS + 2 * (LANE % 4))

// Whether the lane's two rows in one of the warp's tiles exist. Most do in every lane.
FUNCTION bool exists(int tile) {
  return 8 * ((WARPS - 1) * OWN_ROWS + tile + 1) <= ROWS || FIRST_ROW < ROWS - 8 * tile;
}

FUNCTION void load_two(const float* at, bool wanted, float (&entries)[2]) {
  const TwoEntries two = wanted ? *(const TwoEntries*)at : TwoEntries{};
  EACH(e, 2) entries[e] = two.at[e];
}

// The lane's two rows of a vector, or zeros.
FUNCTION void load_rows(const float* vector, int tile, bool wanted, float (&entries)[2]) {
  load_two(from_here_on(vector + FIRST_ROW) + 8 * tile, wanted && exists(tile), entries);
}

FUNCTION void store_rows(float* vector, int tile, bool wanted, const float (&entries)[2]) {
  float* at = from_here_on(vector + FIRST_ROW) + 8 * tile;
  if (wanted && exists(tile)) *(TwoEntries*)at = {{entries[0], entries[1]}};
}

FUNCTION bool runs(const State& state, int s, int h) { return state.k[s][h] >= 0; }

FUNCTION TwoRanges& bounds_of(Shared& shared, int tile, int s, int h) {
  return shared.team().bounds[tile][s][h][THREAD % (32 * WARPS)];
}

FUNCTION Tile clip_tile(Shared& shared, int tile, int s, const Tile& p) {
  const bool soft = (SOFT_TILES >> tile & 1) != 0;
  const TwoCaps caps = soft ? shared.team().caps[WARP * OWN_ROWS + tile][LANE % 4] : TwoCaps{};
  Tile next;
  EACH(h, 2) {
    const TwoRanges bounds = bounds_of(shared, tile, s, h);
    EACH(e, 2) {
      const Bounds row = {bounds.lo[e], bounds.hi[e], caps.offset[e], caps.slope[e]};
      next.at[h][e] = soft ? clip(row, p.at[h][e]) : overshoot(row, p.at[h][e]);
    }
  }
  return next;
}

FUNCTION void load_problem(const Piece& piece, Shared& shared, State& state, int s, int h) {
  const int problem = problem_of(piece, s, h);
  state.k[s][h] = starting_k(&piece, problem);
  const bool wanted = runs(state, s, h);
  const float* v = is_fresh(&piece, problem) ? lambda_of(&piece, problem) : saved_v(&piece, problem);
  EACH(tile, OWN_ROWS) {
    TwoRanges bounds;
    load_rows(piece.lo + (size_t)problem * ROWS, tile, wanted, bounds.lo);
    load_rows(piece.hi + (size_t)problem * ROWS, tile, wanted, bounds.hi);
    bounds_of(shared, tile, s, h) = bounds;
    load_rows(lambda_of(&piece, problem), tile, wanted, state.lambda[tile][s].at[h]);
    load_rows(v, tile, wanted, state.v[tile][s].at[h]);
  }
}

FUNCTION void widen(PerProblem& size, int s, const Tile& tile) {
  EACH(h, 2) EACH(e, 2) size.of[s][h] = fmax(size.of[s][h], fabs(tile.at[h][e]));
}

FUNCTION void load(const Piece& piece, Shared& shared, State& state) {
  EACH(tile, OWN_ROWS) {
    if (LANE >= 4) continue;
    TwoCaps& caps = shared.team().caps[WARP * OWN_ROWS + tile][LANE];
    load_rows(constants_of(&piece, CAP_OFFSET), tile, true, caps.offset);
    load_rows(constants_of(&piece, CAP_SLOPE), tile, true, caps.slope);
    load_rows(constants_of(&piece, RESIDUAL_WEIGHT), tile, true,
              shared.team().weights[WARP * OWN_ROWS + tile][LANE].at);
  }
  load_tables(piece, shared.tables);
  EACH_PROBLEM(s, h) load_problem(piece, shared, state, s, h);
  LOCAL_BARRIER();  // the constants and tables are there, and all have seen which problems run
  state.violation = {};
  EACH(tile, OWN_ROWS) EACH(s, STACKS) {
    widen(state.violation, s, clip_tile(shared, tile, s, {}));
  }
}

// Writes out the problems that have ended, and those that wait for the next launch.
FUNCTION void save(const Piece& piece, State& state, int done, const bool (&stops)[STACKS][2]) {
  EACH_PROBLEM(s, h) {
    const int problem = problem_of(piece, s, h);
    const bool ends = runs(state, s, h) && (stops[s][h] || done == piece.budget);
    const bool waits = runs(state, s, h) && !ends && done == piece.until;
    EACH(tile, OWN_ROWS) {
      store_rows(lambda_of(&piece, problem), tile, ends || waits, state.lambda[tile][s].at[h]);
      store_rows(saved_v(&piece, problem), tile, waits, state.v[tile][s].at[h]);
    }
    if (FIRST_ROW == 0 && ends) piece.iterations[problem] = done;
    if (FIRST_ROW == 0 && waits) *saved_k(&piece, problem) = state.k[s][h];
    if (ends || waits) state.k[s][h] = -1;
  }
}
