// What a controller knows of the plant. `known` is (s, u, v, 1): the estimate, the input and the
// measured disturbance. A sample is
//
//     s = As + Bu + Ev + offset            `transition`, with the u that the plant got
//     s = s + M(y - Cs - Du - Fv)          `filter_gain` and `output_map`, with that u and the new
//     v
//
// Without a filter, the measured state replaces the first entries of s.
#ifndef DFGM_CORE_ESTIMATOR_H
#define DFGM_CORE_ESTIMATOR_H

// Where each kind of signal starts in `signal_units`. The inputs come first.
#define OUTPUT_UNITS SHAPE.inputs
#define DISTURBANCE_UNITS (OUTPUT_UNITS + SHAPE.outputs)
#define STATE_UNITS (DISTURBANCE_UNITS + SHAPE.disturbances)
#define UNIT(i) ENTRY(Unit, signal_units, i)

// The offset comes off in double, so that a large operating point costs no digits.
CORE_FUNCTION real scaled(Unit unit, double value) {
  return (real)((value - unit.offset) / unit.scale);
}

CORE_FUNCTION double unscaled(Unit unit, real deviation) {
  return unit.offset + unit.scale * (double)deviation;
}

CORE_FUNCTION int is_usable(Unit unit, double value) {
  return absolute_value(value - unit.offset) < unit.reach;
}

CORE_FUNCTION int all_usable(Controller t, int first_unit, Values values, int count) {
  int usable = 1;
  (void)t;
  FOR_EACH(i, count) usable &= is_usable(UNIT(first_unit + i), VALUE(values, i));
  return usable;
}

// s = next. But an unstable model that runs blind for long would overflow, and never recover. What
// has died away becomes 0, as subnormal numbers are slow on many processors.
CORE_FUNCTION void keep_if_finite(Controller t) {
  const real most = (real)(sizeof(real) == 4 ? 1e30 : 1e100);
  const real least = (real)(sizeof(real) == 4 ? 1e-25 : 1e-200);
  for (int i = 0; i < SHAPE.estimates; ++i) {
    if (!(magnitude(OWN(next, i)) < most)) return;
  }
  FOR_EACH(i, SHAPE.estimates) OWN(known, i) = magnitude(OWN(next, i)) < least ? 0 : OWN(next, i);
}

// Moves on one sample, unless s is already the prior of the first. Takes v from zeta.
CORE_FUNCTION void advance_estimate(Controller t) {
  APPLY(transition, PLACE(known), NO_BASE, PLACE(next));
  BARRIER();
  if (OWN(started, 0) != 0) keep_if_finite(t);
  FOR_EACH(i, SHAPE.disturbances) {
    OWN(known, SHAPE.estimates + SHAPE.inputs + i) = OWN(zeta, SHAPE.disturbances_at + i);
  }
  BARRIER();
  FOR_EACH(i, 1) OWN(started, i) = 1;
}

// These two are false if an entry is not usable. The estimate then stands in for it.

CORE_FUNCTION int observe_outputs(Controller t, Values outputs) {
  int whole = 1;
  APPLY(output_map, PLACE(known), NO_BASE, PLACE(seen));
  BARRIER();
  FOR_EACH(i, SHAPE.outputs) {
    const int usable = is_usable(UNIT(OUTPUT_UNITS + i), VALUE(outputs, i));
    OWN(seen, i) = usable ? scaled(UNIT(OUTPUT_UNITS + i), VALUE(outputs, i)) - OWN(seen, i) : 0;
    whole &= usable;
  }
  BARRIER();
  APPLY(filter_gain, PLACE(seen), PLACE(known), PLACE(next));
  BARRIER();
  keep_if_finite(t);
  return whole;
}

CORE_FUNCTION int observe_state(Controller t, Values state) {
  const int whole = all_usable(t, STATE_UNITS, state, SHAPE.states);
  if (SHAPE.is_reduced && MAY_BE(!whole)) APPLY(to_model, PLACE(known), NO_BASE, PLACE(seen));
  BARRIER();
  FOR_EACH(i, SHAPE.states) {
    if (!whole && !is_usable(UNIT(STATE_UNITS + i), VALUE(state, i))) continue;
    const real deviation = (real)(VALUE(state, i) - UNIT(STATE_UNITS + i).offset);
    *(SHAPE.is_reduced ? &OWN(seen, i) : &OWN(known, i)) = deviation;
  }
  BARRIER();
  if (SHAPE.is_reduced) APPLY(from_model, PLACE(seen), NO_BASE, PLACE(next));
  BARRIER();
  FOR_EACH(i, SHAPE.is_reduced ? SHAPE.own_states : 0) OWN(known, i) = OWN(next, i);
  return whole;
}

#endif
