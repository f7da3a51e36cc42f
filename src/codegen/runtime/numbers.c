// Numbers. Nothing here calls the C library; <math.h> gives only INFINITY and NAN.

#include <float.h>
#include <math.h>
#include <stddef.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "This solver relies on NaN and infinity: compile it without -ffast-math and its parts"
#endif

typedef prefix_real real;
typedef int32_t Index;
typedef prefix_span Span;
typedef prefix_work Work;

#define GLOBAL
#define ENDLESS ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)

// A solver leaves some of the core unused.
#ifdef __GNUC__
#define CORE_FUNCTION static inline __attribute__((unused))
#else
#define CORE_FUNCTION static
#endif

CORE_FUNCTION real magnitude(real a) {
#ifdef __GNUC__
  return PREFIX_FLOAT32 ? (real)__builtin_fabsf((float)a) : (real)__builtin_fabs((double)a);
#else
  return a < 0 ? -a : a;
#endif
}

CORE_FUNCTION real smaller(real a, real b) { return a < b ? a : b; }

// NaN if either is, so that no maximum hides one.
CORE_FUNCTION real larger(real a, real b) { return a > b || a != a ? a : b; }

// Halving the exponent gives a root to 6 %, and Newton's method the rest.
CORE_FUNCTION real square_root(real a) {
  union {
    real value;
#if PREFIX_FLOAT32
    uint32_t bits;
#else
    uint64_t bits;
#endif
  } root = {a}, one = {1};
  if (!(a > 0 && a < ENDLESS)) return a;
  root.bits = root.bits / 2 + one.bits / 2;
  for (int step = PREFIX_FLOAT32; step < 4; ++step)
    root.value = (root.value + a / root.value) * (real)0.5;
  return root.value;
}

const char* prefix_status_name(prefix_status status) {
  switch (status) {
    case PREFIX_SOLVED: return "solved";
    case PREFIX_BUDGET_SPENT: return "budget_spent";
    case PREFIX_INFEASIBLE: return "infeasible";
    case PREFIX_UNBOUNDED: return "unbounded";
    default: return "invalid_input";
  }
}
