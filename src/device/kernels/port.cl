// A work-group's port of the core's gradient_loop.h.

typedef Job Iteration;
#define FOR_PACKS FOR_EACH
#define spread(value) (value)
#define load(at) (*(at))
#define store(at, value) (*(at) = (value))
#define clip_row(job, i, p) clip(bounds_at(job, i), p)
#define momentum_weight(job, k) (job)->momentum[k]
#define total(job, part) group_sum(job, part)

FUNCTION real residual_size(const Job* job) {
  real size = ZERO;
  FOR_EACH(i, job->m) size = largest(size, row_constant(job, RESIDUAL_WEIGHT, i) * job->p[i]);
  return group_max(job, size);
}

FUNCTION real x_size(const Job* job) {
  recover_x(job);
  real size = ZERO;
  FOR_EACH(j, job->n) size = largest(size, job->x[j]);
  return group_max(job, size);
}
