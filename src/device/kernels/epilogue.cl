// From the last iterate to the reply.

FUNCTION bool test_is_due(const Job* job) {
  return job->request.stop_early && job->done % TEST_INTERVAL == 0;
}

// All threads must call. It needs λ and the last step, and a barrier since they were written. The
// host's check decides the status.
FUNCTION void stop_if_close_enough(Job* job) {
  job->stop = from_team(job, IN_TEAM && test_is_due(job) &&
                                 close_enough(job, job->request.tolerance, job->request.floor));
}

// Needs λ and v, and a barrier since they were written.
TEAM_FUNCTION void answer(const Job* job) {
  GLOBAL real* output = job->reply + HEADER_BYTES / sizeof(real);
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
    const Reply header = {job->request.ticket, job->done, job->k, job->stop, 0};
    *(GLOBAL Reply*)job->reply = header;
  }
}
