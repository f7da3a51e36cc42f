// A group takes `lanes` samples. Each sample has a team of `workers` threads, which deal out the
// entries of its vectors. Those lie in global memory with the lanes side by side, so neighbouring
// threads read neighbouring numbers of a vector, and the same number of a matrix.
//
// Nothing passes between lanes, and sums are taken in an order that only the plan decides. So a
// sample's result does not depend on its place or its neighbours.

// These kernels always compute in float64.
#define CORE_FUNCTION FUNCTION
#define NOT_A_NUMBER ((double)INFINITY * 0)

// A function with no barrier. Inlined, these take PoCL far longer to build, and one came out wrong.
#ifdef LANES  // only a GPU's build defines it
#define SUBROUTINE FUNCTION
#else
#define SUBROUTINE static __attribute__((noinline))
#endif

// dfgm::Status, and a sample that has none yet.
enum { OPEN = -1, SOLVED, BUDGET_SPENT, INFEASIBLE, UNBOUNDED, INVALID_INPUT, DEVICE_ERROR };

typedef struct {
  GLOBAL const Plan* plan;
  GLOBAL double* work;
  LOCAL double* shares;
  int lane, lanes, worker, workers;
  int sample;  // in this launch
  int n, m;
  // Where the vectors start. The last five are also used for other things.
  int q, x, l, u, Ax, y, Px, Aty, gradient;
  GLOBAL const void* loop;  // only in loops/
} Team;

#define TABLE(Type, plan, place) \
  ((GLOBAL const Type*)((GLOBAL const double*)(plan) + (size_t)(place)*PANEL_HEIGHT))
#define AT(vector, i) t.work[((vector) + (i)) * t.lanes]
#define NO_BASE (-1)  // in place of a vector: zero
#define SCALAR(which) AT(0, which)
#define FOR_EACH(i, count) _Pragma("unroll 1") for (int i = t.worker; i < (count); i += t.workers)
#define FACTS_OF_ROW(i) TABLE(RowFacts, t.plan, t.plan->rows)[i]
#define FACTS_OF_VARIABLE(j) TABLE(VariableFacts, t.plan, t.plan->variables)[j]
#define BASIS_ROW(k) TABLE(int, t.plan, t.plan->basis)[k]

// What every kernel starts with; see `Teams`. The launch has `count` samples, each with so many
// `numbers` of scratch. From x0 on, these are gpu::BatchArrays.
#define TEAM_PARAMETERS                                                                        \
  GLOBAL const Plan *plan, GLOBAL double *scratch, int numbers, int lanes, int workers,        \
      int count, double tolerance, GLOBAL Tally *tally, int is_double, GLOBAL void *x0,        \
      GLOBAL void *lo, GLOBAL void *hi, GLOBAL void *floors, GLOBAL void *lambda,              \
      GLOBAL int *iterations
#define JOIN_TEAM(t)                                                   \
  SHARED double shares[4 * MOST_THREADS]; /* values in one `combine` */ \
  Team t = join_team(plan, scratch, numbers, shares, lanes, workers)

FUNCTION Team join_team(GLOBAL const Plan* plan, GLOBAL double* scratch, int numbers,
                        LOCAL double* shares, int lanes, int workers) {
#ifdef LANES
  lanes = LANES;  // a GPU's program is built for it
#endif
  Team t;
  t.plan = plan;
  t.shares = shares;
  t.lanes = lanes;
  t.workers = workers;
  t.lane = THREAD % lanes;
  t.worker = THREAD / lanes;
  t.sample = GROUP * lanes + t.lane;
  t.work = scratch + (size_t)GROUP * numbers * lanes + t.lane;
  t.n = plan->n;
  t.m = plan->m;
  t.q = SCALARS;
  t.x = t.q + t.n;
  t.l = t.x + t.n;
  t.u = t.l + t.m;
  t.Ax = t.u + t.m;
  t.y = t.Ax + t.m;
  t.Px = t.y + t.m;
  t.Aty = t.Px + t.n;
  t.gradient = t.Aty + t.n;
  return t;
}

// The teams formed anew from neighbouring threads, for arrays that hold a sample in each row. A
// thread then serves another sample, so a barrier must part this from other work on the same data.
FUNCTION Team along_rows(Team t) {
  const int lane = THREAD / t.workers;
  t.work += lane - t.lane;
  t.sample += lane - t.lane;
  t.lane = lane;
  t.worker = THREAD % t.workers;
  return t;
}

FUNCTION Panel panel_of_row(Team t, Panels M, int i) {
  return TABLE(Panel, t.plan, M.panels)[i / PANEL_HEIGHT];
}

// M(i, j), which must lie in `panel`.
FUNCTION double entry_of(Team t, Panel panel, int i, int j) {
  return TABLE(double, t.plan, panel.entries + j - panel.first_column)[i % PANEL_HEIGHT];
}

// Unlike fmax, it keeps a NaN.
FUNCTION double larger(double a, double b) { return a < b || b != b ? b : a; }

// |v|, or NaN if that is not finite.
FUNCTION double magnitude(double v) { return fabs(v) + v * 0; }

SUBROUTINE void gather_shares(Team t, double* values, int maxima, int sums) {
#pragma unroll
  for (int k = 0; k < maxima + sums; ++k) values[k] = t.shares[k * MOST_THREADS + t.lane];
#pragma unroll 1
  for (int worker = 1; worker < t.workers; ++worker) {
#pragma unroll
    for (int k = 0; k < maxima + sums; ++k) {
      const double share = t.shares[k * MOST_THREADS + worker * t.lanes + t.lane];
      values[k] = k < maxima ? larger(values[k], share) : values[k] + share;
    }
  }
}

// Gives every worker the team's largest of the first `maxima` values, and its sum of the next
// `sums`. The first barrier also publishes what the team has written; the second frees the shares.
FUNCTION void combine(Team t, double* values, int maxima, int sums) {
#pragma unroll
  for (int k = 0; k < maxima + sums; ++k) t.shares[k * MOST_THREADS + THREAD] = values[k];
  GROUP_BARRIER();
  gather_shares(t, values, maxima, sums);
  LOCAL_BARRIER();
}
