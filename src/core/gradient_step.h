// The formulas of the dual fast gradient method. From lambda = v and k = 0, an iteration is
//
//     p = v - GG'v,  next = clip(p)
//     k = 0 if (v - next)'(next - lambda) > 0                    the restart
//     v = next + beta_k (next - lambda),  lambda = next,  k = k + 1
//
// Every back end takes these very steps, so a budget gives the same iterates on all, but for
// rounding.

enum {
  MOMENTUM_STEPS = 8192,  // after a restart, for which beta grows; it ends at 0.9996
  TEST_INTERVAL = 16,     // iterations between two stopping tests
  EARLY_STOPS = 4         // times that the check may send the iteration back to work
};

// With s and c for a soft row's weights, cap_offset = s/(1 + c) and cap_slope = c/(1 + c). They are
// 0 and 1 on a hard row.
typedef struct {
  Pack lo, hi, cap_offset, cap_slope;
} Bounds;

// delta = p - clamp(p, lo, hi), which is all that clip does on a hard row.
CORE_FUNCTION Pack overshoot(Bounds row, Pack p) { return p - least(greatest(p, row.lo), row.hi); }

// sign(delta) min(|delta|, (s + c|delta|)/(1 + c))
CORE_FUNCTION Pack clip(Bounds row, Pack p) {
  const Pack delta = overshoot(row, p);
  const Pack cap = row.cap_offset + row.cap_slope * absolute(delta);
  return greatest(least(delta, cap), -cap);
}

// A row's term of the sum that calls for a restart.
CORE_FUNCTION Pack opposition(Pack v, Pack next, Pack lambda) {
  return (v - next) * (next - lambda);
}

CORE_FUNCTION Pack extrapolate(Pack next, Pack lambda, Pack beta) {
  return next + beta * (next - lambda);
}

// The k of the next iteration.
CORE_FUNCTION int next_k(int k, int restart) {
  return restart ? 1 : k + 1 < MOMENTUM_STEPS ? k + 1 : k;
}

// beta_k = (t_k - 1)/t_{k+1}, where t_0 = 1 and t_{k+1} = (1 + sqrt(1 + 4 t_k^2))/2. Three steps of
// Newton's method take that to the last bit.
CORE_FUNCTION real next_t(real t) {
  real s = t + (real)0.5 + 1 / (8 * t);
  for (int step = 0; step < 3; ++step) s = (s * s + t * t) / (2 * s - 1);
  return s;
}

// The stopping test. `next` is exactly optimal for the row values p - next, and the true ones
// differ from those by (I - GG')(next - v). The `residual` is the largest entry of that in units of
// x, and so bounds both violation and complementarity. No NaN or infinity passes.
CORE_FUNCTION int passes(real residual, real x_size, real tolerance, real rounding) {
  const real allowed = tolerance * x_size + rounding;
  return residual <= allowed && allowed < ENDLESS;
}

// That test only says that the check is worth making. So it aims at this share of the tolerance,
// and at less after each stop that the check has refused. 0: there is no test.
CORE_FUNCTION real stopping_aim(int stops) {
  return stops < EARLY_STOPS ? (real)0.5 / (real)(1 << (3 * stops)) : 0;
}
