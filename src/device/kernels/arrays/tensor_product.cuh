// product.cl on tensor cores, which need far fewer loads. Those are what bounds its speed.

constexpr int tiles = LANES / 8;
constexpr int steps = 8 / tiles;  // of four columns, whose loads are in flight together

// A warp takes a panel at a time for all the group's samples, in tiles of eight. A thread holds two
// neighbouring samples of one row of each tile. Columns past the panel's end count as zero.
FUNCTION void multiply(Team t, Panels M, int in, double factor, int base, int out) {
  const int g = THREAD % 32 / 4;
  const int k = THREAD % 4;
  double* const work = t.work - t.lane;
  for (int p = THREAD / 32; p * PANEL_HEIGHT < M.rows; p += t.workers * LANES / 32) {
    const Panel panel = TABLE(Panel, t.plan, M.panels)[p];
    const double* entries = TABLE(double, t.plan, panel.entries + k) + g;
    const double* vector = work + (in + panel.first_column + k) * LANES + g;
    double sums[tiles][2] = {};
#pragma unroll 1
    for (int column = 0; column < panel.columns; column += 4 * steps) {
      double a[steps], b[steps][tiles];
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        const int at = column + 4 * step;
        const bool inside = at + k < panel.columns;
        a[step] = inside ? entries[at * PANEL_HEIGHT] : 0;
#pragma unroll
        for (int tile = 0; tile < tiles; ++tile)
          b[step][tile] = inside ? vector[at * LANES + 8 * tile] : 0;
      }
#pragma unroll
      for (int each = 0; each < steps * tiles; ++each) {
        multiply_add_doubles(sums[each % tiles], a[each / tiles], b[each / tiles][each % tiles]);
      }
    }

    const int i = p * PANEL_HEIGHT + g;
    if (i >= M.rows) continue;
    struct alignas(16) Pair {
      double first, second;
    };
    Pair* const row = reinterpret_cast<Pair*>(work + i * LANES + 2 * k);
    Pair start[tiles] = {};
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      if (base != NO_BASE) start[tile] = row[base * LANES / 2 + 4 * tile];
    }
#pragma unroll
    for (int tile = 0; tile < tiles; ++tile) {
      row[out * LANES / 2 + 4 * tile] = {start[tile].first + factor * sums[tile][0],
                                         start[tile].second + factor * sums[tile][1]};
    }
  }
}
