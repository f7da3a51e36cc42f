// The cached form, for matrices that stay: set-up has stored H, G, R and, where it pays, GG'.

#define HAS_ELIMINATED_EQUALITIES 1
#define factor_chosen_rows(w, count) 0  // the factor mostly carries over

// out = base + weight * H gradient. A null base is 0.
CORE_FUNCTION void newton_step(Work* w, In gradient, real weight, In base, Out out) {
  product(&QP.H, gradient, weight, base, out);
}

// out = base + weight * R'lambda, over these rows.
CORE_FUNCTION void response(Work* w, Rows rows, int count, In lambda, real weight, In base,
                            Out out) {
  sum_of_rows(&QP.R, rows, count, lambda, weight, base, out);
}

// right_side = R_W gradient
CORE_FUNCTION void project_gradient(Work* w, In gradient) {
  row_products(&QP.R, w->slot_row, w->size, gradient, w->right_side);
}

// Makes a row of G ready for use. True if that has changed its length.
CORE_FUNCTION int form_row(Work* w, int row) {
  (void)w, (void)row;
  return 0;
}
