// The limits in force: as the bounds l and u of the QP at theta = 0, and as the last word on a
// move. LIMIT(i) is that of row i, in its signal's own units. After the rows come the hard limits
// of step 0: of each input, and then of each rate. A thread serves an input; no two inputs share a
// row.
#ifndef DFGM_CORE_LIMITER_H
#define DFGM_CORE_LIMITER_H

#define NO_BOUND ((double)INFINITY)

CORE_FUNCTION double absolute_value(double value) { return value < 0 ? -value : value; }

CORE_FUNCTION Interval between(double low, double high) {
  const Interval interval = {low, high};
  return interval;
}

CORE_FUNCTION double clamped(double value, Interval interval) {
  return value < interval.min ? interval.min : value > interval.max ? interval.max : value;
}

CORE_FUNCTION Interval limit_at(Controller t, int row) {
  return row < 0 ? between(-NO_BOUND, NO_BOUND) : between(LIMIT(row).min, LIMIT(row).max);
}

// An optimum may park an unstable mode at the very edge of what saturated inputs can hold, and
// rounding then tips it over. So each end of a later input's limit moves in, by a part of half the
// width or, with one end only, of its distance from the operating point.
CORE_FUNCTION Interval with_reserve(Controller t, int row, Interval limit) {
  const double radius = (limit.max - limit.min) / 2,
               origin = ENTRY(LimitRow, limit_rows, row).offset;
  (void)t;
  if (SHAPE.reserve == 0 || !ENTRY(LimitRow, limit_rows, row).has_reserve) return limit;
  if (limit.min > -NO_BOUND) {
    limit.min += SHAPE.reserve * (radius < NO_BOUND ? radius : absolute_value(limit.min - origin));
  }
  if (limit.max < NO_BOUND) {
    limit.max -= SHAPE.reserve * (radius < NO_BOUND ? radius : absolute_value(limit.max - origin));
  }
  return limit;
}

// A hard row that no move can change gets a margin: the last sample met it only to the tolerance.
CORE_FUNCTION real scaled_bound(Controller t, int i, double value, double outward) {
  const LimitRow row = ENTRY(LimitRow, limit_rows, i);
  const double bound = (value - row.offset) / row.scale, size = absolute_value(bound);
  (void)t;
  if (row.fixed_size == 0) return (real)bound;
  return (real)(bound + outward * SHAPE.margin * (size > row.fixed_size ? size : row.fixed_size));
}

CORE_FUNCTION void bound_row(Controller t, int row, Interval interval) {
  if (row < 0) return;
  OWN(l, row) = scaled_bound(t, row, interval.min, -1);
  OWN(u, row) = scaled_bound(t, row, interval.max, 1);
}

CORE_FUNCTION Interval bounds_of_row(Controller t, int i) {
  if (i < 0) return limit_at(t, i);
  const LimitRow row = ENTRY(LimitRow, limit_rows, i);
  return between(row.offset + row.scale * (double)OWN(l, i),
                 row.offset + row.scale * (double)OWN(u, i));
}

// The values that input j can have in a block form an interval, which the rate limits widen and the
// amplitude limits cut. Where nothing is left, the rate limit gives way by just enough. True if one
// did. With `stores_all`, the other rate rows get their own limits back.
CORE_FUNCTION int widen_rates(Controller t, int j, int stores_all) {
  Interval reach = between(OWN(previous, j), OWN(previous, j));
  int widened = 0;
  for (int k = ENTRY(int, chain_starts, j); k < ENTRY(int, chain_starts, j + 1); ++k) {
    const Link link = ENTRY(Link, links, k);
    const Interval amplitude = limit_at(t, link.amplitude);
    const double down = amplitude.max - reach.min, up = amplitude.min - reach.max;
    Interval rate = limit_at(t, link.rate);
    const int gives_way = down < rate.min || up > rate.max;
    if (gives_way) rate = between(down < rate.min ? down : rate.min, up > rate.max ? up : rate.max);
    if (gives_way || stores_all) bound_row(t, link.rate, rate);
    widened |= gives_way;
    reach =
        between(clamped(reach.min + rate.min, amplitude), clamped(reach.max + rate.max, amplitude));
  }
  return widened;
}

// Narrows each block's amplitude row to the values from which the later limits can still be met.
// That rules out no plan, and lets the error bound reach a feasible one by clamping block by block.
CORE_FUNCTION void look_ahead(Controller t, int j) {
  Interval viable = limit_at(t, -1);
  for (int k = ENTRY(int, chain_starts, j + 1) - 1; k >= ENTRY(int, chain_starts, j); --k) {
    const Link link = ENTRY(Link, links, k);
    const Interval amplitude = limit_at(t, link.amplitude);
    viable = between(clamped(viable.min, amplitude), clamped(viable.max, amplitude));
    bound_row(t, link.amplitude, viable);
    const Interval rate = bounds_of_row(t, link.rate);
    viable = between(viable.min - rate.max, viable.max - rate.min);
  }
}

// Sets l and u from new limits. For one thread.
CORE_FUNCTION void bound_all_rows(Controller t) {
  for (int i = 0; i < SHAPE.rows; ++i) bound_row(t, i, limit_at(t, i));
  for (int j = 0; j < SHAPE.inputs; ++j) {
    look_ahead(t, j);
    OWN(widened, j) = 0;
  }
}

// Brings l and u up to date for the previous input. True if a rate limit gave way.
CORE_FUNCTION int reconcile(Controller t) {
  int relaxed = 0;
  FOR_EACH(j, SHAPE.inputs) {
    const int was_widened = OWN(widened, j) != 0, is_widened = widen_rates(t, j, was_widened);
    if (was_widened || is_widened) look_ahead(t, j);
    OWN(widened, j) = is_widened;
    relaxed |= is_widened;
  }
  return relaxed;
}

// previous + change, rounded so that the difference from `previous` does not pass `change`.
CORE_FUNCTION double farthest(double previous, double change) {
  const double sum = previous + change;
  if (!(absolute_value(sum - previous) > absolute_value(change))) return sum;
  const double nudge = absolute_value(sum) * 0x1.0000000000001p-53;  // to the next number
  return change > 0 ? sum - nudge : sum + nudge;
}

// Amplitude outranks rate.
CORE_FUNCTION double limited_move(Controller t, int j, double move) {
  const Interval rate = limit_at(t, SHAPE.rows + SHAPE.inputs + j);
  const Interval reach =
      between(farthest(OWN(previous, j), rate.min), farthest(OWN(previous, j), rate.max));
  return clamped(clamped(move, reach), limit_at(t, SHAPE.rows + j));
}

#endif
