// The KKT conditions, which alone may say "solved". Each row, and each entry of Px + q + A'y, is
// held against its own terms. So no other variable, however large, excuses it, and the units of a
// variable, a row or the cost do not matter.
//
// Own terms give no measure where they should all be 0, as in x_j >= 0 at x_j = -1e-17. An equation
// whose constant is 0 therefore gets a floor. One with any other constant gets none.

// The tolerance times residual/allowed. NaN if the allowance has overflowed.
CORE_FUNCTION real relative(real residual, real allowed, Tolerances within) {
  return (residual == 0 ? 0 : within.tolerance * (residual / allowed)) + allowed * 0;
}

// A constant this small beside the rest of its equation is a rounded 0.
CORE_FUNCTION real zero_level(Tolerances within) {
  return smaller(within.slack, 128 * within.rounding);
}

CORE_FUNCTION real gradient_size(Variable v) {
  return magnitude(v.Px) + magnitude(v.q) + magnitude(v.Aty);
}

// Also starts the objective.
CORE_FUNCTION Sizes measure_sizes(Team t, Findings* found) {
  real norms[3] = {0, 0, 0}, sums[2] = {0, 0};
  FOR_EACH(j, variable_count(t)) {
    const Variable v = variable_at(t, j);
    const real x = magnitude(v.x), size = gradient_size(v), curved = v.root * x;
    norms[0] = norms[0] > x ? norms[0] : x;
    norms[1] = norms[1] > curved ? norms[1] : curved;
    norms[2] = norms[2] > size ? norms[2] : size;
    sums[0] += x * size + curved * curved;
    sums[1] += v.x * (v.Px / 2 + v.q);
  }
  combine(t, norms, 3, 0);
  combine(t, sums, 0, 2);
  const real poison = sums[0] * 0;
  const Sizes sizes = {norms[0] + poison, norms[1], norms[2], sums[0]};
  found->objective = sums[1] + poison;
  found->x_norm = sizes.x_norm;
  return sizes;
}

// What stands in for |x_j| where that should be 0: the size at which its terms would weigh as much
// as all of the objective's, and what rounding in its own gradient moves it by. Neither may pass 1,
// so that a huge variable elsewhere excuses little here.
CORE_FUNCTION real size_of_zero(Variable v, Sizes sizes, Tolerances within) {
  if (!(sizes.x_norm > 0)) return 0;
  const real slope = gradient_size(v), steepest = slope + v.root * sizes.curved_norm;
  real size = sizes.x_norm;
  if (steepest * size > sizes.objective_terms) size = sizes.objective_terms / steepest;
  if (v.root > 0) size += within.rounding / within.slack * (slope / v.root / v.root);
  return smaller(size, 1);
}

// How far row i may lie from this bound, if its own terms allow `own`.
CORE_FUNCTION real with_row_floor(Team t, int i, real bound, real own, Sizes sizes,
                                  Tolerances within) {
  const Columns span = columns_of(t, i);
  real norm = 0, reach = 0;
  for (int j = span.first; j < span.end; ++j) norm += magnitude(coefficient(t, i, j));
  if (norm == 0) return (real)ZERO_ROW_TOLERANCE;
  if (magnitude(bound) > zero_level(within) * norm) return own;
  for (int j = span.first; j < span.end; ++j) {
    const real entry = magnitude(coefficient(t, i, j));
    if (entry > 0) reach += entry * size_of_zero(variable_at(t, j), sizes, within);
  }
  return magnitude(bound) > zero_level(within) * reach ? own : own + within.slack * reach;
}

// The larger of `worst` and the residual of a row that is `distance` out of place. |Ax| is at most
// the row's terms. They, and then the floor, are found only if the row could still be the worst and
// out of tolerance.
CORE_FUNCTION real worse_row(Team t, int i, real bound, real distance, real worst, Sizes sizes,
                             Tolerances within) {
  if (distance <= 0) return worst;
  if (distance == ENDLESS) return distance;  // a multiplier on a bound that is not there
  const real of_bound = within.tolerance * magnitude(bound);
  real allowed = of_bound + within.slack * magnitude(row_at(t, i).value);
  if (distance * within.tolerance <= worst * allowed) return worst;
  if (distance > allowed) allowed = of_bound + within.slack * row_terms(t, i);
  if (distance > allowed && distance * within.tolerance > worst * allowed)
    allowed = with_row_floor(t, i, bound, allowed, sizes, within);
  return larger(worst, relative(distance, allowed, within));
}

// How far past its bound a row belongs whose multiplier has this size: (|y| - w)/W above w, else 0.
CORE_FUNCTION real excess_at(Constraint row, real size) {
  if (size <= row.linear) return 0;
  return row.quadratic > 0 ? (size - row.linear) / row.quadratic : ENDLESS;
}

// How far a row that lies `excess` past its bound is from where its multiplier puts it. That counts
// as known to the tolerance, as it does in the gradient.
CORE_FUNCTION real misplacement(Constraint row, real excess, Tolerances within) {
  const real size = magnitude(row.y);
  return larger(excess_at(row, size * (1 - within.tolerance)) - excess,
                excess - excess_at(row, size * (1 + within.tolerance)));
}

// Violation and complementarity. Adds the soft rows' penalties to the objective.
CORE_FUNCTION void check_rows(Team t, Sizes sizes, Tolerances within, Findings* found) {
  real violation = 0, misplaced = 0, worst = 0, penalty = 0;
  FOR_EACH(k, row_count(t)) {
    const int i = row_number(t, k);
    const Constraint row = row_at(t, i);
    const real above = row.value - row.u, below = row.l - row.value;
    const real outside = larger(above, below), missed = above > 0 ? row.u : row.l;
    if (row.y == 0 && outside <= 0) continue;
    if (row.linear == ENDLESS) {
      worst = larger(worst, outside);
      violation = worse_row(t, i, missed, outside, violation, sizes, within);
      if (row.y == 0 || (row.y > 0 ? above : below) >= 0) continue;
    } else if (outside > 0) {
      penalty += outside * (row.linear + row.quadratic * outside / 2);
    }
    const real bound = row.y == 0 ? missed : row.y > 0 ? row.u : row.l;
    const real off = row.y == 0 ? outside : misplacement(row, row.y > 0 ? above : below, within);
    misplaced = worse_row(t, i, bound, off, misplaced, sizes, within);
  }
  real all[4] = {violation, misplaced, worst, penalty};
  combine(t, all, 3, 1);
  found->violation = all[0] + sizes.x_norm * 0;
  found->complementarity = all[1] + sizes.x_norm * 0;
  found->worst_row = all[2];
  found->objective += all[3];
}

// The larger finite bound of a row, or 0.
CORE_FUNCTION real extent_of(Constraint row) {
  const real l = magnitude(row.l), u = magnitude(row.u);
  return larger(l < ENDLESS ? l : 0, u < ENDLESS ? u : 0);
}

// The floor of entry j of the gradient. With curvature, it is what an x_j that passes for 0 leaves
// there. Without, the least slope may take x_j a long way. So it must be rounding beside the
// largest entry, and also beside the objective if x_j went as far as the nearest row's bounds
// suggest.
CORE_FUNCTION real gradient_floor(Team t, int j, real residual, Sizes sizes, Tolerances within) {
  const Variable v = variable_at(t, j);
  const real curved = v.root * zero_level(within) * size_of_zero(v, sizes, within) * v.root;
  real flat = within.rounding * sizes.gradient_norm;
  const real level = magnitude(v.q) <= curved ? curved : 0;
  if (residual <= level || residual > flat || magnitude(v.q) > flat) return level;

  real range = ENDLESS, worth = sizes.objective_terms;
  for (int i = 0; i < constraint_count(t); ++i) {
    const Constraint row = row_at(t, i);
    const real extent = extent_of(row) + magnitude(row.value);
    const real entry = magnitude(coefficient(t, i, j));
    worth += magnitude(row.y) * extent;
    if (entry > 0 && extent_of(row) > 0) range = smaller(range, extent / entry);
  }
  range = magnitude(v.x) + (range < ENDLESS ? range : 0);
  if (flat * range > within.rounding * worth) flat = within.rounding * worth / range;
  return v.root * range * v.root <= flat && magnitude(v.q) <= flat ? flat : level;
}

// Stationarity. The terms of Px may cancel to far below their own size, along a direction of little
// curvature, so only rounding is measured against them.
CORE_FUNCTION void check_gradient(Team t, Sizes sizes, Tolerances within, Findings* found) {
  real all[3] = {0, 0, 0};  // the residual, the objective's fall along x, and its linear terms
  FOR_EACH(j, variable_count(t)) {
    const Variable v = variable_at(t, j);
    const real sum = v.Px + v.q + v.Aty, residual = magnitude(sum);
    real allowed = within.tolerance * gradient_size(v);
    all[1] -= sum * v.x;
    all[2] += (magnitude(v.q) + magnitude(v.Aty)) * magnitude(v.x);
    if (residual * within.tolerance <= all[0] * allowed) continue;
    if (residual > allowed) {
      allowed += within.rounding * curvature_terms(t, j);
      if (residual * within.tolerance > all[0] * allowed) {
        allowed += zero_level(within) * multiplier_terms(t, j) +
                   gradient_floor(t, j, residual, sizes, within);
      }
    }
    all[0] = larger(all[0], relative(residual, allowed, within));
  }
  combine(t, all, 1, 2);
  // Far out on a ray of descent, rounding in Px would excuse the whole slope.
  const int is_on_ray = all[2] > 0 && all[1] > all[2] / 128 && all[1] < 2 * all[2] &&
                        all[2] < sizes.objective_terms * within.tolerance;
  found->stationarity = (is_on_ray ? 1 : all[0]) + sizes.x_norm * 0;
}

CORE_FUNCTION int is_optimal(Findings found, Tolerances within) {
  return found.violation <= within.tolerance && found.complementarity <= within.tolerance &&
         found.stationarity <= within.tolerance;
}

CORE_FUNCTION Findings check_kkt(Team t, Tolerances within) {
  Findings found;
  const Sizes sizes = measure_sizes(t, &found);
  check_rows(t, sizes, within, &found);
  check_gradient(t, sizes, within, &found);
  return found;
}
