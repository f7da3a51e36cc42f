// What refinement leaves of an entry of x or y that should be 0. The KKT check holds an equation
// against its own terms, so such a trace must go. If that was wrong, a later round brings it back.

// A round's rounding errors are below this share of its largest change.
CORE_FUNCTION real round_noise(real rounding) { return smaller(1024 * rounding, (real)1e-5); }

// `value` is after `change`. The largest entry and change are those of the whole vector, and all
// are in the solver's units. `rounding` is that of `Tolerances`.
CORE_FUNCTION int is_trace(real value, real change, real largest, real largest_change,
                           real rounding) {
  const real size = magnitude(value);
  const int dwindles = value * change < 0 && magnitude(change) > size / 128;
  return size <= round_noise(rounding) * largest_change || size <= (real)1e-6 * magnitude(change) ||
         (dwindles && size <= rounding / 8 * largest);
}
