// What the methods know of a problem. With the declared equalities eliminated, x = x0 + Wz, where
// W'PW = I and x0 is the minimiser under those equalities alone. With a diagonal E and G = EAW, the
// multipliers lambda minimise the dual cost
//
//     D = |G'lambda|^2/2 + sum of max(lambda_i hi_i, lambda_i lo_i) + max(|lambda_i| - s_i,
//     0)^2/2c_i,
//
// where lo = E(l - Ax0) and hi = E(u - Ax0), and the last term is for soft rows. Then y = E lambda
// and x = x0 - R'lambda, with R = GW'. H = WW' is the inverse of P on the free directions.
//
// A diagonal D gives "the solver's units": x counts as Dx, and a gradient or a row of A over D.

typedef GLOBAL const real* In;  // vectors are padded to whole packs
typedef GLOBAL real* Out;
typedef GLOBAL const Index* Rows;

enum { LOWER, UPPER };  // triangles

// How a sample is solved. Gradient iterations go before an EXACT solve, unless it is ALONE.
enum { BY_BUDGET, EXACT, EXACT_ALONE };

// The numbers are those of the public interfaces.
enum { SOLVED, BUDGET_SPENT, INFEASIBLE, UNBOUNDED, INVALID_INPUT };

// GIVEN(type, name, length) is a pointer, or in generated code the array itself.
typedef struct {
  int n, m;
  int free;         // columns of G
  int slots;        // rows that the working set can hold
  int lacks_slots;  // more than that may be independent
  RowMatrix P, A, G;
  GIVEN(real, P_root, N);  // sqrt(|P_jj|)
  GIVEN(real, x_unit, N);
  GIVEN(real, x_scale, N);  // the diagonal of D, and before it that of its inverse
  GIVEN(real, scale, M);    // e, the diagonal of E; 0 on a fixed row, which no multiplier can move
  GIVEN(real, even_norm, M);          // |A_i| in the solver's units
  GIVEN(real, length2, M);            // |G_i|^2
  GIVEN(real, inverse_length, M);     // 1/|G_i|; 0 on a fixed row
  GIVEN(Index, bounded_variable, M);  // of a hard row with one entry; else -1
  GIVEN(Index, fixed_rows, FIXED);
  GIVEN(Index, equalities, EQUALITIES);  // those declared
  int fixed_count, equality_count;
  real P_norm;                     // the largest row sum of |P|, in the solver's units
  real condition, root_condition;  // max P_jj H_jj, and its root
  int singular;                    // W is then that of P + rho D^2, and x0 a proximal step from 0
  int linear;                      // P = 0, so rho has no unit

  // Only the cached form has these.
  RowMatrix H, R, gram;        // GG' has no rows where it does not pay
  RowMatrix At;                // A', likewise
  GIVEN(Index, basis, BASIS);  // the eliminated equalities that are independent, Bx = b
  int basis_count, equality_passes;
  RowMatrix particular;  // x0 = -Hq + particular'b
  RowMatrix prices;      // y of the basis = -prices (Px + q + A'y of the other rows)
  real x0_error;         // see stationarity_bound.h; infinite if there is no such bound
  GIVEN(real, recovery_error, BOUND);
  GIVEN(real, norm, BOUND);          // |A_i|
  int shifts;                        // the rows lie along a horizon:
  GIVEN(Index, warm_source, SHIFT);  // a step later, lambda_i is about
  GIVEN(real, warm_gain, SHIFT);     // warm_gain_i lambda[warm_source_i]

  // The settings.
  Tolerances exact;
  Index most_steps;
  int refinement_rounds, proximal_rounds;
  int warm_start, shortcut;
} Data;

// An entry a row, with s = w/e and c = W/e^2.
typedef struct {
  GIVEN(real, linear, M);      // w; infinite on a hard row
  GIVEN(real, quadratic, M);   // W
  GIVEN(real, kink, M);        // s
  GIVEN(real, compliance, M);  // 1/c
} Penalties;

// In an update, variables without curvature keep the units that set-up found for a known problem.
typedef struct {
  In root, scale;  // its P_root and x_scale; null if there is none
  In column;       // its `column_size`s
  int linear;
} KnownUnits;

#define QP (*data_of(w))
#define SOFT (*penalties_of(w))
#define INFINITE_BOUND ((real)1e20)  // a bound of this size counts as infinite
#define BY_PRECISION(float64, float32) ((real)(sizeof(real) == 8 ? (float64) : (float32)))
#define REFINEMENT_CONDITION 10000  // from which one product with H leaves x0 short of 1e-8
#define EPSILON BY_PRECISION(0x1p-52, 0x1p-23)
