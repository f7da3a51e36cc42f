// What the host and both kernels share. large/driver.hpp is the host's side of this file.

typedef struct {
  int ticket;   // of the run that wrote this
  int done;     // iterations
  int k;        // steps since the last restart
  int stopped;  // the stopping test has passed
  int lost;     // a wait timed out
} Report;

FUNCTION int padded(int count) { return (count + PADDING - 1) / PADDING * PADDING; }

// A message is a report, then λ, lo, hi and x₀, each padded. The first two go back to the host.
enum { LAMBDA, LO, HI, X0 };

FUNCTION GLOBAL real* part_of(GLOBAL Report* message, int m, int part) {
  return (GLOBAL real*)message + HEADER_BYTES / sizeof(real) + part * padded(m);
}

FUNCTION Row row_of(GLOBAL Report* message, GLOBAL const real* constants, int m, int i) {
  const Row row = {part_of(message, m, LO)[i], part_of(message, m, HI)[i],
                   constants[CAP_OFFSET * padded(m) + i], constants[CAP_SLOPE * padded(m) + i]};
  return row;
}

FUNCTION int next_step(int k) { return k + 1 < MOMENTUM_STEPS ? k + 1 : k; }

// A sum, or else a maximum in which NaN counts as ∞, so that no test passes on it.
FUNCTION real combine(bool sum, real a, real b) {
  if (sum) return a + b;
  return isnan(a) || isnan(b) ? (real)INFINITY : fmax(a, b);
}

// The stopping test of qp::Budget.
FUNCTION bool passes(real residual, real x_norm, real tolerance, real floor) {
  const real allowed = tolerance * x_norm + floor;
  return residual <= allowed && isfinite(allowed);
}
