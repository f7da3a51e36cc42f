// The working set W: the rows whose multipliers are free to move, each in a slot, with a factor of
// S = G_W G_W' + diag(compliance). They are always independent.
//
// The dual cost is quadratic on each segment of a multiplier. Side 1 is [0, s], where the row lies
// on its upper bound. Side 2 is [s, infinity), where a soft row lies compliance (lambda - s) beyond
// it. Sides -1 and -2 mirror those for the lower bound. `side` is 0 outside the working set.

typedef struct {
  int side;
  real min, max;  // both infinite for an equality
} Segment;

CORE_FUNCTION int is_beyond(int side) { return side == 2 || side == -2; }

CORE_FUNCTION real compliance_on(const Work* w, int row, int side) {
  return is_beyond(side) ? SOFT.compliance[row] : 0;
}

CORE_FUNCTION real slot_compliance(const Work* w, int k) {
  return compliance_on(w, w->slot_row[k], w->side[w->slot_row[k]]);
}

// The segment that a multiplier moves into when it changes with this sign.
CORE_FUNCTION Segment segment_towards(const Work* w, int row, real sign) {
  const real lambda = w->lambda[row], size = magnitude(lambda), s = SOFT.kink[row];
  const int upper = lambda == 0 ? sign > 0 : lambda > 0;
  const int outwards = upper == (sign > 0);
  const int beyond = SOFT.compliance[row] < ENDLESS && (size > s || (size == s && outwards));
  const int is_equality = s == ENDLESS && w->lo[row] == w->hi[row];
  const real inner = beyond ? s : is_equality ? -ENDLESS : 0, outer = beyond ? ENDLESS : s;
  const Segment segment = {(upper ? 1 : -1) * (beyond ? 2 : 1), upper ? inner : -outer,
                           upper ? outer : -inner};
  return segment;
}

// The scaled value at which a row with this multiplier belongs.
CORE_FUNCTION real place_on(const Work* w, int row, int side, real lambda) {
  const real bound = side > 0 ? w->hi[row] : w->lo[row];
  if (!is_beyond(side)) return bound;
  return bound + SOFT.compliance[row] * (lambda - with_sign(SOFT.kink[row], (real)side));
}

// solution = S^-1 right_side, which is lost.
CORE_FUNCTION void solve_working_set(Work* w) {
  solve_forward(w->factor, QP.slots, w->size, w->right_side, w->half_solution);
  solve_backward(w->factor, QP.slots, w->size, w->half_solution, w->solution);
}

// Leaves in `column` the factor's new column for a row g, and returns g'g - g'G_W'S^-1 G_W g.
CORE_FUNCTION real find_column(Work* w, int row) {
  if (QP.gram.rows > 0) {
    In products = row_of(&QP.gram, row);
    FOR_EACH(k, w->size) w->right_side[k] = products[w->slot_row[k]];
  } else {
    row_products(&QP.G, w->slot_row, w->size, whole_row(&QP.G, row, w->z), w->right_side);
  }
  return QP.length2[row] - solve_forward(w->factor, QP.slots, w->size, w->right_side, w->column);
}

// z = g - G_W'c, with c in `direction`. Returns z'z + sum of compliance c^2.
CORE_FUNCTION real find_remainder(Work* w, int row) {
  real distance2 = 0;
  FOR_EACH(k, w->size) w->by_row[w->slot_row[k]] = w->direction[k];
  for (int k = 0; k < w->size; ++k)
    distance2 += slot_compliance(w, k) * w->direction[k] * w->direction[k];
  sum_of_rows(&QP.G, w->slot_row, w->size, w->by_row, -1, whole_row(&QP.G, row, w->z), w->z);
  return distance2 + inner_product(w->z, w->z, QP.free);
}

// How far a row is from depending on the working set.
typedef struct {
  real distance2;  // g'g - c'Sc
  real scale2;     // g'g + sum of c_k^2 |G_k|^2, which its rounding error is relative to
} Projection;

// Leaves c = S^-1 G_W g in `direction`. A small distance is lost in the difference of squares. The
// corrected seminormal equations find it from the remainder itself, about as well as an orthogonal
// factorisation would.
CORE_FUNCTION Projection project(Work* w, int row) {
  Projection found = {find_column(w, row), QP.length2[row]};
  solve_backward(w->factor, QP.slots, w->size, w->column, w->direction);
  for (int k = 0; k < w->size; ++k)
    found.scale2 += w->direction[k] * w->direction[k] * QP.length2[w->slot_row[k]];
  if (found.distance2 >= BY_PRECISION(1e-7, 1e-3) * found.scale2) return found;

  found.distance2 = find_remainder(w, row);
  for (int pass = sizeof(real) == 8 ? 1 : 3; pass > 0; --pass) {
    row_products(&QP.G, w->slot_row, w->size, w->z, w->right_side);
    FOR_EACH(k, w->size) w->right_side[k] -= slot_compliance(w, k) * w->direction[k];
    solve_working_set(w);
    FOR_EACH(k, w->size) {
      w->column[k] += w->half_solution[k];
      w->direction[k] += w->solution[k];
    }
    found.distance2 = find_remainder(w, row);
  }
  return found;
}

CORE_FUNCTION void set_segment(Work* w, int slot, int row, Segment segment) {
  ONCE {
    w->slot_row[slot] = row;
    w->slot_min[slot] = segment.min;
    w->slot_max[slot] = segment.max;
    w->side[row] = segment.side;
  }
}

// Adds the row whose column was found last. `pivot` is its distance^2 + compliance.
CORE_FUNCTION void append_row(Work* w, int row, Segment segment, real pivot) {
  append_to_factor(w->factor, QP.slots, w->size, w->column, pivot);
  set_segment(w, w->size++, row, segment);
  if (w->size > w->most_size) w->most_size = w->size;
}

// Adds a row unless it nearly depends on the others, or there is no room.
CORE_FUNCTION int append_if_independent(Work* w, int row, Segment segment) {
  if (w->size == QP.slots) return 0;
  const real pivot = larger(find_column(w, row), 0) + compliance_on(w, row, segment.side);
  if (pivot < BY_PRECISION(1e-6, 1e-4) * QP.length2[row]) return 0;
  append_row(w, row, segment, pivot);
  return 1;
}

CORE_FUNCTION void remove_slot(Work* w, int slot) {
  remove_from_factor(w->factor, QP.slots, w->size, slot, w->half_solution, w->right_side);
  ONCE {
    w->side[w->slot_row[slot]] = 0;
    for (int k = slot + 1; k < w->size; ++k) {
      w->slot_row[k - 1] = w->slot_row[k];
      w->slot_min[k - 1] = w->slot_min[k];
      w->slot_max[k - 1] = w->slot_max[k];
    }
  }
  w->removals = --w->size == 0 ? 0 : w->removals + 1;
}

CORE_FUNCTION void clear_working_set(Work* w) {
  FOR_EACH(k, w->size) w->side[w->slot_row[k]] = 0;
  clear_factor(w->factor, QP.slots, w->most_size);
  w->size = w->most_size = w->removals = 0;
}

// The factor belongs to the multipliers as they are, and its updates have not yet added up to more
// rounding error than a new one would have.
CORE_FUNCTION int factor_carries_over(const Work* w) {
  return w->has_factor && w->removals <= (sizeof(real) == 8 ? 1000 : 50);
}
