// The check behind `solved` must not believe a back end.
#include <algorithm>

#include "solver/common.hpp"
#include "solver/engine.hpp"
#include "support/draws.hpp"
#include "support/kkt.hpp"
#include "support/structured.hpp"

namespace dfgm::testing {
namespace {

/// Claims at once that the multipliers y are optimal.
class LyingBackend final : public qp::BackendInterface {
 public:
  LyingBackend(const qp::Plan& plan, Vector y, bool device_ok)
      : plan_(plan), y_(std::move(y)), device_ok_(device_ok) {}
  qp::Progress iterate(const qp::Sample& /*sample*/, const qp::Budget& /*budget*/,
                       std::span<double> lambda) noexcept override {
    for (std::size_t i = 0; i < y_.size(); ++i) lambda[i] = y_[i] / plan_.rows.scale[i];
    return {.device_ok = device_ok_, .iterations = 1};
  }

 private:
  const qp::Plan& plan_;
  Vector y_;
  bool device_ok_;
};

Result told(const Qp& qp, const Vector& y, bool device_ok = true) {
  const auto plan = qp::make_plan(qp.problem);
  solver::Engine engine(plan, {.iterations = 1},
                        std::make_unique<LyingBackend>(*plan, y, device_ok));
  return engine.solve(qp.q, qp.l, qp.u);
}

TEST(Check, AcceptsOnlyTheRightMultiplier) {
  EXPECT_EQ(told(base_problem(), {1}).status, Status::solved);
  for (const double wrong : {0.0, 1 - 1e-6, 1 + 1e-6, -1.0, nan, inf}) {
    EXPECT_EQ(told(base_problem(), {wrong}).status, Status::budget_spent) << wrong;
  }
}

TEST(Check, TellsViolationFromComplementarity) {
  const Residuals short_of = told(base_problem(), {0.5}).residuals;  // x = (1.5, 1.5)
  EXPECT_NEAR(short_of.violation, 1.0 / (2 + 3), 1e-5);
  const Residuals beyond = told(base_problem(), {1.5}).residuals;  // x = (0.5, 0.5)
  EXPECT_EQ(beyond.violation, 0);
  EXPECT_NEAR(beyond.complementarity, 1.0 / (2 + 1), 1e-5);
}

TEST(Check, KnowsWhereASoftRowBelongs) {
  const Qp linear{{{{1}}, {{1}}, {1}}, {-3}, {-inf}, {1}};
  const Qp quadratic{{{{1}}, {{1}}, {0}, {9}}, {-3}, {-inf}, {1}};
  EXPECT_EQ(told(linear, {1}).status, Status::solved);
  EXPECT_EQ(told(quadratic, {1.8}).status, Status::solved);
  for (const double wrong : {0.0, 0.999, 1.001, 2.0}) {
    // A multiplier above a linear weight is cut back to it.
    EXPECT_EQ(told(linear, {wrong}).status, wrong > 1 ? Status::solved : Status::budget_spent)
        << wrong;
    EXPECT_EQ(told(quadratic, {wrong}).status, Status::budget_spent) << wrong;
  }
}

TEST(Check, IsNotLoosenedByAFarCentre) {
  const Qp qp{{{{1}}, {{1}}}, {-1e6}, {-inf}, {1}};
  EXPECT_EQ(told(qp, {1e6 - 1}).status, Status::solved);
  EXPECT_EQ(told(qp, {1e6 - 1 - 1e-5}).status, Status::budget_spent);
}

TEST(Check, IsNotLoosenedByALargeVariable) {
  for (const double bound : {1.0, 1e-9, 0.0}) {
    const Qp qp{{Matrix::identity(2), {{0, 1}}}, {-1e13, -2 * bound - 1e-9}, {-inf}, {bound}};
    const double y = bound + 1e-9;
    EXPECT_EQ(told(qp, {y}).status, Status::solved) << bound;
    if (bound > 0) {
      EXPECT_EQ(told(qp, {y * 0.999}).status, Status::budget_spent) << bound;
    }
  }
  const Qp zero_bound{{Matrix::identity(2), {{0, 1}}}, {-1e13, -1}, {-inf}, {0}};
  EXPECT_EQ(told(zero_bound, {1 - 1e-6}).status, Status::budget_spent);
}

// The optimum of a problem with one bound or one entry of q moved is wrong for the problem itself.
TEST(Check, RejectsTheAnswersOfNeighbouringProblemsInAnyUnits) {
  int rejected = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const Awkward truth = structured_problem(seed, 12, true);
    Awkward neighbour = truth;
    Draws draws(seed);
    const double shift = draws.magnitude(-4, -1);
    const std::size_t i = draws.up_to(truth.l.size() - 1);
    if (seed % 2 == 0) {
      neighbour.q[draws.up_to(truth.q.size() - 1)] += shift;
    } else {
      neighbour.l[i] -= shift;
      neighbour.u[i] += shift;
    }
    const Restated qp = rescaled(with_round_off(truth, seed), seed);
    const Restated other = rescaled(with_round_off(neighbour, seed), seed);
    Solver solver(other.problem);
    const Result& result = solve(solver, other);
    if (result.status != Status::solved || fault_in(result, qp.x_unit, truth).empty()) continue;
    EXPECT_FALSE(passes_whole_check(*dfgm::qp::make_plan(qp.problem), qp, result)) << seed;
    ++rejected;
  }
  EXPECT_GT(rejected, 100);
}

// Both rows lie on their lower bounds but for rounding, and the second y has the wrong sign.
TEST(Check, RefusesAMultiplierOnABoundThatIsNotThere) {
  Qp qp{{Matrix::identity(2), Matrix::identity(2)}, {0, -2}, {1, 1}, {1, inf}};
  const Result wrong{.x = {1 + 2e-16, 1}, .y = {-1, 1}};
  EXPECT_FALSE(passes_whole_check(*dfgm::qp::make_plan(qp.problem), qp, wrong));
  qp.u[1] = 1;
  EXPECT_TRUE(passes_whole_check(*dfgm::qp::make_plan(qp.problem), qp, wrong));
}

TEST(Check, ADeviceErrorLeavesNoAnswer) {
  const Result result = told(base_problem(), {1}, false);
  EXPECT_EQ(result.status, Status::device_error);
  EXPECT_TRUE(std::isnan(result.x[0]));
}

}  // namespace
}  // namespace dfgm::testing
