// Formulas over whole vectors.

CORE_FUNCTION int is_finite(real a) { return magnitude(a) < ENDLESS; }
CORE_FUNCTION real with_sign(real size, real sign) { return sign < 0 ? -size : size; }

// The second if the condition is 1. It has no branch, for a choice that no processor can foresee.
CORE_FUNCTION real pick(int condition, real first, real second) {
  const real options[2] = {first, second};
  return options[condition];
}

CORE_FUNCTION void set_all(Out v, int count, real value) {
  FOR_PACKS(i, count) store(v + i, spread(value));
}

CORE_FUNCTION void copy_all(In from, int count, Out to) {
  FOR_PACKS(i, count) store(to + i, load(from + i));
}

// to += weight * from
CORE_FUNCTION void add_all(In from, int count, real weight, Out to) {
  FOR_PACKS(i, count) store(to + i, load(to + i) + spread(weight) * load(from + i));
}

// The largest |v_i weights_i|, or NaN if one is not finite. No weights are all 1.
CORE_FUNCTION real largest_entry(In v, In weights, int count) {
  Pack largest = spread(0);
  Mask finite = always();
  FOR_PACKS(i, count) {
    const Pack size = absolute(weights ? load(v + i) * load(weights + i) : load(v + i));
    largest = greatest(largest, size);
    finite = both(finite, spread(ENDLESS) > size);
  }
  return every_lane(finite) ? max_of_lanes(largest) : NOT_A_NUMBER;
}

// Returns how many they are. The list needs room for one more.
CORE_FUNCTION int list_nonzeros(In v, int count, GLOBAL Index* list) {
  int found = 0;
  for (int i = 0; i < count; ++i) {
    ONCE list[found] = i;
    found += v[i] != 0;
  }
  return found;
}

// Of an x, and of a gradient, in the solver's units.
CORE_FUNCTION real size_of_x(const Work* w, In x) { return largest_entry(x, QP.x_scale, QP.n); }
CORE_FUNCTION real size_of_gradient(const Work* w, In g) {
  return largest_entry(g, QP.x_unit, QP.n);
}
