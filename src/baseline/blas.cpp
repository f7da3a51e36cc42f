#include "baseline/blas.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include "qp/gradient/cpu.hpp"

namespace dfgm::baseline {
namespace {

void* open_first(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return library;
  }
  return nullptr;
}

/// Null if the library or the function is missing.
template <class Function>
Function* function_in(void* library, const char* name) {
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

std::optional<Blas> load_mkl() {
  void* library = open_first({"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2"});
  auto* sgemv = function_in<Blas::Gemv>(library, "cblas_sgemv");
  auto* set_interface = function_in<int(int)>(library, "MKL_Set_Interface_Layer");
  auto* set_threading = function_in<int(int)>(library, "MKL_Set_Threading_Layer");
  if (sgemv == nullptr || set_interface == nullptr || set_threading == nullptr) return {};
  constexpr int narrow_integers = 0;
  constexpr int sequential = 1;
  set_interface(narrow_integers);
  set_threading(sequential);
  return Blas{sgemv, "MKL"};
}

/// The name of OpenBLAS's kernels for this CPU's widest vectors; null below AVX2.
const char* fitting_core() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "Haswell";
#endif
  return nullptr;
}

/// On a CPU newer than itself, OpenBLAS falls back to its SSE3 kernels, which would flatter every
/// speed-up. It reads the variable that overrides its choice only as it loads.
void* open_openblas() {
  const auto open = [] { return open_first({"libopenblas.so.0", "libopenblas.so"}); };
  void* library = open();
  auto* core = function_in<char*()>(library, "openblas_get_corename");
  const char* better = fitting_core();
  if (core == nullptr || std::string_view(core()) != "Prescott" || better == nullptr)
    return library;
  dlclose(library);
  setenv("OPENBLAS_CORETYPE", better, 1);
  return open();
}

std::optional<Blas> load_openblas() {
  void* library = open_openblas();
  auto* sgemv = function_in<Blas::Gemv>(library, "cblas_sgemv");
  auto* set_threads = function_in<void(int)>(library, "openblas_set_num_threads");
  auto* configuration = function_in<char*()>(library, "openblas_get_config");
  auto* core = function_in<char*()>(library, "openblas_get_corename");
  if (sgemv == nullptr || set_threads == nullptr || configuration == nullptr || core == nullptr)
    return {};
  set_threads(1);
  const std::string build = configuration();  // the name, the version, then options
  return Blas{sgemv, build.substr(0, build.find(' ', build.find(' ') + 1)) + ", " + core()};
}

}  // namespace

std::optional<Blas> load_blas() {
  const std::optional<Blas> mkl = load_mkl();
  return mkl ? mkl : load_openblas();
}

// G' has whole vectors in a row, which the BLAS is fastest with.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, const Blas& blas) {
  constexpr int row_major = 101;
  constexpr int as_stored = 111;
  constexpr int transposed = 112;
  const std::size_t width = qp::padded<float>(plan.m);
  qp::Aligned<float> Gt(plan.free * width);
  for (std::size_t i = 0; i < plan.m; ++i) {
    for (std::size_t j = 0; j < plan.free; ++j)
      Gt[j * width + i] = static_cast<float>(plan.G(i, j));
  }
  const auto rows = static_cast<int>(plan.free);
  const auto cols = static_cast<int>(width);
  auto product = [=, sgemv = blas.sgemv, z = qp::Aligned<float>(plan.free)](const float* v,
                                                                            float* p) mutable {
    sgemv(row_major, as_stored, rows, cols, 1, Gt.data(), cols, v, 1, 0, z.data(), 1);
    std::copy_n(v, cols, p);
    sgemv(row_major, transposed, rows, cols, -1, Gt.data(), cols, z.data(), 1, 1, p, 1);
  };
  return cpu::backend_maker(plan, Precision::f32, product)();
}

}  // namespace dfgm::baseline
