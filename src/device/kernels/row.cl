// What goes before the core's gradient_step.h in every kernel that iterates.

#define CORE_FUNCTION FUNCTION
#define ENDLESS ((real)INFINITY)
#if IN_FOURS
typedef real4 Pack;
#else
typedef real Pack;
#endif

// Unlike min and max, fmin and fmax are defined for infinite arguments.
#define least(a, b) fmin(a, b)
#define greatest(a, b) fmax(a, b)
#define absolute(a) fabs(a)

// The rows of the table of constants, each with an entry a row of G.
enum {
  CAP_OFFSET,
  CAP_SLOPE,
  RESIDUAL_WEIGHT,
  WARM_GAIN,
  SOFT_LINEAR,    // s; ∞ on a hard row
  SOFT_QUADRATIC  // c
};

FUNCTION int steps_of(int count, int unit) { return (count + unit - 1) / unit; }
FUNCTION int padded(int count) { return steps_of(count, PADDING) * PADDING; }

// The greater of a size and |value|, in which NaN counts as ∞, so that no test passes on it.
FUNCTION real largest(real size, real value) {
  return isnan(size + value) ? ENDLESS : fmax(size, fabs(value));
}

FUNCTION real fold(bool sum, real so_far, real value) {
  return sum ? so_far + value : largest(so_far, value);
}
