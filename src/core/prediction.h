// The inputs and outputs that a plan foresees, by running the model along it. In block b the input
// is z_b, less feedback_b (s, u) if the QP is prestabilised, which also keeps the rounding from
// growing. For one thread.
#ifndef DFGM_CORE_PREDICTION_H
#define DFGM_CORE_PREDICTION_H

// Sets the u of `ahead`, which is (s, u, v, 1), at the start of a block.
CORE_FUNCTION void plan_block(Controller t, const real* zeta, int block) {
  const int width = SHAPE.estimates + SHAPE.inputs;
  for (int j = 0; j < SHAPE.inputs; ++j) {
    const int row = block * SHAPE.inputs + j;
    OWN(seen, j) = zeta[row];
    for (int i = 0; SHAPE.is_prestabilised && i < width; ++i) {
      OWN(seen, j) -= ENTRY(real, feedback, (long)row * width + i) * OWN(ahead, i);
    }
  }
  for (int j = 0; j < SHAPE.inputs; ++j) OWN(ahead, SHAPE.estimates + j) = OWN(seen, j);
}

// Writes the inputs of steps 0..N-1 and the outputs of steps 1..N, in their own units, a step after
// another. They are NaN if z is.
CORE_FUNCTION void predict(Controller t, const real* zeta, double* inputs, double* outputs) {
  const int u = SHAPE.estimates, v = u + SHAPE.inputs;
  const real spoiled = 0 * zeta[0];  // NaN if z is, for the outputs that no move reaches
  for (int i = 0; i < u; ++i) OWN(ahead, i) = zeta[SHAPE.variables + i];
  for (int j = 0; j < SHAPE.inputs; ++j) OWN(ahead, u + j) = zeta[SHAPE.previous_at + j];
  OWN(ahead, v + SHAPE.disturbances) = 1;
  for (int k = 0, block = 0, start = 0;; ++k) {
    if (k == start && k < SHAPE.steps) {
      plan_block(t, zeta, block);
      start += (int)ENTRY(int, block_lengths, block++);
    }
    for (int i = 0; k < SHAPE.disturbance_steps && i < SHAPE.disturbances; ++i) {
      OWN(ahead, v + i) = zeta[SHAPE.disturbances_at + k * SHAPE.disturbances + i];
    }
    APPLY(output_map, PLACE(ahead), NO_BASE, PLACE(seen));
    for (int i = 0; k > 0 && i < SHAPE.outputs; ++i) {
      *outputs++ = unscaled(UNIT(OUTPUT_UNITS + i), OWN(seen, i) + spoiled);
    }
    if (k == SHAPE.steps) return;
    for (int j = 0; j < SHAPE.inputs; ++j) *inputs++ = unscaled(UNIT(j), OWN(ahead, u + j));
    APPLY(transition, PLACE(ahead), NO_BASE, PLACE(next));
    for (int i = 0; i < u; ++i) OWN(ahead, i) = OWN(next, i);
  }
}

#endif
