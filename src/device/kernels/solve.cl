// The portable entry point: the host copies the request up and the reply down.

// There is no reqd_work_group_size, because NVIDIA's compiler then saves registers for more groups
// than this one, and spills.
KERNEL void solve(PLAN_PARAMETERS AND_VECTORS) {
  SHARED Workspace workspace;
  const Job job = NEW_JOB;
  run_sample(job, &workspace, VECTORS);
}
