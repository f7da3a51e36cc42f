// What the core needs before its port: numbers, and a `Work` whose vectors lie in global memory.

// NVIDIA's compilers would inline the whole solver, which takes them minutes.
#ifdef __OPENCL_VERSION__
#define CORE_FUNCTION static __attribute__((noinline))
#else
#define CORE_FUNCTION static __device__ __attribute__((noinline))
#endif

#undef EPSILON  // data.h has its own
#undef NULL     // a void* would have an address space
#define NULL 0
#define ENDLESS ((real)INFINITY)
#define NOT_A_NUMBER (ENDLESS - ENDLESS)
#define WIDEST 65535
#define magnitude fabs
#define square_root sqrt
CORE_FUNCTION real smaller(real a, real b) { return a < b ? a : b; }
CORE_FUNCTION real larger(real a, real b) { return a > b || a != a ? a : b; }

typedef int Index;
typedef struct {
  Index start;
  unsigned short first, end;
} Span;

#define DECLARE_VECTOR(type, name, length) GLOBAL type* name;
#define DECLARE_NUMBER(type, name) type name;
typedef struct {
  const void *data, *penalties;
  WORK_VECTORS(DECLARE_VECTOR, none)
  LAZY_VECTORS(DECLARE_VECTOR, 0, 0)
  WORK_NUMBERS(DECLARE_NUMBER)
  LAZY_NUMBERS(DECLARE_NUMBER)
} Work;

#define data_of(w) ((const Data*)(w)->data)
#define penalties_of(w) ((const Penalties*)(w)->penalties)
