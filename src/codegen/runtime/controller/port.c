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
#define APPLY(M, in, base, out) product(&M, in, 1, base, out)
