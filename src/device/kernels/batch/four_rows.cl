// The arithmetic of row.cl, on four entries at once.

typedef struct {
  real4 lo, hi, cap_offset, cap_slope;
} Rows;

FUNCTION real clip_one(real lo, real hi, real cap_offset, real cap_slope, real p, bool soft) {
  const Bounds row = {lo, hi, cap_offset, cap_slope};
  return soft ? clip(row, p) : overshoot(row, p);
}

// Unless one may be `soft`, the caps are not used.
FUNCTION real4 clip_four(Rows rows, real4 p, bool soft) {
  return MAKE4(clip_one(rows.lo.x, rows.hi.x, rows.cap_offset.x, rows.cap_slope.x, p.x, soft),
               clip_one(rows.lo.y, rows.hi.y, rows.cap_offset.y, rows.cap_slope.y, p.y, soft),
               clip_one(rows.lo.z, rows.hi.z, rows.cap_offset.z, rows.cap_slope.z, p.z, soft),
               clip_one(rows.lo.w, rows.hi.w, rows.cap_offset.w, rows.cap_slope.w, p.w, soft));
}

FUNCTION real4 opposition_four(real4 v, real4 next, real4 lambda) {
  return MAKE4(opposition(v.x, next.x, lambda.x), opposition(v.y, next.y, lambda.y),
               opposition(v.z, next.z, lambda.z), opposition(v.w, next.w, lambda.w));
}

FUNCTION real4 extrapolate_four(real4 next, real4 lambda, real4 beta) {
  return MAKE4(extrapolate(next.x, lambda.x, beta.x), extrapolate(next.y, lambda.y, beta.y),
               extrapolate(next.z, lambda.z, beta.z), extrapolate(next.w, lambda.w, beta.w));
}

FUNCTION real4 four_of(real value) { return MAKE4(value, value, value, value); }

// A thread's place in a group that is `across` lanes wide. Both sides must be even, or both 1.
// Neighbours form squares of 2 × 2, so that pairs of them read the same quad of either factor.
FUNCTION int lane_across(int across) { return THREAD % (2 * across) / 4 * 2 + THREAD % 2; }
FUNCTION int lane_down(int across) { return THREAD / (2 * across) * 2 + THREAD / 2 % 2; }
