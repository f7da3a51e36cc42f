// A generated solver with the prefix `it`, under names and types that the driver can look up.
#include "it.h"

static it_solver solver;

__attribute__((visibility("default"))) void generated_init(void) { it_init(&solver); }

__attribute__((visibility("default"))) int generated_solve(const double* q, const double* l,
                                                           const double* u, double* x, double* y) {
  return it_solve(&solver, q, l, u, x, y) == IT_SOLVED;
}
