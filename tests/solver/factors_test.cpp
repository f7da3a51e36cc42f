// The factors of the working set and of P, on every instruction set.
#include "qp/dense.hpp"
#include "qp/instance.hpp"
#include "solver/common.hpp"
#include "support/draws.hpp"
#include "support/instruction_sets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/factors_test.cpp"
#include <hwy/foreach_target.h>

#include "core/ports/highway-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {

#include "core/vectors.h"
// A form goes between.
#include "core/forms/cached.h"
#include "core/working_set.h"

// A row of the working set is the combination of the set that takes it alone.
void update_at_random() {
  testing::Draws draws(1);
  const auto plan = make_plan({.P = Matrix::identity(60), .A = draws.matrix(27, 60)});
  Instance instance(*plan);
  Work* w = &instance.work();
  for (int step = 0; step < 600; ++step) {
    const auto row = static_cast<int>(draws.up_to(26));
    const double distance2 = find_direction(w, row);
    if (w->side[row] == 0) {
      append_row(w, row, {1, 0, infinity}, distance2);
      continue;
    }
    for (int k = 0; k < w->size; ++k)
      ASSERT_NEAR(w->direction[k], w->slot_row[k] == row ? 1 : 0, 1e-12);
    if (draws.chance(step < 300 ? 0.1 : 1))
      remove_slot(
          w, static_cast<int>(std::find(w->slot_row, w->slot_row + w->size, row) - w->slot_row));
  }
}

// W'(P + I)W = I
void invert_at_every_size() {
  testing::Draws draws(2);
  for (std::size_t n = 1; n <= 41; n += n < 17 ? 1 : 12) {
    const Matrix P = dense::gram(draws.matrix(n, n + 3));
    PaddedMatrix<double> whole(padded(n), n);
    PaddedMatrix<double> V = whole;
    PaddedMatrix<double> W = whole;
    const auto size = static_cast<int>(n);
    copy_rows(P.data(), size, size, whole.row(0), nullptr);
    const Aligned<double> shift = padded_vector(n, 1.0);
    ASSERT_TRUE(invert_cholesky_factor(whole.row(0), shift.data(), size, V.row(0), W.row(0)));
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        double sum = 0;
        for (std::size_t k = 0; k < n * n; ++k)
          sum += V(i, k / n) * (P(k / n, k % n) + (k / n == k % n ? 1 : 0)) * W(k % n, j);
        ASSERT_NEAR(sum, i == j ? 1 : 0, 1e-12) << "n = " << n;
      }
    }
    whole(n - 1, n - 1) = -2;
    EXPECT_FALSE(invert_cholesky_factor(whole.row(0), shift.data(), size, V.row(0), W.row(0)));
  }
}

}  // namespace dfgm::qp::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::core {

HWY_EXPORT(update_at_random);
HWY_EXPORT(invert_at_every_size);

TEST(Factors, SolveAfterAnyUpdatesAndInvertAtEverySize) {
  for (const std::int64_t target : testing::instruction_sets()) {
    testing::use_instruction_set(target);
    HWY_DYNAMIC_DISPATCH(update_at_random)();
    HWY_DYNAMIC_DISPATCH(invert_at_every_size)();
  }
  testing::use_instruction_set(0);
}

}  // namespace dfgm::qp::core
#endif
