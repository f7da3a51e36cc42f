// Sums and maxima over the team. All of it must call, and all get the same result, which
// does not depend on timing. Each call is also a barrier.

#define REDUCERS (TEAM < 16 ? TEAM : 16)
#define VOTE_WORDS ((THREADS + 31) / 32)

// Each of the two stages has its own memory, so the barrier of one guards the reuse of the other.
FUNCTION real reduce(const Job* job, bool sum, real value) {
  LOCAL real* first = job->partial;
  LOCAL real* second = job->partial + TEAM;
  first[MEMBER] = value;
  TEAM_BARRIER();
  if (MEMBER < REDUCERS) {
    real part = ZERO;
    UNROLL
    for (int t = 0; t < TEAM; t += REDUCERS) part = fold(sum, part, first[t + MEMBER]);
    second[MEMBER] = part;
  }
  TEAM_BARRIER();
  real whole = ZERO;
  UNROLL
  for (int t = 0; t < REDUCERS; ++t) whole = fold(sum, whole, second[t]);
  return whole;
}

FUNCTION real group_sum(const Job* job, real value) { return reduce(job, true, value); }

// Of values that are not negative.
FUNCTION real group_max(const Job* job, real value) { return reduce(job, false, value); }

// Passes a verdict of the team, and its writes, to the other threads. All threads must call.
FUNCTION bool from_team(const Job* job, bool verdict) {
#if TEAM < THREADS
  if (IN_TEAM) job->votes[0] = verdict;
  LOCAL_BARRIER();
  verdict = job->votes[0];
  LOCAL_BARRIER();
#endif
  return verdict;
}

typedef struct {
  int before;  // of the threads with a lower index
  int all;
} Tally;

// Counts the threads that say yes. All threads must call, and reach a barrier before the next call.
FUNCTION Tally vote(const Job* job, bool yes) {
  const int own_word = THREAD / 32;
  const unsigned own_bit = 1u << (THREAD % 32);
  if (THREAD < VOTE_WORDS) job->votes[THREAD] = 0;
  LOCAL_BARRIER();
  if (yes) atomic_or(&job->votes[own_word], own_bit);
  LOCAL_BARRIER();
  Tally tally = {popcount(job->votes[own_word] & (own_bit - 1)), 0};
  for (int word = 0; word < VOTE_WORDS; ++word) {
    const int count = popcount(job->votes[word]);
    tally.before += word < own_word ? count : 0;
    tally.all += count;
  }
  return tally;
}
