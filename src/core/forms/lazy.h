// The lazy form, for matrices that change: an update prepares nothing that the solve may not need.
// It finds V = L^-1 and W = V' for P = LL', and a row of G = EAW is formed when it is first used.
// Declared equalities are not eliminated. They enter the working set first, and never leave.

#define HAS_ELIMINATED_EQUALITIES 0

// The working set's factor for these rows, with the compliances in `right_side`.
#define factor_chosen_rows(w, count)                                                              \
  factor_gram(&QP.G, (w)->chosen, count, (w)->right_side, (w)->gram_space, (w)->factor, QP.slots, \
              (w)->weight)

CORE_FUNCTION void newton_step(Work* w, In gradient, real weight, In base, Out out) {
  triangular_sum(w->W, QP.n, UPPER, 0, QP.n, gradient, 1, NULL, w->form_z);
  triangular_sum(w->V, QP.n, LOWER, 0, QP.n, w->form_z, weight, base, out);
}

CORE_FUNCTION void response(Work* w, Rows rows, int count, In lambda, real weight, In base,
                            Out out) {
  sum_of_rows(&QP.G, rows, count, lambda, 1, NULL, w->form_z);
  triangular_sum(w->V, QP.n, LOWER, 0, QP.n, w->form_z, weight, base, out);
}

CORE_FUNCTION void project_gradient(Work* w, In gradient) {
  triangular_sum(w->W, QP.n, UPPER, 0, QP.n, gradient, 1, NULL, w->form_z);
  row_products(&QP.G, w->slot_row, w->size, w->form_z, w->right_side);
}

// Until then, a row's length is a guess: that which it had with the matrices before.
CORE_FUNCTION int form_row(Work* w, int row) {
  if (w->length2[row] > 0) return 0;
  In a = row_of(&QP.A, row);
  Out g = w->G + (long)row * PADDED(QP.n);
  const Columns span = span_of(&QP.A, row);
  triangular_sum(w->W, QP.n, UPPER, span.first, span.end, a, QP.scale[row], NULL, g);
  const real length2 = larger(EPSILON * EPSILON, inner_product(g, g, QP.n));
  ONCE {
    w->length2[row] = length2;
    w->inverse_length[row] = square_root(length2) * (1 / length2);
    w->bounded_variable[row] =
        span.end - span.first == 1 && SOFT.linear[row] == ENDLESS ? span.first : -1;
  }
  return 1;
}
