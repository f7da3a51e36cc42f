// The plan in one buffer. The host includes this too, in arrays/layout.hpp. qp/plan.hpp explains the
// names.

enum { PANEL_HEIGHT = 8, MOST_THREADS = 256 };

// The scalars at the start of a sample's scratch, which `prepare` leaves for `verify`.
enum {
  INDEX,    // its row in the caller's arrays
  VERDICT,  // a status
  SLOT,     // its row in the arrays of the iteration; −1 if it needs none
  WARM,     // it keeps its start
  SCALARS
};

// A table starts this many blocks of PANEL_HEIGHT numbers into the buffer.
typedef int Place;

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
} VariableFacts;

// The row is zero outside these columns.
typedef struct {
  int row, first_column, last_column, chain;
} HardRow;

typedef struct {
  double P_norm, H_norm, H_diagonal;
  double infinite_bound, zero_row_tolerance, largest_floor;
  int n, m, free_count, parameters;
  int singular, shared_gain;
  int refinements, equality_passes;  // of x₀; see the core's `find_x0`
  int chains;                        // of hard rows; see bound.cl
  Place rows, variables, basis, hard_rows, chain_starts;
  Panels P, H, A, At, Rt, Gt, q_gain, l_gain, u_gain, A_basis, particular, multipliers;
} Plan;

// What a kernel counts, from zero. The groups that end show that the results are new.
typedef struct {
  int groups, slots, listed;
} Tally;
