// The working set W: the rows whose multipliers are free to move, each in a slot. They are always
// independent. With S = G_W G_W' + diag(compliance), it keeps S^-1 = V' diag(weight) V, where the
// `factor` V is lower triangular. So a solve is two products, with no chain of substitutions.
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
  const int upper = (lambda == 0 ? sign : lambda) > 0;
  if (s == ENDLESS) {
    const int is_equality = w->lo[row] == w->hi[row];
    const Segment hard = {2 * upper - 1, pick(upper & !is_equality, -ENDLESS, 0),
                          pick(upper | is_equality, 0, ENDLESS)};
    return hard;
  }
  const int outwards = upper == (sign > 0);
  const int beyond = SOFT.compliance[row] < ENDLESS && (size > s || (size == s && outwards));
  const real inner = beyond ? s : 0, outer = beyond ? ENDLESS : s;
  const Segment segment = {(upper ? 1 : -1) * (beyond ? 2 : 1), upper ? inner : -outer,
                           upper ? outer : -inner};
  return segment;
}

// The scaled value at which a row with this multiplier belongs.
CORE_FUNCTION real place_on(const Work* w, int row, int side, real lambda) {
  const real bound = pick(side > 0, w->lo[row], w->hi[row]);
  if (!is_beyond(side)) return bound;
  return bound + SOFT.compliance[row] * (lambda - with_sign(SOFT.kink[row], (real)side));
}

// out = S^-1 right_side, and returns right_side'out.
CORE_FUNCTION real solve_working_set(Work* w, Out out) {
  Pack squares = spread(0);
  lower_product(w->factor, QP.slots, w->size, w->right_side, w->column);
  FOR_PACKS(k, w->size) {
    const Pack Vb = load(w->column + k), weighted = Vb * load(w->weight + k);
    store(w->column + k, weighted);
    squares = squares + Vb * weighted;
  }
  lower_sum(w->factor, QP.slots, w->size, w->column, out);
  return sum_of_lanes(squares);
}

// Leaves c = S^-1 G_W g in `direction` for a row g, and returns g'g - c'Sc.
CORE_FUNCTION real find_direction(Work* w, int row) {
  if (w->size == 0) return QP.length2[row];
  if (QP.gram.rows > 0) {
    gather(row_of(&QP.gram, row), w->slot_row, w->size, w->right_side);
  } else {
    row_products(&QP.G, w->slot_row, w->size, whole_row(&QP.G, row, w->z), w->right_side);
  }
  return QP.length2[row] - solve_working_set(w, w->direction);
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

// With `find_direction`. A small distance is lost in the difference of squares. The corrected
// seminormal equations find it from the remainder itself, about as well as an orthogonal
// factorisation would.
CORE_FUNCTION Projection project(Work* w, int row) {
  Projection found = {find_direction(w, row), QP.length2[row]};
  Pack sizes = spread(0);
  FOR_PACKS(k, w->size) {
    const Pack c = load(w->direction + k);
    sizes = sizes + c * c * load(w->slot_length2 + k);
  }
  found.scale2 += sum_of_lanes(sizes);
  if (found.distance2 >= BY_PRECISION(1e-7, 1e-3) * found.scale2) return found;

  found.distance2 = find_remainder(w, row);
  for (int pass = sizeof(real) == 8 ? 1 : 3; pass > 0; --pass) {
    row_products(&QP.G, w->slot_row, w->size, w->z, w->right_side);
    FOR_EACH(k, w->size) w->right_side[k] -= slot_compliance(w, k) * w->direction[k];
    solve_working_set(w, w->solution);
    add_all(w->solution, w->size, 1, w->direction);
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

// Adds the row whose direction was found last. `pivot` is its distance^2 + compliance. V gains the
// row (-c', 1).
CORE_FUNCTION void append_row(Work* w, int row, Segment segment, real pivot) {
  const int slot = w->size++;
  Out v = w->factor + factor_row(QP.slots, slot);
  FOR_PACKS(k, PADDED(slot + 1)) {
    const Pack at = lane_numbers(k), last = spread((real)slot);
    store(v + k, choose(last > at, spread(0) - load(w->direction + k),
                        choose(at == last, spread(1), spread(0))));
    store(w->weight + k, choose(at == last, spread(1 / pivot), load(w->weight + k)));
    store(w->slot_length2 + k,
          choose(at == last, spread(QP.length2[row]), load(w->slot_length2 + k)));
  }
  set_segment(w, slot, row, segment);
}

#define LEAST_PIVOT BY_PRECISION(1e-6, 1e-4)  // of a row that starts in the set, over its length^2

// Adds a row unless it nearly depends on the others, or there is no room. In G, rows that are far
// apart in A may be as close as P's condition makes them.
CORE_FUNCTION int append_if_independent(Work* w, int row, Segment segment) {
  if (w->size == QP.slots) return 0;
  const real compliance = compliance_on(w, row, segment.side);
  real pivot = larger(find_direction(w, row), 0) + compliance;
  if (pivot < LEAST_PIVOT * QP.length2[row]) {
    const Projection found = project(w, row);
    pivot = found.distance2 + compliance;
    if (pivot * QP.condition < LEAST_PIVOT * QP.length2[row] ||
        pivot < BY_PRECISION(1e-11, 1e-5) * found.scale2)
      return 0;
  }
  append_row(w, row, segment, pivot);
  return 1;
}

// The same for the first rows of `chosen`, into an empty set, where the form can factor many faster
// than one by one. Returns how many it has added.
CORE_FUNCTION int append_at_once(Work* w, int count) {
  count = count < QP.free ? count : QP.free;
  FOR_EACH(k, count) {
    const int i = w->chosen[k];
    w->right_side[k] = compliance_on(w, i, segment_towards(w, i, -w->lambda[i]).side);
  }
  if (count == 0 || !factor_chosen_rows(w, count)) return 0;
  for (; w->size < count; ++w->size) {
    const int k = w->size, i = w->chosen[k];
    const real diagonal = w->factor[factor_row(QP.slots, k) + k];
    if (!(LEAST_PIVOT * QP.length2[i] * w->weight[k] * diagonal * diagonal <= 1)) break;
    set_segment(w, k, i, segment_towards(w, i, -w->lambda[i]));
    ONCE w->slot_length2[k] = QP.length2[i];
  }
  return w->size;
}

// Entries k, k + 1, ... of a vector, as they are once the entry `gone` is taken out.
CORE_FUNCTION Pack load_without(In v, long k, int gone) {
  return choose(spread((real)gone) > lane_numbers(k), load(v + k), load_unaligned(v + k + 1));
}

// Rotations without square roots (Gentleman, 1973) gather the slot's column of V in one row, r,
// which is then dropped. Each later row moves up, and every row closes the gap.
CORE_FUNCTION void remove_slot(Work* w, int slot) {
  In first = w->factor + factor_row(QP.slots, slot);
  Out r = w->column;
  const real inverse = 1 / first[slot];
  real total = w->weight[slot] * first[slot] * first[slot];
  FOR_PACKS(k, PADDED(w->size)) {
    store(r + k, k < slot ? choose(spread((real)slot) > lane_numbers(k),
                                   load(first + k) * spread(inverse), spread(0))
                          : spread(0));
  }
  for (int j = slot + 1; j < w->size; ++j) {
    In from = w->factor + factor_row(QP.slots, j);
    Out to = w->factor + factor_row(QP.slots, j - 1);
    const real a = from[slot], before = total;
    total += w->weight[j] * a * a;
    const real share = w->weight[j] / total;
    FOR_PACKS(k, PADDED(j)) {
      const Pack rest = load_without(from, k, slot) - spread(a) * load(r + k);
      store(to + k, rest);
      store(r + k, load(r + k) + spread(share * a) * rest);
    }
    ONCE w->weight[j - 1] = share * before;
  }
  ONCE {
    w->side[w->slot_row[slot]] = 0;
    for (int k = slot + 1; k < w->size; ++k) {
      w->slot_row[k - 1] = w->slot_row[k];
      w->slot_min[k - 1] = w->slot_min[k];
      w->slot_max[k - 1] = w->slot_max[k];
      w->slot_length2[k - 1] = w->slot_length2[k];
    }
  }
  w->removals = --w->size == 0 ? 0 : w->removals + 1;
}

CORE_FUNCTION void clear_working_set(Work* w) {
  FOR_EACH(k, w->size) w->side[w->slot_row[k]] = 0;
  set_all(w->weight, QP.slots, 0);  // an overflow must not outlast them
  set_all(w->slot_length2, QP.slots, 0);
  w->size = w->removals = 0;
}

// The factor belongs to the multipliers as they are, and its updates have not yet added up to more
// rounding error than a new one would have.
CORE_FUNCTION int factor_carries_over(const Work* w) {
  return w->has_factor && w->removals <= (sizeof(real) == 8 ? 1000 : 50);
}
