// The hardware's operations that the kernels for tensor cores need, from compute capability 8.0.
//
// A word is two float16, the first in its low bits. Lane 4g + t of a warp holds
//   of A  a word of columns 2t and 2t + 1 in row g, then in row g + 8; then the same 8 columns on
//   of B  a word of rows 2t and 2t + 1 in column g; then the same 8 rows further down
//   of C  columns 2t and 2t + 1 of row g, then of row g + 8.

// Rounds each to the nearest float16.
FUNCTION unsigned pack_halves(float first, float second) {
  unsigned word;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
}

FUNCTION void unpack_halves(unsigned word, float& first, float& second) {
  asm("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
      : "=f"(first), "=f"(second)
      : "r"(word));
}

// C += AB over a whole warp, with A 16 × 16 and B 16 × 8. Products are exact; the sum is truncated.
FUNCTION void multiply_add_16(float (&c)[2][2], unsigned a0, unsigned a1, unsigned a2, unsigned a3,
                              unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
}

// Likewise, with A 16 × 8 and B 8 × 8.
FUNCTION void multiply_add_8(float (&c)[2][2], unsigned a0, unsigned a1, unsigned b0) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
      : "r"(a0), "r"(a1), "r"(b0));
}

// Likewise with a number for each word: A has columns t and t + 4, and B rows t and t + 4. Of a
// float32 only the first 11 bits count. float64 needs compute capability 9.0, and is rounded.
#if FLOAT64
#define REALS "f64.f64.f64.f64"
#define SUM(x) "+d"(x)
#define TERM(x) "d"(x)
#else
#define REALS "f32.tf32.tf32.f32"
#define SUM(x) "+f"(x)
#define TERM(x) "r"(__float_as_uint(x))
#endif
FUNCTION void multiply_add_reals(real (&c)[2][2], real a0, real a1, real a2, real a3, real b0,
                                 real b1) {
  asm("mma.sync.aligned.m16n8k8.row.col." REALS
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : SUM(c[0][0]), SUM(c[0][1]), SUM(c[1][0]), SUM(c[1][1])
      : TERM(a0), TERM(a1), TERM(a2), TERM(a3), TERM(b0), TERM(b1));
}

// The same address, but the compiler may not move reads through it to before this call.
template <class T>
FUNCTION T* from_here_on(T* address) {
  asm volatile("" : "+l"(address) : : "memory");
  __builtin_assume(__isGlobal(address));
  return address;
}

#if WARPGROUP
// Compute capability 9.0 only. The four warps of a group multiply together and in the background,
// each with its own A and C, and with B in shared memory.

// Makes this thread's writes to shared memory visible to the products, after a barrier.
FUNCTION void publish_to_products() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Must come between writes to the registers of A or C and the products that use them.
FUNCTION void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// Closes a lot of products.
FUNCTION void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits for all but the last PENDING lots.
template <int PENDING>
FUNCTION void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from reading a sum before that wait.
FUNCTION void settle(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }

// Shared memory's address in units of 16 bytes.
FUNCTION unsigned matrix_address(const void* shared) {
  return (unsigned)__cvta_generic_to_shared(shared) >> 4 & 0x3fff;
}

// C = AB, or C += AB with `add`, for TILES tiles of 8 columns. In each, B is two blocks of 128
// bytes, for its first and last 8 rows, stored column by column. Tiles lie `stride` addresses
// apart.
template <int TILES>
FUNCTION void start_product(float (&c)[TILES][2][2], const unsigned (&a)[4], unsigned b,
                            unsigned stride, bool add) {
  const unsigned long long matrix = (unsigned long long)stride << 32 | (b + (8u << 16));
#define SUMS(t) "+f"(c[t][0][0]), "+f"(c[t][0][1]), "+f"(c[t][1][0]), "+f"(c[t][1][1])
#define PRODUCT(shape, sums, A, B, ADD, ...)                                                    \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, " ADD ", 0; wgmma.mma_async.sync.aligned." shape \
               ".f32.f16.f16 {" sums "}, {" A "}, " B ", p, 1, 1, 0; }"                         \
               : __VA_ARGS__                                                                    \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(matrix), "r"((int)add))
#define SUMS_1 "%0, %1, %2, %3"
#define SUMS_2 SUMS_1 ", %4, %5, %6, %7"
#define SUMS_3 SUMS_2 ", %8, %9, %10, %11"
#define SUMS_4 SUMS_3 ", %12, %13, %14, %15"
#define SUMS_5 SUMS_4 ", %16, %17, %18, %19"
  if constexpr (TILES == 1) {
    PRODUCT("m64n8k16", SUMS_1, "%4, %5, %6, %7", "%8", "%9", SUMS(0));
  } else if constexpr (TILES == 2) {
    PRODUCT("m64n16k16", SUMS_2, "%8, %9, %10, %11", "%12", "%13", SUMS(0), SUMS(1));
  } else if constexpr (TILES == 3) {
    PRODUCT("m64n24k16", SUMS_3, "%12, %13, %14, %15", "%16", "%17", SUMS(0), SUMS(1), SUMS(2));
  } else if constexpr (TILES == 4) {
    PRODUCT("m64n32k16", SUMS_4, "%16, %17, %18, %19", "%20", "%21", SUMS(0), SUMS(1), SUMS(2),
            SUMS(3));
  } else {
    static_assert(TILES == 5, "");
    PRODUCT("m64n40k16", SUMS_5, "%20, %21, %22, %23", "%24", "%25", SUMS(0), SUMS(1), SUMS(2),
            SUMS(3), SUMS(4));
  }
}
#endif
