// The dialect in which the .cl files are written, on CUDA C++. opencl.cl explains the names.

#if FLOAT64
typedef double real;
#define EPSILON 0x1p-52
#else
typedef float real;
#define EPSILON 0x1p-23f
#endif
#define ZERO ((real)0)
#define MAKE4(x, y, z, w) real4(x, y, z, w)
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif

#define KERNEL extern "C" __global__
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define restrict __restrict__

#define AND_DYNAMIC_SHARED

#define THREAD ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define GROUPS ((int)gridDim.x)
#define LOCAL_BARRIER() __syncthreads()
#define GROUP_BARRIER() __syncthreads()

#define popcount __popc
#define atomic_or atomicOr
#define atomic_add atomicAdd

struct alignas(16) real4 {
  real x, y, z, w;

  real4() = default;
  __device__ real4(real all) : x(all), y(all), z(all), w(all) {}
  __device__ real4(real a, real b, real c, real d) : x(a), y(b), z(c), w(d) {}
};

FUNCTION real4 operator+(real4 a, real4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
FUNCTION real4 operator-(real4 a, real4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
FUNCTION real4 operator*(real4 a, real4 b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }
FUNCTION real4 operator-(real4 a) { return {-a.x, -a.y, -a.z, -a.w}; }
FUNCTION void operator+=(real4& a, real4 b) { a = a + b; }
FUNCTION real4 fmin(real4 a, real4 b) {
  return {fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z), fmin(a.w, b.w)};
}
FUNCTION real4 fmax(real4 a, real4 b) {
  return {fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z), fmax(a.w, b.w)};
}
FUNCTION real4 fabs(real4 a) { return {fabs(a.x), fabs(a.y), fabs(a.z), fabs(a.w)}; }

struct alignas(32) real8 {};  // only for its alignment
extern __shared__ real8 dynamic_shared[];
