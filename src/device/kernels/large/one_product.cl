// y = Mx or M'x, for the host. The last group also writes zeros beyond the end of y.
KERNEL void one_product(int transposed, int rows, int columns, GLOBAL const real* restrict matrix,
                        GLOBAL const real* restrict x, GLOBAL real* restrict y) {
  SHARED real4 scratch[THREADS];
  const Table table = {matrix, rows, columns};
  const real entry = transposed ? multiply_transposed((LOCAL real*)scratch, table, x)
                                : multiply((LOCAL real*)scratch, table, x);
  const int count = transposed ? STRIP : ROWS;
  if (THREAD < count) y[GROUP * count + THREAD] = entry;
}
