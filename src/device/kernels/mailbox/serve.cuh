// CUDA's entry point: the kernel fetches requests from host memory and answers there, until its
// lease ends or it is told to leave. one_group.cpp has the host's side.

// Each side writes its own cache line.
struct Bells {
  alignas(64) unsigned posted;  // the ticket of the request
  unsigned retired;             // launches up to this one must leave
  alignas(64) unsigned answered;
  unsigned left;  // the last launch that has ended
};

struct Call {
  unsigned ticket;
  bool leave;  // after answering, if the ticket is new
};

// The three loads cross the bus together.
FUNCTION Call await_call(const Bells* bells, const unsigned* make_way, unsigned launch,
                         unsigned served, unsigned long long deadline) {
  Call call;
  do {
    const unsigned retired = load_from_host(&bells->retired);
    const unsigned waiting = load_from_host(make_way);
    call.ticket = load_from_host(&bells->posted);
    call.leave = (int)(retired - launch) >= 0 || waiting != 0 || nanoseconds() >= deadline;
  } while (call.ticket == served && !call.leave);
  return call;
}

// Entries `begin` to `end` of the request, each rounded up to four, then a barrier. A thread has
// several loads on the bus at once.
FUNCTION void fetch(const real* from, real* request, int begin, int end) {
  const int last = (end + 3) / 4 * sizeof(real4) / sizeof(uint4);
  KEEP_SMALL
  for (int j = (begin + 3) / 4 * sizeof(real4) / sizeof(uint4) + THREAD; j < last; j += 4 * THREADS) {
    uint4 chunks[4];
    UNROLL
    for (int t = 0; t < 4; ++t) {
      if (j + t * THREADS < last) chunks[t] = load_from_host((const uint4*)from + j + t * THREADS);
    }
    UNROLL
    for (int t = 0; t < 4; ++t) {
      if (j + t * THREADS < last) ((uint4*)request)[j + t * THREADS] = chunks[t];
    }
  }
  __syncthreads();
}

// `reply` is in host memory too. `served` outlives the launch, so no request is answered twice.
KERNEL void __launch_bounds__(THREADS, 1)
    solve(unsigned launch, int lease_ms, const real* host_request, Bells* bells,
          const unsigned* make_way, unsigned* served, PLAN_PARAMETERS AND_VECTORS) {
  SHARED Workspace workspace;
  SHARED Call shared_call;
  const unsigned long long deadline = nanoseconds() + 1000000ull * lease_ms;
  const int with_theta = HEADER_BYTES / sizeof(real) + parameters;
  Call call = {*served, false};
  while (!call.leave) {
    const unsigned last = call.ticket;
    if (THREAD == 0) shared_call = await_call(bells, make_way, launch, last, deadline);
    __syncthreads();
    call = shared_call;
    if (call.ticket == last) break;

    fetch(host_request, request, 0, with_theta);
    const int length = ((const Request*)request)->length;
    if (length > with_theta) fetch(host_request, request, with_theta, length);
    run_sample(NEW_JOB, &workspace, VECTORS);
    __syncthreads();  // the reply is whole
    if (THREAD == 0) release_to_host(&bells->answered, call.ticket);
  }
  if (THREAD == 0) {
    *served = call.ticket;
    release_to_host(&bells->left, launch);
  }
}
