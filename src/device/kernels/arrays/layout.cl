// The plan, as arrays/layout.hpp lays it out in one buffer. qp/plan.hpp explains the names. These
// kernels always compute in float64.

#define CORE_FUNCTION FUNCTION
#define NOT_A_NUMBER ((double)INFINITY * 0)

// A function with no barrier. Inlined, these take PoCL far longer to build, and one came out wrong.
#ifdef LANES  // only a GPU's build defines it
#define SUBROUTINE FUNCTION
#else
#define SUBROUTINE static __attribute__((noinline))
#endif

// dfgm::Status, and a sample that has none yet.
enum { OPEN = -1, SOLVED, BUDGET_SPENT, INFEASIBLE, UNBOUNDED, INVALID_INPUT, DEVICE_ERROR };

// A table starts this many blocks of PANEL_HEIGHT numbers into the buffer.
typedef int Place;
#define PANEL_HEIGHT 8
#define TABLE(Type, plan, place) \
  ((GLOBAL const Type*)((GLOBAL const double*)(plan) + (size_t)(place)*PANEL_HEIGHT))

// PANEL_HEIGHT rows of a matrix, column by column, without leading and trailing zero columns.
typedef struct {
  int first_column, columns;
  Place entries;
} Panel;

typedef struct {
  int rows;
  Place panels;
} Panels;

typedef struct {
  double norm, even_norm, scale, soft_linear, soft_quadratic;
  double limit;  // of |λ| on a row with only a linear weight; else ∞
  double l, u;   // at θ = 0
  int declared;  // as an equality
} RowFacts;

typedef struct {
  double q;  // at θ = 0
  double x_scale, P_root;
  int first_hard_row, hard_rows;  // that it meets alone; see bound.cl
} VariableFacts;

// The row is zero outside these columns.
typedef struct {
  double last_entry;
  int row, first_column, last_column, unused;
} HardRow;

typedef struct {
  double P_norm, H_norm, H_diagonal;
  double infinite_bound, zero_row_tolerance, largest_floor;
  int n, m, free_count, parameters;
  int scratch;  // numbers a sample
  int singular, shared_gain;
  int refinements, equality_passes;  // of x₀; see the core's `find_x0`
  int runs;                          // of hard rows; see bound.cl
  Place rows, variables, basis, hard_rows, run_starts;
  Panels P, H, A, At, Rt, Gt, q_gain, l_gain, u_gain, A_basis, particular, multipliers;
} Plan;

// What a round's kernels count, from zero. The groups that end show that the results are new.
typedef struct {
  int groups_prepared, slots, groups_verified, listed;
} Tally;
