// What is kept of the runs.

// Whether the step counts: the run is real, and all its outputs and inputs have stayed within
// reach. `wild` becomes the team's largest.
FUNCTION int step_counts(Team t, int count, double* wild) {
  double all[] = {FLAG(ENDED), *wild};
  FOR_EACH(i, SHAPE.outputs + SHAPE.inputs) {
    if (!(fabs(OWN(y, i)) <= ENTRY(SignalFacts, signal_facts, 1 + i).reach)) all[0] = 1;
  }
  combine(t, all, 2, 0);
  *wild = all[1];
  return t.sample < count && all[0] == 0;
}

// Adds the step to the run's totals, from the products `weighted` and `watched`.
FUNCTION void meter(Team t, int count, double wild, GLOBAL double* totals) {
  const int counts = step_counts(t, count, &wild);
  GLOBAL double* own = totals_of(t, totals);
  double violation = 0, tracking = 0, effort = 0;
  FOR_EACH(i, counts ? LOOP->watched.rows : 0) {
    const Interval limit = ENTRY(Interval, limits, i);
    const double past = fmax(limit.min - OWN(watched, i), OWN(watched, i) - limit.max);
    if (past > 0) own[TOTALS + i] = fmax(own[TOTALS + i], past);
    violation = fmax(violation, past);
  }
  FOR_EACH(i, LOOP->weights.rows) {
    const double term = OWN(errors, i) * OWN(weighted, i);
    tracking += i < SHAPE.outputs ? term : 0;
    effort += i < SHAPE.outputs ? 0 : term;
  }
  double all[] = {violation, tracking, effort};
  combine(t, all, 1, 2);

  if (t.worker == 0) {
    FLAG(ENDED) = !counts;
    OWN(violating, 0) = all[0] > LOOP->violation_tolerance;
    if (t.sample < count) own[SOUND_STEPS] += 1;
  }
  if (t.worker == 0 && counts) {
    own[TRACKING] += all[1];
    own[EFFORT] += all[2];
    own[WORST_VIOLATION] = fmax(own[WORST_VIOLATION], all[0]);
    own[SUM_OF_VIOLATIONS] += all[0];
    own[COUNTED_STEPS] += 1;
    own[VIOLATING_STEPS] += OWN(violating, 0);
    own[TROUBLED_STEPS] += FLAG(TROUBLED);
    own[BINDING_STEPS] += FLAG(BINDING);
    own[TOO_LARGE_STEPS] += fmax(wild, FLAG(TOO_LARGE));
  }
}

// After a step, each group takes one of (violating, y, u) over all runs that go on. All its threads
// are one team. The sums are of whole numbers, and exact in any order.
KERNEL void gather(LOOP_PARAMETERS, GLOBAL Extent* extents) {
  JOIN_LOOP(t);
  t.workers *= t.lanes;
  t.worker = THREAD;
  t.lanes = 1;
  t.lane = 0;
  const double resolution = ENTRY(SignalFacts, signal_facts, GROUP).resolution;
  double all[] = {-INFINITY, -INFINITY, 0, 0};
  FOR_EACH(run, count) {
    GLOBAL const double* own = scratch + (size_t)(run / lanes) * numbers * lanes + run % lanes;
    const double value = own[(loop->at.violating + GROUP) * lanes];
    if (own[(loop->at.flags + ENDED) * lanes] != 0) continue;
    all[0] = fmax(all[0], -value);
    all[1] = fmax(all[1], value);
    all[2] += rint(value * resolution);
    all[3] += 1;
  }
  combine(t, all, 2, 2);
  const Extent extent = {-all[0], all[1], all[2], all[3]};
  if (THREAD == 0) extents[(size_t)step * GROUPS + GROUP] = extent;
}
