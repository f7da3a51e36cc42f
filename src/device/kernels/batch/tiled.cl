// The batch kernel for any size. An iteration is two matrix products over many problems, so an
// entry of G serves a whole tile of them, and the vectors stay in global memory.
//
// The work is a series of phases, each of which needs all of the one before. Either one group takes
// its problems through every phase of many iterations, or a launch is one phase, whose tiles
// `parts` groups share. The second way fills a GPU with few problems. Both give the same bits.
//
// On a CPU a group is one thread.

// Whether a phase is part of the iteration that brings the count to `done`.
FUNCTION bool is_due(const Piece* piece, int phase, int done) {
  if (phase == BEGIN) return done == piece->done + 1;
  return phase <= UPDATE || phase == DECIDE || test_follows(piece, done);
}

FUNCTION real whole_of(const Piece* piece, int problem, int kind) {
  GLOBAL const real* parts = saved_parts(piece, problem, kind);
  const int tiles = steps_of(kind == SIZE_PART ? piece->n : piece->m, TILE_COLUMNS);
  real whole = ZERO;
  UNROLL_BY_8
  for (int j = 0; j < tiles * COLUMN_LANES; ++j) {
    whole = fold(kind == OPPOSITION_PART, whole, parts[j]);
  }
  return whole;
}

FUNCTION bool has_ended(const Piece* piece, int problem, int done) {
  if (done == piece->budget) return true;
  return test_follows(piece, done) &&
         passes(whole_of(piece, problem, RESIDUAL_PART), whole_of(piece, problem, SIZE_PART),
                piece->tolerance, piece->floor[problem]);
}

// One thread decides for a problem, and all carry out the restarts. To begin is to restart.
FUNCTION void decide(const Piece* piece, LOCAL Shared* shared, bool begin, int first, int done) {
  FOR_EACH(own, TILE_PROBLEMS) {
    const int problem = first + own;
    shared->restart[own] = 0;
    if (shared->k[own] < 0 || (begin && !is_fresh(piece, problem))) continue;
    if (!begin && has_ended(piece, problem, done)) {
      piece->iterations[problem] = done;
      shared->k[own] = -1;
      continue;
    }
    const bool restart = begin || whole_of(piece, problem, OPPOSITION_PART) > 0;
    shared->k[own] = begin ? 0 : next_k(shared->k[own], restart);
    *saved_k(piece, problem) = (real)shared->k[own];
    shared->restart[own] = restart;
  }
  TEAM_BARRIER();  // the decisions are written
  KEEP_SMALL
  for (int own = PROBLEM_LANE; own < TILE_PROBLEMS; own += PROBLEM_LANES) {
    if (!shared->restart[own]) continue;
    UNROLL_BY_8
    for (int i = 4 * COLUMN_LANE; i < piece->m; i += 4 * COLUMN_LANES) {
      store_four(saved_v(piece, first + own) + i, load_four(lambda_of(piece, first + own) + i));
    }
  }
}

FUNCTION bool any_running(LOCAL const Shared* shared) {
  int any = 0;
  UNROLL_BY_8
  for (int own = 0; own < TILE_PROBLEMS; ++own) any |= shared->k[own] >= 0;
  return any != 0;
}

// Runs the phases from `first_phase` to `last_phase` of each iteration.
KERNEL void iterate_batch(PIECE_PARAMETERS, int first_phase, int last_phase, int parts) {
  SHARED Shared shared;
  const Piece piece = PIECE;
  const int own_first = first + GROUP / parts * TILE_PROBLEMS;
  FOR_EACH(own, TILE_PROBLEMS) shared.k[own] = starting_k(&piece, own_first + own);
  TEAM_BARRIER();  // every k is there
  bool running = any_running(&shared);
  TEAM_BARRIER();  // and may change again
  while (running && done < until) {
    ++done;
    KEEP_SMALL
    for (int phase = first_phase; phase <= last_phase; ++phase) {
      if (!is_due(&piece, phase, done)) continue;
      if (phase == BEGIN || phase == DECIDE) {
        decide(&piece, &shared, phase == BEGIN, own_first, done);
        running = any_running(&shared);
      } else {
        multiply(&piece, &shared, phase, own_first, done, parts);
      }
      TEAM_BARRIER();  // the next phase reads what this one wrote
    }
  }
}
