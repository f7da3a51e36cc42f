// Keeps the steady-state target within the hard limits in force, by target.h. A limited signal has
// two rows there, for its max and its min. For one thread.
#ifndef DFGM_CORE_TARGET_SHIFTS_H
#define DFGM_CORE_TARGET_SHIFTS_H

// Sets the shifts in theta from the rest of it. False if rounding kept one from its optimum.
CORE_FUNCTION int shift_targets(Controller t) {
  const int size = SHAPE.inputs + 2, count = SHAPE.target_limits;
  double* room = PLACE(target_work);
  TargetQp target;
  target.rows = 2 * count;
  target.size = size;
  target.A = &ENTRY(double, target_normals, 0);
  target.ends = &ENTRY(int, target_ends, 0);
  target.b = room;
  target.x = room + target.rows;
  target.step = target.x + size;
  target.basis = target.step + size;
  target.working = PLACE(target_rows);
  APPLY(target_values, PLACE(zeta) + SHAPE.variables, NO_BASE, PLACE(seen));
  int found = 1;
  for (int k = 0; k < SHAPE.target_steps; ++k) {
    int differs = k == 0;
    for (int i = 0; i < count; ++i) {
      const Interval limit = limit_at(t, (int)ENTRY(int, target_limit_rows, i));
      const Unit unit = ENTRY(Unit, target_units, i);
      const double value = (double)OWN(seen, k * count + i);
      const double above = (limit.max - unit.offset) / unit.scale - value;
      const double below = value - (limit.min - unit.offset) / unit.scale;
      differs |= room[2 * i] != above || room[2 * i + 1] != below;
      room[2 * i] = above;
      room[2 * i + 1] = below;
    }
    if (differs) found &= find_target(&target);
    for (int j = 0; j < SHAPE.inputs; ++j) {
      OWN(zeta, SHAPE.shifts_at + k * SHAPE.inputs + j) =
          (real)target_dot(&ENTRY(double, target_shift, j* size), target.x, 0, size);
    }
  }
  return found;
}

#endif
