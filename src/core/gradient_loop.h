// The iteration of gradient_step.h on whole vectors. The port gives an `Iteration` with the count
// m and the vectors lambda, v, p and step, and these:
//
//     gradient_step(t, vector)    p = (I - GG') vector
//     clip_row(t, i, p)           `clip`, with the Bounds of the rows from i on
//     momentum_weight(t, k)       beta_k
//     total(t, part)              the sum over a pack's lanes and over the team
//     residual_size(t)            the largest |p_i| in units of x
//     x_size(t)                   the largest |x_j|, for x = x0 - R'lambda

// Returns the next k. Restarts are rare, so one pass over the rows bets that there is none.
CORE_FUNCTION int take_step(Iteration* t, int k, int is_tested) {
  const Pack beta = spread(momentum_weight(t, k));
  Pack opposed = spread(0);
  gradient_step(t, t->v);
  FOR_PACKS(i, t->m) {
    const Pack v = load(t->v + i);
    const Pack lambda = load(t->lambda + i);
    const Pack next = clip_row(t, i, load(t->p + i));
    opposed = opposed + opposition(v, next, lambda);
    store(t->v + i, extrapolate(next, lambda, beta));
    store(t->lambda + i, next);
    if (is_tested) store(t->step + i, v - next);
  }
  const int restart = total(t, opposed) > 0;
  FOR_PACKS(i, restart ? t->m : 0) store(t->v + i, load(t->lambda + i));
  return next_k(k, restart);
}

CORE_FUNCTION int close_enough(Iteration* t, real tolerance, real rounding) {
  gradient_step(t, t->step);
  const real residual = residual_size(t);
  return passes(residual, x_size(t), tolerance, rounding);
}

// Improves lambda, and returns the iterations that it took.
CORE_FUNCTION long spend_iterations(Iteration* t, long budget, int stops_early, real tolerance,
                                    real rounding) {
  long done = 0;
  FOR_PACKS(i, t->m) store(t->v + i, load(t->lambda + i));
  for (int k = 0; done < budget;) {
    const int is_tested = ++done % TEST_INTERVAL == 0 && stops_early;
    k = take_step(t, k, is_tested);
    if (is_tested && close_enough(t, tolerance, rounding)) break;
  }
  return done;
}
