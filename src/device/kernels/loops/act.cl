// The last kernel of a step: the move, the statistics, and the next state of the plant.

KERNEL void act(LOOP_PARAMETERS) {
  JOIN_LOOP(t);
  // From the ceiling on, the host's controller would not trust θ or the plan.
  const int has_plan = FLAG(HAS_PLAN) != 0;
  double wild = 0;
  FOR_EACH(k, SHAPE.one_at) {
    if ((has_plan || k >= SHAPE.variables) && !(fabs(OWN(zeta, k)) < LOOP->ceiling)) wild = 1;
  }
  FOR_EACH(i, SHAPE.outputs) OWN(errors, i) = OWN(y, i) - channel_at(t, REFERENCE, step, i);
  if (finish_step(t, has_plan) != has_plan) wild = 1;
  FOR_EACH(j, SHAPE.inputs) {
    const double move = OWN(sent, j) = OWN(known, SHAPE.estimates + j);
    OWN(errors, SHAPE.outputs + j) = move - ENTRY(double, input_target, j);
    OWN(change, j) = move - OWN(zeta, SHAPE.previous_at + j);
    OWN(errors, SHAPE.outputs + SHAPE.inputs + j) = OWN(change, j);
    actuate(t, step, j, move);
  }
  GROUP_BARRIER();  // the move is wherever it goes

  APPLY(weights, PLACE(errors), NO_BASE, PLACE(weighted));
  APPLY(watched, PLACE(y), NO_BASE, PLACE(watched));
  APPLY(watched_state, PLACE(x), PLACE(watched), PLACE(watched));  // by the same threads
  APPLY(plant_advance, PLACE(x), NO_BASE, PLACE(next_x));
  GROUP_BARRIER();  // the products are there, and x may change

  FOR_EACH(i, LOOP->states) {
    const double error = noise(t, RUN, step, PROCESS_STREAM, i, ENTRY(double, process_noise, i));
    OWN(x, i) = OWN(next_x, i) + error;
  }
  meter(t, count, wild, totals);
}
