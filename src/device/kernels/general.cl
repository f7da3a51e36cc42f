// The iteration for any size. The threads share out the rows, and the matrices stay in global
// memory. On a CPU the work-group is one thread.

typedef int Scratch;  // none is needed

FUNCTION void iterate(Job* job, LOCAL Scratch* scratch, VECTOR real* spare) {
  while (running(job)) {
    ++job->done;
    job->k = take_step(job, job->k, test_is_due(job));
    stop_if_close_enough(job);
  }
}
