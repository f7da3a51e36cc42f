// The first kernel of a step: the plant's outputs, the estimate, θ and the limits in force.

FUNCTION void begin_run(Team t, GLOBAL void* draws, int count) {
  const int drawn = PLACE(a) - PLACE(amplitude);
  read_row(t, array_of(draws, drawn, 1), min(t.sample, count - 1), PLACE(amplitude), drawn);
  FOR_EACH(k, PLACE(violating) - PLACE(a)) OWN(a, k) = ENTRY(double, start, k);
}

// A channel from `step` on, in the signals' own units.
FUNCTION Argument foresee(Team t, int channel, int first_unit, int step, int steps, int vector) {
  const int width = LOOP->series[channel].width;
  const Argument series = {vector, steps * width};
  FOR_EACH(k, series.count) {
    const double deviation = channel_at(t, channel, step + k / width, k % width);
    AT(vector, k) = unscaled(UNIT(first_unit + k % width), deviation);
  }
  return series;
}

// Finishes y, and gives the outputs or the state with their noise.
FUNCTION Argument measure(Team t, int run, int step) {
  const Argument measured = {PLACE(measured), SHAPE.is_filtered ? SHAPE.outputs : SHAPE.states};
  FOR_EACH(i, SHAPE.outputs) finish_output(t, step, i);
  FOR_EACH(i, measured.count) {
    const double value = SHAPE.is_filtered ? OWN(y, i) : OWN(x, i) + ENTRY(double, state_offset, i);
    const double error =
        noise(t, run, step, MEASUREMENT_STREAM, i, ENTRY(double, measurement_noise, i));
    OWN(measured, i) =
        unscaled(UNIT((SHAPE.is_filtered ? OUTPUT_UNITS : STATE_UNITS) + i), value + error);
  }
  return measured;
}

// `draws` has a row a run.
KERNEL void observe(LOOP_PARAMETERS, GLOBAL void* draws) {
  JOIN_LOOP(t);
  if (step == 0) begin_run(t, draws, count);
  GROUP_BARRIER();  // the run's constants are in place

  Arguments given;
  given.reference = foresee(t, REFERENCE, OUTPUT_UNITS, step + LOOP->ahead, SHAPE.reference_steps,
                            PLACE(references));
  given.disturbance =
      foresee(t, DISTURBANCE, DISTURBANCE_UNITS, step, SHAPE.disturbance_steps, PLACE(foreseen));
  given.applied.values = given.applied.count = 0;
  FOR_EACH(i, SHAPE.disturbances) OWN(v, i) = channel_at(t, DISTURBANCE, step, i);
  GROUP_BARRIER();  // so are v and the series
  APPLY(plant_output, PLACE(x), NO_BASE, PLACE(y));
  GROUP_BARRIER();  // and the product

  given.measurement = measure(t, RUN, step);
  double found[2];
  found[1] = !begin_step(t, given);
  found[0] = reconcile(t);
  combine(t, found, 2, 0);
  if (t.worker == 0) {
    FLAG(HAS_PLAN) = FLAG(BINDING) = 0;
    FLAG(TROUBLED) = found[0];
    FLAG(TOO_LARGE) = found[1];
  }
}
