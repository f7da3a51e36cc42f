#include "qp/methods.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/forms.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {
// clang-format off
namespace cached {
#include "core/vectors.h"
#include "core/forms/cached.h"
#include "qp/methods-inl.hpp"
}  // namespace cached

namespace lazy {
#include "core/vectors.h"  // NOLINT(*-duplicate-include)
#include "core/forms/lazy.h"
#include "qp/methods-inl.hpp"  // NOLINT(*-duplicate-include)
#include "core/forms/update.h"
// clang-format on
}  // namespace lazy

const Methods* table_of(bool is_lazy) { return is_lazy ? &lazy::methods : &cached::methods; }

bool update_form(Work* w, In P, In A, const KnownUnits& known) {
  if (lazy::update_matrices(w, P, A, known) == 0) return false;
  lazy::describe_lazy_form(w, &w->data, &w->penalties);
  return true;
}

double size_of_column(In A, int m, int n, int j) { return lazy::column_size(A, m, n, j); }

}  // namespace dfgm::qp::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::core {

HWY_EXPORT(table_of);
const Methods& methods_of(bool is_lazy) noexcept {
  return *HWY_DYNAMIC_DISPATCH(table_of)(is_lazy);
}

HWY_EXPORT(update_form);
bool update_lazy_form(Work& work, In P, In A, KnownUnits known) noexcept {
  return HWY_DYNAMIC_DISPATCH(update_form)(&work, P, A, known);
}

double column_size_of(const Matrix& A, std::size_t column) noexcept {
  return HWY_STATIC_DISPATCH(size_of_column)(A.data(), static_cast<int>(A.rows()),
                                             static_cast<int>(A.cols()), static_cast<int>(column));
}

}  // namespace dfgm::qp::core
#endif
