// The port for a warp of CUDA. A pack is a number in each of its 32 lanes, and scalar_kernels.h has
// the rest. Every lane runs the same control flow on a `Work` of its own, whose vectors all share.
// So each loop that writes them has a barrier at both ends.

#define IS_SERIAL 0
#define LANES 1  // of one thread
#define ALL_LANES 0xffffffffu

CORE_FUNCTION int lane_after_barrier() {
  __syncwarp();
  return threadIdx.x % 32;
}

#define FOR_EACH(i, count) \
  for (int i = lane_after_barrier(); i < (count) || lane_after_barrier() < 0; i += 32)
#define FOR_PACKS FOR_EACH
#define ONCE FOR_EACH(first_lane, 1)

CORE_FUNCTION real sum_of_lanes(real a) {
  for (int distance = 16; distance > 0; distance /= 2) a += __shfl_xor_sync(ALL_LANES, a, distance);
  return a;
}

CORE_FUNCTION real max_of_lanes(real a) {
  for (int distance = 16; distance > 0; distance /= 2)
    a = larger(a, __shfl_xor_sync(ALL_LANES, a, distance));
  return a;
}

CORE_FUNCTION int any_lane(real a) { return __ballot_sync(ALL_LANES, a != 0) != 0; }

CORE_FUNCTION int every_lane(int mask) { return __ballot_sync(ALL_LANES, !mask) == 0; }

CORE_FUNCTION void combine(const void*, real* values, int maxima, int sums) {
  for (int k = 0; k < maxima + sums; ++k)
    values[k] = k < maxima ? max_of_lanes(values[k]) : sum_of_lanes(values[k]);
}

CORE_FUNCTION real inner_product(const real* a, const real* b, int count) {
  real sum = 0;
  FOR_EACH(j, count) sum += a[j] * b[j];
  return sum_of_lanes(sum);
}

CORE_FUNCTION void add_multiple(const real* a, int count, real weight, real* b) {
  FOR_EACH(j, count) b[j] += weight * a[j];
}
