// A solver: all its memory. Solvers share nothing, and may be copied.
typedef struct {
  // Of the last solve.
  prefix_real objective;  // with the soft penalties
  prefix_real residual;   // the largest of the check, which passes up to the tolerance
  int32_t iterations;     // gradient iterations, or active-set steps

  prefix_work work;  // private
} prefix_solver;

// Call this first, and again to start afresh: with no warm start, and with the P and A that the
// code was generated with.
void prefix_init(prefix_solver* solver);

// q and x have PREFIX_VARIABLES entries; l, u and y have PREFIX_ROWS. A bound of size 1e20 or more
// is infinite. x and y may be null, and are NaN unless the status is solved or budget_spent.
// Px + q + A'y = 0.
prefix_status prefix_solve(prefix_solver* solver, const prefix_real* q, const prefix_real* l,
                           const prefix_real* u, prefix_real* x, prefix_real* y);

#if PREFIX_UPDATES
// New P (PREFIX_VARIABLES squared; symmetric, or one triangle) and A (PREFIX_ROWS rows), each row
// by row. Null keeps the present one, and the warm start stays. Returns 0, or else 1 and changes
// nothing: for an entry that is not finite, a P that is not symmetric or not convex, or variables
// without curvature whose units are far from those that the code was generated with.
int prefix_update(prefix_solver* solver, const prefix_real* P, const prefix_real* A);
#endif
