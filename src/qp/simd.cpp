#include "qp/simd.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/simd.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {
#include "core/vectors.h"

void scale_all(Out v, int count, double factor, In weights) {
  FOR_PACKS(i, count) {
    store(v + i, load(v + i) * (weights ? spread(factor) * load(weights + i) : spread(factor)));
  }
}
}  // namespace dfgm::qp::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::simd {
using namespace core;  // NOLINT(*-using-namespace): where Highway looks for its targets

HWY_EXPORT(panel_product);
void multiply(const PanelMatrix& M, const double* x, double sign, const double* base,
              double* out) noexcept {
  HWY_DYNAMIC_DISPATCH(panel_product)(M, x, sign, base, out);
}

HWY_EXPORT(scale_all);
void scale(double* v, std::size_t count, double factor, const double* weights) noexcept {
  HWY_DYNAMIC_DISPATCH(scale_all)(v, static_cast<int>(count), factor, weights);
}

HWY_EXPORT(terms_of);
double terms(const double* a, const double* b, std::size_t count) noexcept {
  const RowMatrix row = stored_matrix(a, nullptr, 1, static_cast<int>(count));
  return HWY_DYNAMIC_DISPATCH(terms_of)(&row, 0, b);
}

HWY_EXPORT(inner_product);
double dot(const double* a, const double* b, std::size_t count) noexcept {
  return HWY_DYNAMIC_DISPATCH(inner_product)(a, b, static_cast<int>(count));
}

HWY_EXPORT(largest_entry);
double max_norm(const double* v, std::size_t count, const double* weights) noexcept {
  return HWY_DYNAMIC_DISPATCH(largest_entry)(v, weights, static_cast<int>(count));
}

HWY_EXPORT(invert_cholesky_factor);
bool invert_cholesky_factor(const double* P, const double* shift, std::size_t n, double* V,
                            double* W) noexcept {
  return HWY_DYNAMIC_DISPATCH(invert_cholesky_factor)(P, shift, static_cast<int>(n), V, W);
}

}  // namespace dfgm::qp::simd
#endif
