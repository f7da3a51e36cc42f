// A run is a sample of arrays/team.cl, whose scratch goes on with the vectors of the loop.

// What the kernels of a step begin with. The piece has `count` runs.
#define LOOP_PARAMETERS                                                                \
  GLOBAL const Plan *plan, GLOBAL const Loop *loop, GLOBAL double *scratch, int lanes, \
      int workers, int count
#define JOIN_LOOP(shares) join_loop(plan, loop, scratch, shares, lanes, workers)

#define LOOP ((GLOBAL const Loop*)t.loop)
#define FLAG(which) OWN(flags, which)

// A team's port of the core's controller: see src/core/README.md.
typedef Team Controller;
typedef int Values;
#define CORE_FUNCTION FUNCTION
#define BARRIER() GROUP_BARRIER()
#define MAY_BE(condition) 1
#define SHAPE LOOP->shape
#define ENTRY(Type, table, i) TABLE(Type, LOOP, LOOP->table)[i]
#define LIMIT(row) ENTRY(Interval, design_limits, row)
#define PLACE(vector) LOOP->at.vector
#define OWN(vector, i) AT(PLACE(vector), i)
#define VALUE(values, i) AT(values, i)
#define APPLY(M, in, base, out) multiply(with_tables_of_loop(t), LOOP->M, in, 1, base, out)

FUNCTION Team join_loop(GLOBAL const Plan* plan, GLOBAL const Loop* loop, GLOBAL double* scratch,
                        LOCAL double* shares, int lanes, int workers) {
  Team t = join_team(plan, scratch, shares, lanes, workers);
  t.work = scratch + (size_t)GROUP * loop->at.end * t.lanes + t.lane;
  t.loop = loop;
  return t;
}

FUNCTION Team with_tables_of_loop(Team t) {
  t.plan = (GLOBAL const Plan*)t.loop;
  return t;
}

FUNCTION GLOBAL double* totals_of(Team t, GLOBAL double* totals) {
  return totals + (size_t)t.sample * (TOTALS + LOOP->watched.rows);
}
