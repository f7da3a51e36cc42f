// From the request to the sample and the first iterate.

FUNCTION int sample_size(const Job* job) { return job->padded_n + 2 * job->padded_m; }

// (x₀, lo, hi) = origin + gains·θ. The origin follows the longest payload.
FUNCTION void map_parameters(const Job* job) {
  const int chunks = sample_size(job) / 4;
  GLOBAL const real* origin =
      job->input + max(sample_size(job) + job->padded_m, padded(job->parameters));
  FOR_EACH(j, chunks) {
    real4 value = ((GLOBAL const real4*)origin)[j];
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

// The last call's multiplier for row i, in place or a step along the horizon.
FUNCTION real last_multiplier(const Job* job, int i, bool shifted) {
  return shifted ? row_constant(job, WARM_GAIN, i) * job->kept[job->warm_source[i]] : job->kept[i];
}

FUNCTION real bound_of(const Job* job, int i, real lambda) {
  return lambda > 0 ? job->hi[i] : job->lo[i];
}

// The nearest multiplier whose dual cost is finite.
FUNCTION real admissible(const Job* job, int i, real lambda) {
  const bool is_linear = row_constant(job, CAP_SLOPE, i) == 0;
  if (isinf(bound_of(job, i, lambda))) return ZERO;
  return clip_to_weight(lambda, is_linear ? row_constant(job, SOFT_LINEAR, i) : ENDLESS);
}

FUNCTION real dual_cost(const Job* job) {
  multiply_by_Gt(job);
  real cost = ZERO;
  FOR_EACH(j, job->free) cost += job->z[j] * job->z[j] / 2;
  FOR_EACH(i, job->m) {
    cost += dual_term(job->lambda[i], bound_of(job, i, job->lambda[i]), 1,
                      row_constant(job, SOFT_LINEAR, i), row_constant(job, SOFT_QUADRATIC, i));
  }
  return group_sum(job, cost);
}

FUNCTION real offered_multiplier(const Job* job, int i) {
  if (job->done > 0) return job->kept[i];
  return job->request.parametric ? ZERO : job->input[i];
}

// The choice of the core's warm_start.h, in three turns: the last λ, its shift, and the better of
// those made admissible. That goes into v if its dual cost is below that of zero.
FUNCTION void choose_start(const Job* job) {
  real cost = ZERO, before = ZERO;
#pragma unroll 1
  for (int turn = 0; turn < 3; ++turn) {
    const bool shifted = turn == 1 || (turn == 2 && cost < before);
    FOR_EACH(i, job->m) {
      const real last = last_multiplier(job, i, shifted);
      job->lambda[i] = turn == 2 ? admissible(job, i, last) : last;
    }
    before = cost;
    cost = dual_cost(job);
  }
  FOR_EACH(i, cost < 0 && isfinite(cost) ? job->m : 0) job->v[i] = job->lambda[i];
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
