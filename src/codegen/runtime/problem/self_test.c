int main(void) {
  static prefix_solver solver;
  static prefix_real x[PREFIX_VARIABLES];
  Tally tally = {0};
  prefix_init(&solver);
  for (int k = 0; k < SAMPLES; ++k) {
#if PREFIX_UPDATES
    tally.failures += prefix_update(&solver, NULL, NULL);
#endif
    const prefix_status status = prefix_solve(&solver, qs[k], ls[k], us[k], x, NULL);
    const int is_capped = status == PREFIX_BUDGET_SPENT && solver.iterations == STEP_CAP;
    if (is_left_out(&tally, k, is_capped)) continue;
    int agrees = 1;
    for (int j = 0; j < PREFIX_VARIABLES && statuses[k] <= PREFIX_BUDGET_SPENT; ++j) {
      agrees &= is_near(&tally, (double)x[j], answers[k][j], answer_sizes[k]);
    }
    note_sample(&tally, k, agrees, status);
  }
  return conclude(&tally, (unsigned long)sizeof solver);
}
