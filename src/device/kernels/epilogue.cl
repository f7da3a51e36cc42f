// From the last iterate to the reply.

// Needs λ and v, and a barrier since they were written.
TEAM_FUNCTION void finish(const Job* job, GLOBAL Reply* reply, GLOBAL real* output) {
  const bool finished = job->stop || job->done >= job->request.iterations;
  FOR_EACH(i, job->padded_m) {
    job->kept[i] = job->lambda[i];
    job->kept[job->padded_m + i] = job->v[i];
    if (!job->request.parametric) output[i] = job->lambda[i];
  }

  if (job->request.parametric && finished) {
    recover_x(job);
    FOR_EACH(j, job->n) output[j] = job->x[j];
  }
  if (MEMBER == 0) {
    const Reply answer = {job->request.ticket, job->done, job->k, finished};
    *reply = answer;
  }
}
