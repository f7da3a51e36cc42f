// How the threads of the one group that runs a sample share its work.
//
// The build defines THREADS, the size of the group, and these as 0 or 1:
//   LOCAL_VECTORS  the vectors of a Job lie in local memory, not in global memory
//   ON_GPU         sizes are constants, loops over them are unrolled, and all threads form the team

#if LOCAL_VECTORS
#define VECTOR LOCAL
#else
#define VECTOR GLOBAL
#endif

#if ON_GPU
#define UNROLL _Pragma("unroll")
#define UNROLL_BY_8 _Pragma("unroll 8")
#define UNROLL_BY_16 _Pragma("unroll 16")
#define KEEP_SMALL _Pragma("unroll 1")
#else
#define UNROLL _Pragma("unroll 1")
#define UNROLL_BY_8
#define UNROLL_BY_16
#define KEEP_SMALL
#endif

// The team is the threads that run the shared files. On a CPU that is thread 0 alone, which needs
// no barriers: PoCL's build time doubles with each barrier under a condition.
#if ON_GPU
#define TEAM THREADS
#define MEMBER THREAD
#define TEAM_FUNCTION FUNCTION
#define TEAM_BARRIER() GROUP_BARRIER()
#else
#define TEAM 1
#define MEMBER 0
#define TEAM_FUNCTION static __attribute__((noinline))
#define TEAM_BARRIER()
#endif
#define IN_TEAM (TEAM == THREADS || THREAD == 0)

// Deals the indices below `count` out to the team. An index always goes to the same thread.
#define FOR_EACH(i, count) KEEP_SMALL for (int i = MEMBER; i < (count); i += TEAM)
