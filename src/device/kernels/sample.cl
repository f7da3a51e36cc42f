// One work-group runs one sample. This follows the shared files and the one that defines Scratch
// and iterate, and an entry point follows it.

// The parameters that every entry point starts with. Oclgrind cannot run an inlined function that
// has `restrict` on them.
#define PLAN_PARAMETERS PLAN_PARAMETERS_WITH(restrict)
#define PLAN_PARAMETERS_WITH(unique)                                                           \
  int n, int m, int free, int parameters, int has_gram, GLOBAL const real *unique G,           \
      GLOBAL const real *unique Gt, GLOBAL const real *unique R,                               \
      GLOBAL const real *unique gram, GLOBAL const real *unique constants,                     \
      GLOBAL const real *unique momentum, GLOBAL const real *unique gains,                     \
      GLOBAL const int *unique warm_source, GLOBAL real *origin, GLOBAL real *kept,            \
      GLOBAL real *request, GLOBAL real *reply
#define PLAN_ARGUMENTS                                                                         \
  n, m, free, parameters, has_gram, G, Gt, R, gram, constants, momentum, gains, warm_source,   \
      origin, kept, request, reply

// And the one that it ends with.
#if LOCAL_VECTORS
#define AND_VECTORS AND_DYNAMIC_SHARED
#define VECTORS ((VECTOR real*)dynamic_shared)
#else
#define AND_VECTORS , GLOBAL real8* vectors
#define VECTORS ((VECTOR real*)vectors)
#endif

typedef struct {
  Scratch scratch;
  real partial[TEAM + REDUCERS] __attribute__((aligned(32)));  // no wide load spans both stages
  unsigned votes[VOTE_WORDS];
} Workspace;

FUNCTION void run_sample(PLAN_PARAMETERS_WITH(), LOCAL Workspace* workspace, VECTOR real* vectors) {
  Job job;
  job.n = n;
  job.m = m;
  job.free = free;
  job.parameters = parameters;
  job.padded_n = padded(n);
  job.padded_m = padded(m);
  job.padded_free = padded(free);
  job.has_gram = has_gram;
  job.G = G;
  job.Gt = Gt;
  job.R = R;
  job.gram = gram;
  job.constants = constants;
  job.momentum = momentum;
  job.warm_source = warm_source;
  job.origin = origin;
  job.gains = gains;
  job.kept = kept;
  job.request = *(GLOBAL const Request*)request;
  job.input = request + HEADER_BYTES / sizeof(real);
  job.partial = workspace->partial;
  job.votes = workspace->votes;
  VECTOR real* spare = place_vectors(&job, vectors);

  job.done = job.request.from.done;
  job.k = job.request.from.k;
  job.stop = false;
  if (IN_TEAM) begin(&job);
  if (TEAM < THREADS) LOCAL_BARRIER();
  iterate(&job, &workspace->scratch, spare);
  if (IN_TEAM) answer(&job, (GLOBAL Reply*)reply, reply + HEADER_BYTES / sizeof(real));
}
