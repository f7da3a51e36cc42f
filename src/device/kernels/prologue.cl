// From the request to the sample and the first iterate.

FUNCTION int sample_size(const Job* job) { return job->padded_n + 2 * job->padded_m; }

// (x₀, lo, hi) = origin + gains·θ
FUNCTION void map_parameters(const Job* job) {
  const int chunks = sample_size(job) / 4;
  FOR_EACH(j, chunks) {
    real4 value = ((GLOBAL const real4*)job->origin)[j];
    UNROLL_BY_16
    for (int t = 0; t < job->parameters; ++t) {
      value += job->input[t] * ((GLOBAL const real4*)job->gains)[(size_t)t * chunks + j];
    }
    ((VECTOR real4*)job->x0)[j] = value;
  }
}

FUNCTION void load_sample(const Job* job) {
  if (job->request.parametric) {
    map_parameters(job);
  } else {
    FOR_EACH(j, sample_size(job)) job->x0[j] = job->input[job->padded_m + j];
  }
  TEAM_BARRIER();
}

// The last call's multiplier for row i, in place or a step along the horizon, moved to where the
// dual cost is finite.
FUNCTION real last_multiplier(const Job* job, int i, bool shifted) {
  if (i >= job->m) return ZERO;
  const int source = shifted ? job->warm_source[i] : i;
  if (source < 0) return ZERO;
  const real lambda = (shifted ? row_constant(job, WARM_GAIN, i) : 1) * job->kept[source];
  if (isinf(lambda > 0 ? job->hi[i] : job->lo[i])) return ZERO;
  if (row_constant(job, CAP_SLOPE, i) > 0) return lambda;
  return copysign(fmin(fabs(lambda), row_constant(job, SOFT_THRESHOLD, i)), lambda);
}

// Row i's term of D(λ): max(λ·hi, λ·lo) + max(|λ| − s, 0)²/(2c).
FUNCTION real row_cost(const Job* job, int i) {
  const real lambda = job->lambda[i];
  if (lambda == 0) return ZERO;
  const real excess = fmax(fabs(lambda) - row_constant(job, SOFT_THRESHOLD, i), ZERO);
  return lambda * (lambda > 0 ? job->hi[i] : job->lo[i]) +
         row_constant(job, SOFT_CURVATURE, i) * excess * excess;
}

FUNCTION real dual_cost(const Job* job) {
  multiply_by_Gt(job);
  real cost = ZERO;
  FOR_EACH(j, job->free) cost += job->z[j] * job->z[j] / 2;
  FOR_EACH(i, job->m) cost += row_cost(job, i);
  return group_sum(job, cost);
}

FUNCTION real offered_multiplier(const Job* job, int i) {
  if (job->done > 0) return job->kept[i];
  return job->request.parametric ? ZERO : job->input[i];
}

// Of zero, the last λ and its shift, leaves in v the one of least dual cost, as the core's
// warm_start.h does. A thread keeps to its own entries of v.
FUNCTION void choose_start(const Job* job) {
  real least = ZERO;
#pragma unroll 1
  for (int shifted = 0; shifted < 2; ++shifted) {
    FOR_EACH(i, job->padded_m) job->lambda[i] = last_multiplier(job, i, shifted);
    TEAM_BARRIER();  // λ is in place; the sum's barriers free it again
    const real cost = dual_cost(job);
    const bool is_better = cost < least && isfinite(cost);
    FOR_EACH(i, is_better ? job->padded_m : 0) job->v[i] = job->lambda[i];
    least = is_better ? cost : least;
  }
}

// Sets the sample, λ and v, and ends with a barrier.
TEAM_FUNCTION void begin(Job* job) {
  load_sample(job);
  FOR_EACH(i, job->padded_m) job->v[i] = offered_multiplier(job, i);
  if (job->request.warm && job->done == 0) choose_start(job);
  FOR_EACH(i, job->padded_m) {
    job->lambda[i] = job->v[i];
    if (job->done > 0) job->v[i] = job->kept[job->padded_m + i];
    job->step[i] = ZERO;
  }
  TEAM_BARRIER();
}
