#include "qp/methods.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/lazy_form.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {
namespace lazy {
// clang-format off
#include "core/vectors.h"
#include "core/forms/lazy.h"
#include "qp/methods-inl.hpp"
#include "core/forms/update.h"
// clang-format on
}  // namespace lazy

const Methods* lazy_table() { return &lazy::methods; }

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

HWY_EXPORT(lazy_table);
const Methods& lazy_methods() noexcept { return *HWY_DYNAMIC_DISPATCH(lazy_table)(); }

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
