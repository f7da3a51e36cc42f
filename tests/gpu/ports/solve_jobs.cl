// Solves QPs on the lazy form, each with its own matrices. A work-item or a warp takes one.

// Each entry has the room of a real, whatever its type. The memory starts at 0.
CORE_FUNCTION void lay_out(Work* w, WorkSize size, Out memory) {
#define PLACE_VECTOR(type, name, length) w->name = (GLOBAL type*)memory, memory += (length);
  WORK_VECTORS(PLACE_VECTOR, size)
  LAZY_VECTORS(PLACE_VECTOR, size.n, size.m)
}

CORE_FUNCTION Data settings_of(Job job, Rows equalities) {
  const Tolerances exact = {job.tolerance, job.slack, job.rounding};
  Data data = {0};
  data.n = job.size.n;
  data.m = job.size.m;
  data.slots = job.size.slots;
  data.equalities = equalities + job.equalities;
  data.equality_count = job.equality_count;
  data.x0_error = ENDLESS;
  data.exact = exact;
  data.most_steps = job.most_steps;
  data.refinement_rounds = job.refinement_rounds;
  data.proximal_rounds = job.proximal_rounds;
  data.warm_start = data.shortcut = 1;
  return data;
}

CORE_FUNCTION int solve_job(Job job, Rows equalities, Out numbers) {
  const int n = job.size.n, m = job.size.m;
  In P = numbers + job.given, A = P + n * n, q = A + m * n, l = q + n, u = l + m;
  In units = numbers + job.units;
  const KnownUnits known = {units, units + n, units + 2 * n, job.linear};
  Data data = settings_of(job, equalities);
  Penalties penalties = {u + m, u + 2 * m};
  Work work = {&data, &penalties};
  Work* w = &work;
  lay_out(w, job.size, numbers + job.work);
  if (!update_matrices(w, P, A, known)) return -1;
  describe_lazy_form(w, &data, &penalties);
  if (!begin_solve(w, q, l, u, EXACT_ALONE)) {
    choose_start(w, 1);
    solve_exactly(w);
  }
  copy_all(w->x, n, numbers + job.answer);
  copy_all(w->y, m, numbers + job.answer + n);
  return w->status;
}

KERNEL void solve_jobs(GLOBAL Job* jobs, int count, int threads, Rows equalities, Out numbers) {
  const int k = (GROUP * threads + THREAD) / (IS_SERIAL ? 1 : 32);
  if (k >= count) return;
  const int status = solve_job(jobs[k], equalities, numbers);
  ONCE jobs[k].status = status;
}
