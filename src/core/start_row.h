// What one row has to say about a start. warm_start.h and the kernels add these up.

// A multiplier never passes the `limit` of a linear weight, and one that float32 left next to it
// lies on it.
CORE_FUNCTION real clip_to_weight(real lambda, real limit) {
  const real edge = limit * (real)(1 - 0x1p-23);
  return lambda > edge ? limit : lambda < -edge ? -limit : lambda;
}

// The row's term of the dual cost, for y = scale lambda and the weights w and W. `bound` is the one
// on lambda's side, and the term is infinite if that is.
CORE_FUNCTION real dual_term(real lambda, real bound, real scale, real w, real W) {
  if (lambda == 0) return 0;
  const real excess = (lambda < 0 ? -lambda : lambda) * scale - w;
  return lambda * bound + (excess > 0 && W > 0 ? excess * excess / (2 * W) : 0);
}
