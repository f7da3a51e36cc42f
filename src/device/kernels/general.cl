// The iteration for any size. The threads share out the rows, and the matrices stay in global
// memory. On a CPU the work-group is one thread, whose products use SIMD.

typedef int Scratch;  // none is needed

// Puts λ⁺ in p, and returns whether to restart.
FUNCTION bool clip_rows(const Job* job) {
  real sum = ZERO;
  FOR_EACH(i, job->m) {
    job->p[i] = clip(load_row(job, i), job->p[i]);
    sum += opposition(job->v[i], job->p[i], job->lambda[i]);
  }
  return group_sum(job, sum) > 0;
}

FUNCTION void extrapolate_rows(const Job* job, real beta) {
  FOR_EACH(i, job->m) {
    const real next = job->p[i];
    job->step[i] = next - job->v[i];
    job->v[i] = extrapolate(next, job->lambda[i], beta);
    job->lambda[i] = next;
  }
  TEAM_BARRIER();
}

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, VECTOR real* spare) {
  while (running(job)) {
    gradient_step(job, job->v);
    extrapolate_rows(job, next_momentum(job, clip_rows(job)));
    ++job->done;
    stop_if_close_enough(job);
  }
}
