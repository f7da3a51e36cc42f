// The arithmetic of one row, which every kernel shares.

// The rows of the table of constants, each with an entry a row of G.
enum {
  CAP_OFFSET,
  CAP_SLOPE,
  RESIDUAL_WEIGHT,
  WARM_GAIN,
  SOFT_THRESHOLD,  // s; ∞ on a hard row
  SOFT_CURVATURE   // 1/(2c); 0 where c = 0
};

typedef struct {
  real lo, hi, cap_offset, cap_slope;
} Row;

// δ = p − clamp(p, lo, hi), which is λ⁺ on a hard row.
// Unlike min, max and clamp, fmin and fmax are defined for infinite arguments.
FUNCTION real overshoot(Row row, real p) { return p - fmin(fmax(p, row.lo), row.hi); }

// λ⁺ = sign(δ)·min(|δ|, (s + c|δ|)/(1 + c))
FUNCTION real clip(Row row, real p) {
  const real delta = overshoot(row, p);
  const real cap = row.cap_offset + row.cap_slope * fabs(delta);
  return fmax(fmin(delta, cap), -cap);
}

// The same from p − hi and p − lo: more operations, but fewer that wait for one another.
FUNCTION real clip_promptly(Row row, real over_hi, real over_lo) {
  const real up = fmin(over_hi, row.cap_slope * over_hi + row.cap_offset);
  const real down = fmax(over_lo, row.cap_slope * over_lo - row.cap_offset);
  return fmin(fmax(up, ZERO), down);
}

// The row's term of (v − λ⁺)'(λ⁺ − λ), which calls for a restart when it is positive.
FUNCTION real opposition(real v, real next, real lambda) { return (v - next) * (next - lambda); }

// v = λ⁺ + β(λ⁺ − λ)
FUNCTION real extrapolate(real next, real lambda, real beta) {
  return next + beta * (next - lambda);
}
