// Where the controller's step finds its tables and its memory.

#if DBL_MANT_DIG < 53
#error "This controller needs a double of 64 bits, to take off operating points"
#endif

typedef prefix_controller* Controller;
typedef const double* Values;

#define BARRIER()
#define MAY_BE(condition) (condition)
#define SHAPE controller_shape
#define ENTRY(Type, table, i) table[i]
#define LIMIT(row) t->limits[row]
#define OWN(vector, i) t->vector[i]
#define VALUE(values, i) (values)[i]
#define PLACE(vector) t->vector
#define NO_BASE 0
#define APPLY(M, in, base, out) apply(M, (int)(sizeof M / sizeof M[0]), in, base, out)

// out = base + M in
static void apply(const Span* M, int count, const real* in, const real* base, real* out) {
  multiply(M, count, in, out);
  for (int i = 0; base && i < count; ++i) out[i] += base[i];
}
