// Both kernels answer in place: the reply is the request's `from`, and its λ.

FUNCTION GLOBAL real* lambda_of(GLOBAL Request* message) {
  return (GLOBAL real*)message + HEADER_BYTES / sizeof(real);
}

FUNCTION GLOBAL const real* x0_of(GLOBAL Request* message, int m) {
  return lambda_of(message) + padded(m);
}

FUNCTION Bounds row_of(GLOBAL Request* message, GLOBAL const real* constants, int n, int m, int i) {
  GLOBAL const real* lo = x0_of(message, m) + padded(n);
  const Bounds row = {lo[i], lo[padded(m) + i], constants[CAP_OFFSET * padded(m) + i],
                      constants[CAP_SLOPE * padded(m) + i]};
  return row;
}
