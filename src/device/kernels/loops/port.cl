// A run is a sample of arrays/team.cl, whose scratch goes on with the vectors of the loop.

// What the kernels of a step begin with. The piece starts at run `first`.
#define LOOP_PARAMETERS \
  TEAM_PARAMETERS, GLOBAL const Loop *loop, int first, int step, GLOBAL double *totals
#define JOIN_LOOP(t) \
  JOIN_TEAM(t);      \
  t.loop = loop

#define LOOP ((GLOBAL const Loop*)t.loop)
#define FLAG(which) OWN(flags, which)

// A team's port of the core's controller: see src/core/README.md.
typedef Team Controller;
typedef int Values;
#define BARRIER() GROUP_BARRIER()
#define MAY_BE(condition) 1
#define SHAPE LOOP->shape
#define ENTRY(Type, table, i) TABLE(Type, LOOP, LOOP->table)[i]
#define LIMIT(row) ENTRY(Interval, design_limits, row)
#define PLACE(vector) LOOP->at.vector
#define OWN(vector, i) AT(PLACE(vector), i)
#define VALUE(values, i) AT(values, i)
#define APPLY(M, in, base, out) multiply(with_tables_of_loop(t), LOOP->M, in, 1, base, out)

FUNCTION Team with_tables_of_loop(Team t) {
  t.plan = (GLOBAL const Plan*)t.loop;
  return t;
}

FUNCTION GLOBAL double* totals_of(Team t, GLOBAL double* totals) {
  return totals + (size_t)t.sample * (TOTALS + LOOP->watched.rows);
}
