// One work-group runs one sample. This follows the shared files and the one that defines Scratch
// and iterate, and an entry point follows it.

// The parameter that every entry point ends with.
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

FUNCTION void run_sample(Job job, LOCAL Workspace* workspace, VECTOR real* vectors) {
  job.partial = workspace->partial;
  job.votes = workspace->votes;
  VECTOR real* spare = place_vectors(&job, vectors);

  job.done = job.request.from.done;
  job.k = job.request.from.k;
  if (IN_TEAM) begin(&job);
  if (TEAM < THREADS) LOCAL_BARRIER();
  iterate(&job, &workspace->scratch, spare);
  if (IN_TEAM) answer(&job);
}
