// For a singular P, whose proximal steps crawl where the cost is flat: conjugate gradients on the
// face that the working set spans, with the proximal problem as the preconditioner. They end at the
// face's minimum or at the first bound in their way, and if nothing ever stops them, they give a
// ray for unboundedness.h.
//
// The point is `base`, with Px + q + A'y in `base_gradient`. `slope` is that gradient with the
// multipliers of violated soft rows following x. p is the direction, and `bend` what it adds there.

// Below this, relative to |A_i| max |p_j| in the solver's units, a row's change along p is
// rounding.
#define STILL BY_PRECISION(1e-12, 1e-5)

CORE_FUNCTION void start_descent(Work* w) {
  copy_all(w->x, QP.n, w->base);
  copy_all(w->gradient, QP.n, w->base_gradient);
  copy_all(w->gradient, QP.n, w->slope);
  copy_all(w->Ax, QP.m, w->face_Ax);
}

// p -= H gradient, and back onto the face, where violated soft rows yield by their compliance. The
// second pass takes out the rounding errors of the first. False if nothing else is left.
CORE_FUNCTION int step_on_face(Work* w, In gradient, Out p) {
  newton_step(w, gradient, -1, p, p);
  const real free_size = size_of_x(w, p);
  FOR_EACH(k, w->size) w->by_row[w->slot_row[k]] = 0;
  for (int pass = 0; pass < 2; ++pass) {
    meet_equalities(w, NULL, p, 1);
    row_products(&QP.A, w->slot_row, w->size, p, w->right_side);
    FOR_EACH(k, w->size) {
      const int i = w->slot_row[k];
      w->right_side[k] = QP.scale[i] * w->right_side[k] - slot_compliance(w, k) * w->by_row[i];
    }
    solve_working_set(w, w->solution);
    FOR_EACH(k, w->size) w->by_row[w->slot_row[k]] = w->solution[k];
    response(w, w->slot_row, w->size, w->by_row, -1, p, p);
  }
  return size_of_x(w, p) > STILL * free_size;
}

// p'(P + sum of W_i A_i'A_i)p over the violated soft rows.
CORE_FUNCTION real curvature_along_p(Work* w) {
  product(&QP.P, w->p, 1, NULL, w->Pp);
  product(&QP.A, w->p, 1, NULL, w->Ap);
  FOR_EACH(k, w->size) {
    const int i = w->slot_row[k];
    w->by_row[i] = is_beyond(w->side[i]) ? SOFT.quadratic[i] * w->Ap[i] : 0;
  }
  sum_of_rows(&QP.A, w->slot_row, w->size, w->by_row, 1, w->Pp, w->bend);
  return inner_product(w->bend, w->p, QP.n);
}

// Then p is only what rounding left of a gradient that the working set's rows take up.
CORE_FUNCTION int leaves_face(const Work* w, real size) {
  for (int k = 0; k < w->size; ++k) {
    const int i = w->slot_row[k];
    if (!is_beyond(w->side[i]) &&
        magnitude(w->Ap[i]) > BY_PRECISION(1e-9, 1e-3) * QP.even_norm[i] * size)
      return 1;
  }
  return 0;
}

// Violated soft rows yield to p, and then it is only near a ray.
CORE_FUNCTION int face_yields(const Work* w) {
  int yields = 0;
  for (int k = 0; k < w->size; ++k) yields |= is_beyond(w->side[w->slot_row[k]]);
  return yields;
}

// Some row truly moves towards a bound that no ray passes.
CORE_FUNCTION int is_stopped(const Work* w, real size) {
  const real least_speed = (face_yields(w) ? (real)0.03 : (real)1e-4) * size;
  for (int i = 0; i < QP.m; ++i) {
    if (magnitude(w->Ap[i]) > least_speed * QP.even_norm[i] &&
        is_finite(w->Ap[i] > 0 ? w->u[i] : w->l[i]) &&
        (SOFT.linear[i] == ENDLESS || SOFT.quadratic[i] > 0))
      return 1;
  }
  return 0;
}

// Along sign * p, to the first row that reaches a bound from inside, or a violated one from
// outside.
CORE_FUNCTION real distance_to_bound(const Work* w, real sign, real size) {
  real nearest = ENDLESS;
  for (int i = 0; i < QP.m; ++i) {
    const real speed = sign * w->Ap[i], y = w->y[i];
    if (QP.scale[i] == 0 || magnitude(speed) <= STILL * size * QP.even_norm[i]) continue;
    const int beyond = y != 0 && magnitude(y) >= SOFT.linear[i] * (1 - 4 * EPSILON);
    if (beyond ? y * speed > 0 : w->side[i] != 0) continue;
    const real bound = (speed > 0) != beyond ? w->u[i] : w->l[i];
    nearest = smaller(larger((bound - w->face_Ax[i]) / speed, 0), nearest);
  }
  return nearest;
}

CORE_FUNCTION void move_along_p(Work* w, real length) {
  add_all(w->p, QP.n, length, w->base);
  add_all(w->Pp, QP.n, length, w->base_gradient);
  add_all(w->bend, QP.n, length, w->slope);
  add_all(w->Ap, QP.m, length, w->face_Ax);
}

// Each proximal step on the cost d'Pd/2 takes most of what curvature is left out of d. The check
// needs exact zeros, so ever larger entries are dropped until it holds.
CORE_FUNCTION int p_is_ray(Work* w) {
  const real shares[3] = {4 * EPSILON, STILL, BY_PRECISION(1e-8, 1e-3)};
  const Trial trial = {w, w->ray, w->Ap, w->Ap, w->Pp, w->Pp, NULL, QP.m};
  copy_all(w->p, QP.n, w->ray);
  for (int pass = face_yields(w) ? 20 : 8; pass > 0; --pass) {
    product(&QP.P, w->ray, 1, NULL, w->Pp);
    step_on_face(w, w->Pp, w->ray);
  }
  const real size = size_of_x(w, w->ray);
  for (int pass = 0; pass < 3; ++pass) {  // NOLINT(modernize-loop-convert)
    FOR_EACH(j, QP.n) {
      if (QP.x_scale[j] * magnitude(w->ray[j]) <= shares[pass] * size) w->ray[j] = 0;
    }
    product(&QP.P, w->ray, 1, NULL, w->Pp);
    product(&QP.A, w->ray, 1, NULL, w->Ap);
    if (proves_unboundedness(&trial, QP.exact)) return 1;
  }
  return 0;
}

// From the answer on trial, with its gradient denoised. True if it has found a ray.
CORE_FUNCTION int descend(Work* w) {
  const real start_size = largest_entry(w->x, QP.P_root, QP.n);
  real last_fall = ENDLESS, least_fall = 0;  // below that, the next round does better
  int is_too_far = 0;
  start_descent(w);
  set_all(w->p, QP.n, 0);
  for (int k = 0; k < QP.n + 2 && w->steps_left > 0; ++k) {
    set_all(w->ray, QP.n, 0);
    if (!step_on_face(w, w->slope, w->ray)) break;
    const real fall = -inner_product(w->slope, w->ray, QP.n);
    Pack terms = spread(0);
    FOR_PACKS(j, QP.n) {
      const Pack p = load(w->ray + j) + spread(fall / last_fall) * load(w->p + j);
      store(w->p + j, p);
      terms = terms + load(w->terms + j) * absolute(p);
    }
    last_fall = fall;
    least_fall = larger(least_fall, EPSILON / 2 * fall);
    const real slope = inner_product(w->slope, w->p, QP.n), size = size_of_x(w, w->p);
    if (!(-slope > 8 * EPSILON * sum_of_lanes(terms) && fall > least_fall)) break;

    --w->steps_left;
    real bend = curvature_along_p(w);
    if (leaves_face(w, size)) break;
    if (bend <= BY_PRECISION(1e-9, 1e-5) * size * size && !is_stopped(w, size)) {
      if (p_is_ray(w)) return 1;
      bend = curvature_along_p(w);
    }
    const real to_bound = distance_to_bound(w, 1, size), back = slope / bend;
    const int has_minimum = bend > BY_PRECISION(1e-14, 1e-6) * size * size && -back < to_bound;
    if (has_minimum || to_bound < ENDLESS) {
      move_along_p(w, has_minimum ? -back : to_bound);
    } else if (back > 0 && back < distance_to_bound(w, -1, size) &&
               back * size < 1000 * start_size) {
      move_along_p(w, -back);  // rounding in P has bent a flat direction down
    }
    // So far out, rounding in Px would hide the slope. The search goes on only for a ray.
    is_too_far |= largest_entry(w->base, QP.P_root, QP.n) >
                  larger(100 * start_size, -BY_PRECISION(1e11, 1e4) * slope / size);
    if (!has_minimum) break;
  }
  if (is_too_far) start_descent(w);
  return 0;
}
