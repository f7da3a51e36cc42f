// One QP of a batch, for the host and the kernel.
#ifndef DFGM_TESTS_PORTS_JOB_H
#define DFGM_TESTS_PORTS_JOB_H

typedef struct {
  double tolerance, slack, rounding;
  WorkSize size;
  int most_steps, refinement_rounds, proximal_rounds;
  int equality_count, equalities;  // and where they start in the list of all
  // Where these start in the numbers: P, A, q, l, u, w and W; x and y; the vectors of `Work`.
  int given, answer, work;
  int status;  // -1 if the update declines
} Job;

#endif
