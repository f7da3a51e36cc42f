// The solver's memory as the checks read it (kkt.h, infeasibility.h, unboundedness.h).

// The vectors on trial. One that a check does not read may be any other.
typedef struct {
  const Work* work;
  In x, y, Ax, Px, Aty;
  Rows rows;  // to look at, which include those where y is not 0; null for all
  int count;
} Trial;
typedef const Trial* Team;

CORE_FUNCTION int variable_count(Team t) { return data_of(t->work)->n; }
CORE_FUNCTION int constraint_count(Team t) { return data_of(t->work)->m; }
CORE_FUNCTION int row_count(Team t) { return t->count; }
CORE_FUNCTION int row_number(Team t, int k) { return t->rows ? t->rows[k] : k; }

CORE_FUNCTION Variable variable_at(Team t, int j) {
  const Work* w = t->work;
  const Variable v = {t->x[j], w->q[j], t->Px[j], t->Aty[j], QP.P_root[j]};
  return v;
}

CORE_FUNCTION Constraint row_at(Team t, int i) {
  const Work* w = t->work;
  const Constraint row = {t->Ax[i], t->y[i], w->l[i], w->u[i], SOFT.linear[i], SOFT.quadratic[i]};
  return row;
}

CORE_FUNCTION Columns columns_of(Team t, int i) { return span_of(&data_of(t->work)->A, i); }
CORE_FUNCTION real coefficient(Team t, int i, int j) { return entry(&data_of(t->work)->A, i, j); }
CORE_FUNCTION real row_terms(Team t, int i) { return terms_of(&data_of(t->work)->A, i, t->x); }
CORE_FUNCTION real curvature_terms(Team t, int j) {
  return terms_of(&data_of(t->work)->P, j, t->x);
}

CORE_FUNCTION real multiplier_terms(Team t, int j) {
  real sum = 0;
  for (int k = 0; k < t->count; ++k) {
    const int i = row_number(t, k);
    sum += magnitude(coefficient(t, i, j) * t->y[i]);
  }
  return sum;
}
