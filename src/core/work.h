// The solver's memory, as tables from which its struct, its size and its layout are derived. All
// of it starts at 0.

// clang-format off
// VECTOR(type, name, length), with the lengths of a `WorkSize` s.
#define WORK_VECTORS(VECTOR, s) \
  /* The sample */ \
  VECTOR(real, q, (s).n) VECTOR(real, l, (s).m) VECTOR(real, u, (s).m) VECTOR(real, x0, (s).n) \
  VECTOR(real, Ax0, (s).m) VECTOR(real, lo, (s).m) VECTOR(real, hi, (s).m) \
  /* An earlier x0 that met its bounds */ \
  VECTOR(real, anchor_x, (s).bounds * (s).n) VECTOR(real, anchor_Ax, (s).bounds * (s).m) \
  /* The multipliers, and the rows where they are not 0 */ \
  VECTOR(real, lambda, (s).m) VECTOR(Index, support, (s).m + 1) \
  /* The answer on trial; `listed` has the rows that the check must see */ \
  VECTOR(real, x, (s).n) VECTOR(real, y, (s).m) VECTOR(real, Ax, (s).m) VECTOR(real, Px, (s).n) \
  VECTOR(real, Aty, (s).n) VECTOR(real, gradient, (s).n) VECTOR(real, basis_y, (s).basis) \
  VECTOR(Index, listed, (s).m + 1) \
  /* Scratch */ \
  VECTOR(real, z, (s).n) VECTOR(real, by_row, (s).m) VECTOR(real, by_basis, (s).basis) \
  VECTOR(Index, chosen, (s).m + 1) \
  EXACT_VECTORS(VECTOR, (s).exact * (s).n, (s).exact * (s).m, (s).slots, (s).factor) \
  DESCENT_VECTORS(VECTOR, (s).singular * (s).n, (s).singular * (s).m)

#define EXACT_VECTORS(VECTOR, n, m, slots, factor_length) \
  /* In later rounds x0 = base + step, and the step is down base_gradient */ \
  VECTOR(real, base, n) VECTOR(real, step, n) VECTOR(real, base_gradient, n) \
  VECTOR(real, terms, n) VECTOR(real, kept_x, n) VECTOR(real, kept_y, m) VECTOR(real, form_z, n) \
  VECTOR(real, form_x, n) \
  /* See active_set.h */ \
  VECTOR(real, change, m) VECTOR(real, pending, m) VECTOR(real, values, m) \
  VECTOR(real, lowest, m) VECTOR(real, highest, m) VECTOR(real, threshold, m) \
  VECTOR(Index, touched, (m) + 1) VECTOR(Index, is_touched, m) VECTOR(Index, last_seen, m) \
  /* See working_set.h */ \
  VECTOR(Index, side, m) VECTOR(Index, slot_row, slots) VECTOR(real, slot_min, slots) \
  VECTOR(real, slot_max, slots) VECTOR(real, factor, factor_length) \
  VECTOR(real, right_side, slots) VECTOR(real, column, slots) VECTOR(real, direction, slots) \
  VECTOR(real, weight, slots) VECTOR(real, slot_length2, slots) VECTOR(real, solution, slots)

// See descent.h.
#define DESCENT_VECTORS(VECTOR, n, m) \
  VECTOR(real, first_x, n) VECTOR(real, face_Ax, m) VECTOR(real, slope, n) VECTOR(real, p, n) \
  VECTOR(real, Pp, n) VECTOR(real, Ap, m) VECTOR(real, bend, n) VECTOR(real, ray, n)

// The lazy form's own data. N and M are n and m in whole packs.
#define LAZY_VECTORS(VECTOR, N, M) \
  VECTOR(real, gram_space, GRAM_SPACE(N)) VECTOR(real, both_P, 2L * (N) * (N)) \
  VECTOR(real, V, 1L * (N) * (N)) VECTOR(real, W, 1L * (N) * (N)) \
  VECTOR(real, A, 1L * (M) * (N)) VECTOR(Span, A_spans, M) VECTOR(real, G, 1L * (M) * (N)) \
  VECTOR(real, P_root, N) VECTOR(real, x_scale, N) VECTOR(real, x_unit, N) \
  VECTOR(real, scale, M) VECTOR(real, even_norm, M) VECTOR(real, length2, M) \
  VECTOR(real, inverse_length, M) VECTOR(real, kink, M) VECTOR(real, compliance, M) \
  VECTOR(Index, bounded_variable, M) VECTOR(Index, fixed_rows, (M) + 1)
#define LAZY_NUMBERS(NUMBER) \
  NUMBER(real, condition) NUMBER(real, root_condition) NUMBER(real, rho) NUMBER(Index, which_P) \
  NUMBER(Index, singular) NUMBER(Index, linear) NUMBER(Index, fixed_count)

#define WORK_NUMBERS(NUMBER) \
  /* The result. The three residuals are those of kkt.h */ \
  NUMBER(real, objective) NUMBER(real, worst_row) NUMBER(real, violation) \
  NUMBER(real, complementarity) NUMBER(real, stationarity) \
  /* In the solver's units: the range of |q_j|, and the sizes of x0 and of x's last step */ \
  NUMBER(real, least_q) NUMBER(real, q_size) NUMBER(real, x0_size) NUMBER(real, step_size) \
  NUMBER(real, stretch) NUMBER(real, noise) NUMBER(Index, status) NUMBER(Index, iterations) \
  NUMBER(Index, steps_left) NUMBER(Index, x0_is_feasible) NUMBER(Index, has_anchor) \
  NUMBER(Index, y_is_zero) NUMBER(Index, support_count) NUMBER(Index, start_is_offered) \
  NUMBER(Index, priced_count) NUMBER(Index, chosen_count) NUMBER(Index, is_refined) \
  NUMBER(Index, is_rough) NUMBER(Index, rows_are_exact) NUMBER(Index, has_passed) \
  NUMBER(Index, touched_count) NUMBER(Index, size) NUMBER(Index, removals) \
  NUMBER(Index, has_factor) NUMBER(Index, ran_out_of_slots) \
  /* See warm_start.h */ \
  NUMBER(Index, sample_number) NUMBER(Index, last_count) NUMBER(Index, upheavals) \
  NUMBER(Index, is_steady) NUMBER(Index, is_restless)
// clang-format on

typedef struct {
  int n, m, basis;
  int slots;                    // 0 without the active-set method
  long factor;                  // `factor_length` of the port
  int exact, singular, bounds;  // 1 or 0: the active-set method, the descent, stationarity_bound.h
} WorkSize;
