// The core above a form, within the namespace of that form and of a target of Highway.
#include "core/methods.h"

inline void solve(Work* w, In q, In l, In u) {
  if (begin_solve(w, q, l, u, EXACT_ALONE) != 0) return;
  choose_start(w, 1);
  solve_exactly(w);
}

inline void load_sample(Work* w, In q, In l, In u) {
  take_sample(w, q, l, u);
  restore_x0(w);
}

inline void improve(Work* w) {
  w->is_refined = 0;
  start_active_set(w);
  run_active_set(w);
}

inline void verify_iterate(Work* w, In other_x, Tolerances within) {
  if (other_x == nullptr) {
    recover_x(w, 0);
  } else {
    FOR_PACKS(j, PADDED(QP.n))
    store(w->x + j, j < QP.n ? load_or(other_x + j, QP.n - j, 0) : spread(0));
    product(&QP.A, w->x, 1, nullptr, w->Ax);
  }
  within.slack == QP.exact.slack ? verify_exactly(w) : verify(w, within);
}

inline void any_product(const RowMatrix* M, In x, real scale, In base, Out out) {
  product(M, x, scale, base, out);
}

inline constexpr Methods methods{
    begin_solve,   solve,          load_sample,     restore_x0,        offer_start,
    choose_start,  keep_if_useful, guess_if_better, forget_samples,    take_iterate,
    solve_exactly, improve,        verify_iterate,  gradient_rounding, fail,
    newton_step,   any_product};

#undef HAS_ELIMINATED_EQUALITIES
#undef factor_chosen_rows
