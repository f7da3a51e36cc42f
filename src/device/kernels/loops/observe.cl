// The first kernel of a step: the plant's outputs, the estimate, θ and the limits in force.

FUNCTION void begin_run(Team t, GLOBAL const Loop* loop, GLOBAL void* draws, int count) {
  const int drawn = loop->at.a - loop->at.amplitude;
  read_row(t, array_of(draws, drawn, 1), min(t.sample, count - 1), loop->at.amplitude, drawn);
  FOR_EACH(k, loop->at.violating - loop->at.a) OWN(a, k) = ENTRY(double, start, k);
}

// A channel over the horizon, from `step` on.
FUNCTION void foresee(Team t, GLOBAL const Loop* loop, int channel, int step, int begin, int end) {
  const int width = loop->series[channel].width;
  FOR_EACH(k, end - begin) AT(begin, k) = channel_at(t, loop, channel, step + k / width, k % width);
}

// Turns the model's outputs in `spare` into the innovation, or leaves the measured state there.
// Returns whether a measurement was too large.
FUNCTION double measure(Team t, GLOBAL const Loop* loop, Dice dice) {
  double wild = 0;
  FOR_EACH(i, loop->outputs) {
    const double y = finish_output(t, loop, dice.step, i);
    if (loop->measured_states > 0) continue;
    const double seen = y + noise(dice, MEASUREMENT_STREAM, i, ENTRY(double, measurement_noise, i));
    wild = fmax(wild, too_large(loop, seen));
    OWN(spare, i) = seen - OWN(spare, i);
  }
  FOR_EACH(i, loop->measured_states) {
    const double error = noise(dice, MEASUREMENT_STREAM, i, ENTRY(double, measurement_noise, i));
    OWN(spare, i) = OWN(x, i) + ENTRY(double, state_offset, i) + error;
    wild = fmax(wild, too_large(loop, OWN(spare, i)));
  }
  return wild;
}

// The piece starts at run `first`, and `draws` has a row a run.
KERNEL void observe(LOOP_PARAMETERS, int first, int step, GLOBAL void* draws) {
  SHARED double shares[MOST_SHARES * MOST_THREADS];
  const Team t = JOIN_LOOP(shares);
  if (step == 0) begin_run(t, loop, draws, count);
  GROUP_BARRIER();  // the run's constants are in place

  foresee(t, loop, REFERENCE, step + loop->ahead, loop->at.references, loop->at.previous);
  foresee(t, loop, DISTURBANCE, step, loop->at.foreseen, loop->at.flags - 1);
  FOR_EACH(i, loop->disturbances) OWN(v, i) = OWN(known_v, i) = OWN(foreseen, i);
  FOR_EACH(i, t.m) bound_row(t, loop, i, ENTRY(Interval, bounds, i));
  GROUP_BARRIER();  // so are v and the usual bounds

  double found[] = {0, 0};
  FOR_EACH(j, loop->inputs) found[0] = fmax(found[0], reconcile(t, loop, j));
  APPLY(plant_output, loop->at.x, NO_BASE, loop->at.y);
  APPLY(model_output, loop->at.s, NO_BASE, loop->at.spare);
  GROUP_BARRIER();  // and both products

  found[1] = measure(t, loop, dice_of(t, loop, first, count, step));
  combine(t, found, 2, 0);  // also publishes the measurement
  APPLY(correction, loop->at.spare, loop->measured_states > 0 ? NO_BASE : loop->at.s, loop->at.s);
  GROUP_BARRIER();  // the estimate is complete

  FOR_EACH(i, loop->estimates) OWN(theta, i) = OWN(s, i);
  if (t.worker == 0) {
    FLAG(HAS_PLAN) = FLAG(BINDING) = 0;
    FLAG(TROUBLED) = found[0];
    FLAG(TOO_LARGE) = found[1];
  }
}
