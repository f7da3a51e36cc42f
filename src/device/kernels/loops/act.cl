// The last kernel of a step: the move, the statistics, and the next state of the plant and the
// estimator.

// Takes the planned move from `spare`, or without a plan the previous input. Returns whether the
// plan was too large.
FUNCTION double choose_move(Team t, GLOBAL const Loop* loop, int step) {
  double wild = 0;
  FOR_EACH(j, loop->inputs) {
    const InputFacts input = ENTRY(InputFacts, input_facts, j);
    const double previous = OWN(previous, j);
    const double planned = FLAG(HAS_PLAN) != 0 ? OWN(spare, j) : previous;
    const double move = limited(input, planned, previous);
    wild = fmax(wild, too_large(loop, planned));
    OWN(u, j) = OWN(previous, j) = OWN(held, j) = move;
    OWN(errors, loop->outputs + j) = move - input.target;
    OWN(change, j) = OWN(errors, loop->outputs + loop->inputs + j) = move - previous;
    actuate(t, loop, step, j, move);
  }
  return wild;
}

KERNEL void act(LOOP_PARAMETERS, int first, int step, GLOBAL double* totals) {
  SHARED double shares[MOST_SHARES * MOST_THREADS];
  const Team t = JOIN_LOOP(shares);
  double wild = 0;
  FOR_EACH(k, loop->at.flags - loop->at.z) wild = fmax(wild, too_large(loop, OWN(z, k)));
  FOR_EACH(i, loop->outputs) OWN(errors, i) = OWN(y, i) - channel_at(t, loop, REFERENCE, step, i);
  APPLY(first_move, loop->at.z, NO_BASE, loop->at.spare);
  GROUP_BARRIER();  // the planned move is there, and θ may change

  wild = fmax(wild, choose_move(t, loop, step));
  GROUP_BARRIER();  // so is the move, wherever it goes

  APPLY(weights, loop->at.errors, NO_BASE, loop->at.weighted);
  APPLY(watched, loop->at.y, NO_BASE, loop->at.watched);
  APPLY(watched_state, loop->at.x, loop->at.watched, loop->at.watched);  // by the same threads
  APPLY(plant_advance, loop->at.x, NO_BASE, loop->at.next_x);
  APPLY(model_advance, loop->at.s, NO_BASE, loop->at.next_s);
  GROUP_BARRIER();  // the products are there, and x and s may change

  const Dice dice = dice_of(t, loop, first, count, step);
  FOR_EACH(i, loop->states) {
    OWN(x, i) = OWN(next_x, i) + noise(dice, PROCESS_STREAM, i, ENTRY(double, process_noise, i));
  }
  FOR_EACH(i, loop->estimates) OWN(s, i) = OWN(next_s, i);
  meter(t, loop, count, wild, totals);
}
