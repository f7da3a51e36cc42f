// What the host and both kernels share. large/driver.hpp is the host's side of this file.

typedef struct {
  int ticket;   // of the run that wrote this
  int done;     // iterations
  int k;        // steps since the last restart
  int stopped;  // the stopping test has passed
  int lost;     // a wait timed out
} Report;

// A message is a report, then λ, lo, hi and x₀, each padded. The first two go back to the host.
enum { LAMBDA, LO, HI, X0 };

FUNCTION GLOBAL real* part_of(GLOBAL Report* message, int m, int part) {
  return (GLOBAL real*)message + HEADER_BYTES / sizeof(real) + part * padded(m);
}

FUNCTION Bounds row_of(GLOBAL Report* message, GLOBAL const real* constants, int m, int i) {
  const Bounds row = {part_of(message, m, LO)[i], part_of(message, m, HI)[i],
                   constants[CAP_OFFSET * padded(m) + i], constants[CAP_SLOPE * padded(m) + i]};
  return row;
}
