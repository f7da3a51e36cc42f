#include "qp/simd.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/simd.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {
#include "core/vectors.h"
}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::simd {
using namespace core;  // NOLINT(*-using-namespace): where Highway looks for its targets

HWY_EXPORT(panel_product);
void multiply(const PanelMatrix& M, const double* x, double sign, const double* base,
              double* out) noexcept {
  HWY_DYNAMIC_DISPATCH(panel_product)(M, x, sign, base, out);
}

HWY_EXPORT(inner_product);
double dot(const double* a, const double* b, std::size_t count) noexcept {
  return HWY_DYNAMIC_DISPATCH(inner_product)(a, b, static_cast<int>(count));
}

HWY_EXPORT(largest_entry);
double max_norm(const double* v, std::size_t count, const double* weights) noexcept {
  return HWY_DYNAMIC_DISPATCH(largest_entry)(v, weights, static_cast<int>(count));
}

}  // namespace dfgm::qp::simd
#endif
