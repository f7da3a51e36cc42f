// The port for one thread in plain C: generated code, or an OpenCL work-item. A pack is one number,
// unless pairs.h has gone before. scalar_kernels.h has the rest.

#define FOR_EACH(i, count) for (int i = 0; i < (count); ++i)
#define FOR_PACKS(i, count) for (long i = 0; i < (count); i += LANES)
#define ONCE
#define IS_SERIAL 1
#define combine(t, values, maxima, sums) (void)(t)
#define inner_product serial_product
#ifndef LANES
#define LANES 1
#define sum_of_lanes(a) (a)
#define max_of_lanes(a) (a)
#define any_lane(a) ((a) != 0)
#define every_lane(mask) (mask)
#endif

// b += weight * a. In fours, so that a compiler may use vectors.
CORE_FUNCTION void add_multiple(GLOBAL const real* restrict a, int count, real weight,
                                GLOBAL real* restrict b) {
  for (; count >= 4; a += 4, b += 4, count -= 4) {
    b[0] += weight * a[0];
    b[1] += weight * a[1];
    b[2] += weight * a[2];
    b[3] += weight * a[3];
  }
  for (int j = 0; j < count; ++j) b[j] += weight * a[j];
}
