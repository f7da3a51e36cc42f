// What mpc::Limiter does on the host, in scaled deviations. One thread serves an input, and no two
// inputs share a row.

FUNCTION double within(double value, Interval interval) {
  return value < interval.min ? interval.min : interval.max < value ? interval.max : value;
}

FUNCTION Interval interval_of(double low, double high) {
  const Interval interval = {low, high};
  return interval;
}

FUNCTION void bound_row(Team t, GLOBAL const Loop* loop, int row, Interval interval) {
  if (row < 0) return;
  OWN(lower, row) = interval.min;
  OWN(upper, row) = interval.max;
}

// Narrows each block's amplitude row to the values from which the later limits can still be met.
FUNCTION void look_ahead(Team t, GLOBAL const Loop* loop, InputFacts input) {
  Interval viable = {-INFINITY, INFINITY};
  for (int b = input.blocks - 1; b >= 0; --b) {
    const Block block = ENTRY(Block, blocks, input.first_block + b);
    viable = interval_of(within(viable.min, block.amplitude), within(viable.max, block.amplitude));
    bound_row(t, loop, block.amplitude_row, viable);
    const int row = block.rate_row;
    const Interval rate = row < 0 ? block.rate : interval_of(OWN(lower, row), OWN(upper, row));
    viable = interval_of(viable.min - rate.max, viable.max - rate.min);
  }
}

// Widens each rate row that keeps input j from its amplitude limits. 1 if there was one.
SUBROUTINE double reconcile(Team t, GLOBAL const Loop* loop, int j) {
  const InputFacts input = ENTRY(InputFacts, input_facts, j);
  Interval reach = {OWN(previous, j), OWN(previous, j)};
  double widened = 0;
  for (int b = 0; b < input.blocks; ++b) {
    const Block block = ENTRY(Block, blocks, input.first_block + b);
    const Interval needed = {fmin(block.rate.min, block.amplitude.max - reach.min),
                             fmax(block.rate.max, block.amplitude.min - reach.max)};
    if (needed.min != block.rate.min || needed.max != block.rate.max) {
      bound_row(t, loop, block.rate_row, needed);
      widened = 1;
    }
    reach = interval_of(within(reach.min + needed.min, block.amplitude),
                        within(reach.max + needed.max, block.amplitude));
  }
  if (widened != 0) look_ahead(t, loop, input);
  return widened;
}

// Amplitude wins over rate.
FUNCTION double limited(InputFacts input, double move, double previous) {
  const Interval reach = {previous + input.rate.min, previous + input.rate.max};
  return within(within(move, reach), input.amplitude);
}
