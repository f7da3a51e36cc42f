// What a port gives to the checks, and what they give back. The problem is
//
//     minimise  x'Px/2 + q'x + sum of (w d + W d^2/2),  d = the distance of (Ax)_i from [l_i, u_i].
#ifndef DFGM_CORE_TYPES_H
#define DFGM_CORE_TYPES_H

#define ZERO_ROW_TOLERANCE 1e-12  // by which the bounds of a row of zeros may miss 0

typedef struct {
  real x, q, Px, Aty;  // entries j of x, q, Px and A'y
  real root;           // sqrt(|P_jj|)
} Variable;

typedef struct {
  real value, y, l, u;  // entries i of Ax, y, l and u
  real linear;          // w; infinite on a hard row
  real quadratic;       // W
} Constraint;

// A row of A is 0 outside these columns.
typedef struct {
  int first, end;
} Columns;

// Each is relative to something of the same unit.
typedef struct {
  real tolerance;  // to a row's bound, and to the sizes of Px, q and A'y
  real slack;      // to the terms of a row, however they cancel; no more than the tolerance
  real rounding;   // to the terms of Px and A'y: what the arithmetic leaves of a sum
} Tolerances;

typedef struct {
  real x_norm;           // NaN unless x and the gradient are finite
  real curved_norm;      // the largest sqrt(P_jj) |x_j|
  real gradient_norm;    // the largest |Px| + |q| + |A'y|
  real objective_terms;  // sum of |x_j| (|Px| + |q| + |A'y| + P_jj |x_j|)_j
} Sizes;

// The three residuals are at most the tolerance exactly when their conditions hold.
typedef struct {
  real violation, complementarity, stationarity;
  real objective, x_norm;
  real worst_row;  // the largest distance of a hard row from its bounds
} Findings;

#endif
