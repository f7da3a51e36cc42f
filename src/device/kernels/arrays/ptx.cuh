// The hardware's own operations, from compute capability 8.0.

// C += AB on a tensor core, in float64, for A of 8 × 4 and B of 4 × 8. With g = lane/4 and
// k = lane mod 4, a thread holds A(g, k), B(k, g), and C(g, 2k) and C(g, 2k + 1).
FUNCTION void multiply_add_doubles(double (&c)[2], double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a), "d"(b));
}
