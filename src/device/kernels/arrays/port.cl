// A team's port of the core: see src/core/README.md.

#define ENDLESS ((double)INFINITY)

FUNCTION double smaller(double a, double b) { return a < b ? a : b; }

FUNCTION int variable_count(Team t) { return t.n; }
FUNCTION int constraint_count(Team t) { return t.m; }
FUNCTION int row_count(Team t) { return t.m; }
FUNCTION int row_number(Team t, int k) { return k; }

FUNCTION Variable variable_at(Team t, int j) {
  const Variable v = {AT(t.x, j), AT(t.q, j), AT(t.Px, j), AT(t.Aty, j),
                      FACTS_OF_VARIABLE(j).P_root};
  return v;
}

FUNCTION Constraint row_at(Team t, int i) {
  const Constraint row = {AT(t.Ax, i),
                          AT(t.y, i),
                          AT(t.l, i),
                          AT(t.u, i),
                          FACTS_OF_ROW(i).soft_linear,
                          FACTS_OF_ROW(i).soft_quadratic};
  return row;
}

FUNCTION double coefficient(Team t, int i, int j) {
  const Panel panel = panel_of_row(t, t.plan->A, i);
  const int is_stored = j >= panel.first_column && j < panel.first_column + panel.columns;
  return is_stored ? entry_of(t, panel, i, j) : 0;
}

FUNCTION Columns columns_of(Team t, int i) {
  const Panel panel = panel_of_row(t, t.plan->A, i);
  const Columns span = {panel.first_column, panel.first_column + panel.columns};
  return span;
}

// Σ_j |M_ij·vector_j|
SUBROUTINE double terms_of(Team t, Panels M, int i, int vector) {
  const Panel panel = panel_of_row(t, M, i);
  double sum = 0;
#pragma unroll 4
  for (int j = panel.first_column; j < panel.first_column + panel.columns; ++j) {
    sum += fabs(entry_of(t, panel, i, j) * AT(vector, j));
  }
  return sum;
}

FUNCTION double row_terms(Team t, int i) { return terms_of(t, t.plan->A, i, t.x); }
FUNCTION double curvature_terms(Team t, int j) { return terms_of(t, t.plan->P, j, t.x); }
FUNCTION double multiplier_terms(Team t, int j) { return terms_of(t, t.plan->At, j, t.y); }
