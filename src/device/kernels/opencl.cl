// The dialect in which the .cl files are written, on OpenCL C 1.2. cuda.cuh has the same names.
// The build defines FLOAT64 as 0 or 1.

// A loop that cannot be unrolled is no reason to write to the user's terminal.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#if FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double4 real4;
typedef double8 real8;
#define EPSILON DBL_EPSILON
#else
typedef float real;
typedef float4 real4;
typedef float8 real8;
#define EPSILON FLT_EPSILON
#endif
#define ZERO ((real)0)
#define MAKE4(x, y, z, w) ((real4)(x, y, z, w))

#define KERNEL __kernel
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global  // qualifies a pointer
#define LOCAL __local    // likewise
#define SHARED __local   // declares a variable of the group

// A kernel that takes Grid::shared_bytes ends its parameters with this, without a comma.
#define AND_DYNAMIC_SHARED , __local real8* dynamic_shared

#define THREAD ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define GROUPS ((int)get_num_groups(0))
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
