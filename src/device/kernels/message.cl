// The headers of the messages about one sample. The host includes this too, in protocol.hpp.

typedef struct {
  int ticket;   // of the request that this answers
  int done;     // iterations
  int k;        // steps since the last restart
  int stopped;  // the stopping test has passed
  int lost;     // a wait timed out
} Reply;

typedef struct {
  Reply from;  // of the launch before, which this one resumes; else zero
  int ticket;
  int iterations;  // the budget
  int pause_at;    // this launch ends after so many iterations in all
  int stop_early;
  int parametric;  // the payload is θ; otherwise λ, x₀, lo and hi, each padded
  int warm;
  int length;  // numbers that are new in this request, from its start; the device keeps the others
  real tolerance;
  real floor;
} Request;
