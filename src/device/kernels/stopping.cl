// The stopping test of qp::Budget. The host's check decides the status.

// tolerance·‖x‖∞ + floor
FUNCTION real allowance(const Job* job) {
  real size = ZERO;
  FOR_EACH(j, job->n) size = worse(size, fabs(job->x[j]));
  return job->request.tolerance * group_max(job, size) + job->request.floor;
}

FUNCTION bool within(real error, real allowed) { return error <= allowed && isfinite(allowed); }

// Needs λ and the last step, and a barrier since they were written.
TEAM_FUNCTION bool close_enough(const Job* job) {
  gradient_step(job, job->step);
  recover_x(job);
  real residual = ZERO;
  FOR_EACH(i, job->m) {
    residual = worse(residual, row_constant(job, RESIDUAL_WEIGHT, i) * fabs(job->p[i]));
  }
  residual = group_max(job, residual);
  return within(residual, allowance(job));
}

FUNCTION bool test_is_due(const Job* job) {
  return job->request.stop_early && job->done % TEST_INTERVAL == 0;
}

// All threads must call.
FUNCTION void stop_if_close_enough(Job* job) {
  job->stop = from_team(job, IN_TEAM && test_is_due(job) && close_enough(job));
}
