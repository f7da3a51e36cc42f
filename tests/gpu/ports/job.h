// One QP of a batch, for the host and the kernel.
#ifndef DFGM_TESTS_PORTS_JOB_H
#define DFGM_TESTS_PORTS_JOB_H

typedef struct {
  double tolerance, slack, rounding;
  WorkSize size;
  int most_steps, refinement_rounds, proximal_rounds;
  int equality_count, equalities;  // and where they start in the list of all
  int linear;                      // P = 0
  // Where these start in the numbers: P, A, q, l, u, w and W; the vectors of `KnownUnits`; x and y;
  // and the vectors of `Work`.
  int given, units, answer, work;
  int status;  // -1 if the update declines
} Job;

#endif
