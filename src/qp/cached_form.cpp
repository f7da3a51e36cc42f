#include "qp/methods.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/cached_form.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {
namespace cached {
// clang-format off
#include "core/vectors.h"
#include "core/forms/cached.h"
#include "qp/methods-inl.hpp"

// clang-format on
}  // namespace cached

const Methods* cached_table() { return &cached::methods; }

}  // namespace dfgm::qp::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::core {

HWY_EXPORT(cached_table);
const Methods& cached_methods() noexcept { return *HWY_DYNAMIC_DISPATCH(cached_table)(); }

}  // namespace dfgm::qp::core
#endif
