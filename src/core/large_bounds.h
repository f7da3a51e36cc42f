// Which bounds are too large to be meant. A signal's scale decides: 1e20 is no bound on a force,
// but an ordinary density. It needs no port.
#ifndef DFGM_CORE_LARGE_BOUNDS_H
#define DFGM_CORE_LARGE_BOUNDS_H

// A bound below `ceiling` is a limit. A larger one means no bound if it is written as people write
// that: from `none_from` on, and a power of ten or at least 1e38.
typedef struct {
  double ceiling, none_from;
} BoundSizes;

// From 1e15 to 1e38, to the three digits that 9.999e29 and a rounding to float32 keep.
static inline int is_power_of_ten(double size) {
  double power = 1e15;
  for (int exponent = 15; exponent < 38 && size > 3 * power; ++exponent) power *= 10;
  return size > 0.9977 * power && size < 1.0023 * power;
}

// The value, or an infinity; or NaN if it is too large to be a limit, but looks like one.
static inline double read_bound(BoundSizes sizes, double value) {
  const double size = value < 0 ? -value : value;
  if (!(size >= sizes.ceiling)) return value;
  const int is_none = size >= 1e38 || (size >= sizes.none_from && is_power_of_ten(size));
  return value * (double)(is_none ? INFINITY : NAN);
}

#endif
