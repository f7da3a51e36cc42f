// Before the iterations: settles the samples that need none, and packs the others for them.

// The samples are the rows from `first` on, and each that needs iterations takes a slot from the
// tally. Or they go on from an earlier round, and `list` has the row and the slot of each. A lane
// past the end repeats the last. `aim` is the share of the rounding floor that the test allows.
KERNEL void prepare(TEAM_PARAMETERS, GLOBAL const int* list, int first, int iterates, int shortcut,
                    double aim, ARRAY(q), ARRAY(l), ARRAY(u), ARRAY(theta), ARRAY(start)) {
  JOIN_TEAM(t);
  const Team along = along_rows(t);
  const int parametric = !q_data;
  const int last = min(along.sample, count - 1);
  const int index = list ? list[2 * last] : first + last;

  if (parametric) {
    read_row(along, ARRAY_OF(theta), index, t.Ax, plan->parameters);
  } else {
    read_row(along, ARRAY_OF(q), index, t.q, t.n);
    read_row(along, ARRAY_OF(l), index, t.l, t.m);
    read_row(along, ARRAY_OF(u), index, t.u, t.m);
  }
  if (along.worker == 0) along.work[INDEX * lanes] = index;
  GROUP_BARRIER();  // the inputs are in place
  if (parametric) expand(t);
  GROUP_BARRIER();  // and so are q, l and u
  const int fault = inspect(t, parametric);
  find_centre(t);
  const Centre centre = measure_centre(t, tolerance);

  int warm = 0;
  if (start_data) {
    read_row(along, ARRAY_OF(start), index, t.y, t.m);
    warm = start_is_useful(t);
  }
  if (t.worker == 0) {
    const int verdict = fault != OPEN ? fault : centre.verdict;
    int slot = -1;
    if (t.sample < count && verdict == OPEN && iterates && !(shortcut && centre.feasible)) {
      slot = list ? list[2 * t.sample + 1] : atomic_add(&tally->slots, 1);
      write_entry(array_of(floors, 1, is_double), slot, 0, aim * centre.rounding_floor);
      iterations[slot] = list ? -iterations[slot] : 0;
    }
    SCALAR(VERDICT) = verdict;
    SCALAR(SLOT) = slot;
    SCALAR(WARM) = warm;
  }
  GROUP_BARRIER();  // the scalars are in place
  if (!list) PACK(t);
  if (THREAD == 0) atomic_add(&tally->groups, 1);
}
