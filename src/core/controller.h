// A controller's step, around the solve of its QP:
//
//     begin_step   the arguments and the estimate give theta      here, and estimator.h
//     reconcile    the previous input gives l and u               limiter.h
//     shift_targets, if limits can move the steady-state target   target_shifts.h
//     make_plan    gives z                                        planner.h
//     finish_step  z gives the move                               here
#ifndef DFGM_CORE_CONTROLLER_H
#define DFGM_CORE_CONTROLLER_H

// In the signals' own units. An argument that is left out has the count 0.
typedef struct {
  Values values;
  int count;
} Argument;

typedef struct {
  Argument measurement, reference, disturbance, applied;
} Arguments;

// These two are false if an entry is not usable. It then keeps its value from the step before.

CORE_FUNCTION int take_applied(Controller t, Argument applied) {
  int whole = 1;
  FOR_EACH(j, SHAPE.inputs) {
    const int usable =
        applied.count == SHAPE.inputs && is_usable(UNIT(j), VALUE(applied.values, j));
    OWN(previous, j) = usable ? VALUE(applied.values, j) : OWN(move, j);
    OWN(zeta, SHAPE.previous_at + j) = scaled(UNIT(j), OWN(previous, j));
    OWN(known, SHAPE.estimates + j) = OWN(zeta, SHAPE.previous_at + j);
    whole &= usable || applied.count == 0;
  }
  return whole;
}

// Up to `steps` rows of `width` signals, of which the last is held.
CORE_FUNCTION int take_series(Controller t, Argument series, int first_unit, int width, int steps,
                              int place) {
  int whole = 1;
  if (width == 0 || series.count == 0) return width == series.count;
  if (series.count > steps * width || (series.count != width && series.count % width != 0))
    return 0;
  for (int row = 0; row < steps * width; row += width) {
    FOR_EACH(i, width) {
      const double value =
          VALUE(series.values, (row < series.count ? row : series.count - width) + i);
      const int usable = is_usable(UNIT(first_unit + i), value);
      if (usable) OWN(zeta, place + row + i) = scaled(UNIT(first_unit + i), value);
      whole &= usable;
    }
  }
  return whole;
}

// Sets theta, but for the shifts. False if an argument is not usable: on a team, in some thread.
CORE_FUNCTION int begin_step(Controller t, Arguments given) {
  int valid = take_applied(t, given.applied);
  valid &= take_series(t, given.reference, OUTPUT_UNITS, SHAPE.outputs, SHAPE.reference_steps,
                       SHAPE.references_at);
  valid &= take_series(t, given.disturbance, DISTURBANCE_UNITS, SHAPE.disturbances,
                       SHAPE.disturbance_steps, SHAPE.disturbances_at);
  BARRIER();
  advance_estimate(t);
  if (given.measurement.count != (SHAPE.is_filtered ? SHAPE.outputs : SHAPE.states)) {
    valid = 0;
  } else if (SHAPE.is_filtered) {
    valid &= observe_outputs(t, given.measurement.values);
  } else {
    valid &= observe_state(t, given.measurement.values);
  }
  // Each thread reads the entries that it wrote.
  FOR_EACH(i, SHAPE.estimates) OWN(zeta, SHAPE.variables + i) = OWN(known, i);
  return valid;
}

// Sets the move, within the hard limits. Without a plan that gives a usable one, it is the previous
// input, z becomes NaN, and the result is false.
CORE_FUNCTION int finish_step(Controller t, int has_plan) {
  APPLY(first_move, PLACE(zeta), NO_BASE, PLACE(seen));
  BARRIER();
  for (int j = 0; j < SHAPE.inputs; ++j) {
    has_plan &= is_usable(UNIT(j), unscaled(UNIT(j), OWN(seen, j)));
  }
  FOR_EACH(j, SHAPE.inputs) {
    OWN(move, j) =
        limited_move(t, j, has_plan ? unscaled(UNIT(j), OWN(seen, j)) : OWN(previous, j));
    OWN(known, SHAPE.estimates + j) = scaled(UNIT(j), OWN(move, j));
  }
  FOR_EACH(j, has_plan ? 0 : SHAPE.variables) OWN(zeta, j) = NOT_A_NUMBER;
  return has_plan;
}

// Starts afresh from a usable input and state. One that is left out is the operating point. The
// delay line fills with that input. For one thread.
CORE_FUNCTION void restart(Controller t, Argument input, Argument state) {
  const int one = SHAPE.estimates + SHAPE.inputs + SHAPE.disturbances;
  for (int i = 0; i <= one; ++i) OWN(known, i) = i == one ? 1 : 0;
  for (int i = 0; i <= SHAPE.one_at; ++i) {
    OWN(zeta, i) = i < SHAPE.variables ? NOT_A_NUMBER : i == SHAPE.one_at ? 1 : 0;
  }
  if (state.count > 0) (void)observe_state(t, state.values);
  for (int j = 0; j < SHAPE.inputs; ++j) {
    OWN(move, j) = input.count > 0 ? VALUE(input.values, j) : UNIT(j).offset;
    OWN(known, SHAPE.estimates + j) = scaled(UNIT(j), OWN(move, j));
  }
  for (int k = 0; k < SHAPE.past_inputs; ++k) {
    OWN(known, SHAPE.own_states + k) = OWN(known, SHAPE.estimates + ENTRY(int, delayed_inputs, k));
  }
  OWN(started, 0) = 0;
}

#endif
