// A fixed budget of gradient iterations.

// The most that the rounding error of x0 counts in a stopping test, however far off x0 lies.
#define LARGEST_FLOOR ((real)(PREFIX_FLOAT32 ? 1e-5 : 1e-8))

static prefix_status spend_budget(Work* w, int32_t budget) {
  Iteration t = {w, PREFIX_ROWS, w->lambda, w->v, w->values, w->y, 1};
  const real rounding = smaller(32 * EPSILON * max_norm(w->x0, PREFIX_VARIABLES), LARGEST_FLOOR);
  choose_start(w);
  for (int stops = 0;; ++stops) {
    const real aim = STOPS_EARLY ? stopping_aim(stops) : 0;
    w->iterations += (int32_t)spend_iterations(&t, budget - w->iterations, aim > 0, aim * TOLERANCE,
                                               aim * rounding);
    if (!is_finite(max_norm(w->lambda, PREFIX_ROWS))) fill(w->lambda, PREFIX_ROWS, 0);
    clip_to_weights(w);
    recover(w, w->x0, w->lambda);
    const prefix_status status = judge(w);
    if (status == PREFIX_SOLVED || w->iterations == budget) return status;
  }
}

#undef absolute
