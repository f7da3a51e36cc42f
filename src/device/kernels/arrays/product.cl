// The product of a matrix of the plan with a vector of each sample.

// out = base + factor·M·in. A worker takes a panel at a time and keeps its eight sums in registers.
// `out` may be `base`, but not `in`.
SUBROUTINE void multiply(Team t, Panels M, int in, double factor, int base, int out) {
  for (int p = t.worker; p * PANEL_HEIGHT < M.rows; p += t.workers) {
    const Panel panel = TABLE(Panel, t.plan, M.panels)[p];
    GLOBAL const real4* column = TABLE(real4, t.plan, panel.entries);
    GLOBAL const double* entry = &AT(in, panel.first_column);
    real4 upper = ZERO;
    real4 lower = ZERO;
#pragma unroll 4
    for (int k = 0; k < panel.columns; ++k, column += 2, entry += t.lanes) {
      upper += column[0] * *entry;
      lower += column[1] * *entry;
    }
    double sums[PANEL_HEIGHT] = {upper.x, upper.y, upper.z, upper.w,
                                 lower.x, lower.y, lower.z, lower.w};
    const int top = p * PANEL_HEIGHT;
#pragma unroll
    for (int r = 0; r < PANEL_HEIGHT; ++r) {
      sums[r] = (base != NO_BASE && top + r < M.rows ? AT(base, top + r) : 0) + factor * sums[r];
    }
#pragma unroll
    for (int r = 0; r < PANEL_HEIGHT; ++r) {
      if (top + r < M.rows) AT(out, top + r) = sums[r];
    }
  }
}
