#include <gmock/gmock.h>

#include <numeric>

#include "qp/dense.hpp"
#include "qp/plan.hpp"
#include "solver/common.hpp"

namespace dfgm::testing {
namespace {

using ::testing::HasSubstr;

std::string refusal(const Problem& problem, const Settings& settings = {}) {
  try {
    const Solver solver(problem, settings);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

const Matrix I2 = Matrix::identity(2);

TEST(SetUp, RefusesBadShapes) {
  EXPECT_THAT(refusal({}), HasSubstr("P is 0 x 0"));
  EXPECT_THAT(refusal({Matrix(2, 3)}), HasSubstr("P is 2 x 3, but must be square"));
  EXPECT_THAT(refusal({I2, Matrix(1, 3)}), HasSubstr("A has 3 columns, but must have 2"));
  EXPECT_THAT(refusal({I2, Matrix(max_rows + 1, 2)}), HasSubstr("the limit is 30000"));
  EXPECT_THAT(refusal({I2, I2, {1}}), HasSubstr("soft_linear has 1 entries, but must have 2"));
  EXPECT_THROW((Matrix{{1, 2}, {3}}), Error);
  EXPECT_THROW(Matrix::from_entries(1, 1, std::vector<Matrix::Entry>{{1, 0, 1}}), Error);
}

TEST(SetUp, RefusesBadEntries) {
  EXPECT_THAT(refusal({{{1, 0}, {0, nan}}}), HasSubstr("P(1, 1) is nan"));
  EXPECT_THAT(refusal({I2, {{1, inf}}}), HasSubstr("A(0, 1) is inf"));
  EXPECT_THAT(refusal({I2, I2, {}, {0, -1}}), HasSubstr("soft_quadratic[1] is -1"));
  EXPECT_THAT(refusal({I2, I2, {}, {}, {2}}), HasSubstr("row 2, but A has 2 rows"));
  EXPECT_THAT(refusal({I2, I2, {1, 0}, {}, {0}}), HasSubstr("row 0, which is soft"));
}

TEST(SetUp, RefusesAsymmetryBeyondRounding) {
  EXPECT_THAT(refusal({{{2, 1}, {0.999, 2}}}), HasSubstr("P(0, 1) is 1 and P(1, 0) is 0.999"));
  EXPECT_THAT(refusal({{{2, 1, 0}, {0, 2, 0}, {1, 0, 2}}}), HasSubstr("symmetric or one triangle"));
}

TEST(SetUp, RefusesANonConvexCost) {
  EXPECT_THAT(refusal({{{1, 0}, {0, -1e-4}}}), HasSubstr("not convex: P(1, 1) is -0.0001"));
  EXPECT_THAT(refusal({{{1, 2}, {2, 1}}}), HasSubstr("not convex"));
  EXPECT_THAT(refusal({.P = {{1, 2}, {2, 1}}, .A = {{1, 1}}, .equalities = {0}}),
              HasSubstr("not convex"));
}

TEST(SetUp, RefusesBadParameterMaps) {
  const auto with = [](const ParameterMaps& maps) {
    return refusal({.P = I2, .A = {{1, 1}}, .parameters = maps});
  };
  EXPECT_THAT(with({.q = {{1}}}), HasSubstr("parameters.q.offset has 1 entries"));
  EXPECT_THAT(with({.q = {{}, Matrix(2, 3)}, .u = {{1}, Matrix(1, 2)}}),
              HasSubstr("parameters.u.gain is 1 x 2, but must be 1 x 3"));
  EXPECT_THAT(with({.l = {{nan}}}), HasSubstr("parameters.l.offset[0] is nan"));
  EXPECT_THAT(with({.l = {{}, {{1}}}}), HasSubstr("parameters.l.offset must be"));
}

TEST(SetUp, RefusesBadSettings) {
  EXPECT_THAT(refusal({I2}, {.iterations = -1}), HasSubstr("iterations is -1"));
  EXPECT_THAT(refusal({I2}, {.tolerance = 0}), HasSubstr("tolerance is 0"));
  EXPECT_THAT(refusal({I2}, {.tolerance = nan}), HasSubstr("tolerance is nan"));
  EXPECT_THAT(refusal({I2}, {.backend = Backend::cuda, .device = 999}), HasSubstr("CUDA"));
  EXPECT_THAT(refusal({I2}, {.backend = Backend::cpu, .device = 0}), HasSubstr("takes no device"));
}

TEST(SetUp, RefusesABadWarmStart) {
  Solver solver(base_problem().problem);
  EXPECT_THROW(solver.warm_start(Vector{1, 2}), Error);
  EXPECT_THROW(solver.warm_start(Vector{nan}), Error);
}

TEST(SetUp, NamesTheAutomaticChoice) { EXPECT_EQ(Solver({I2}).settings().backend, Backend::cpu); }

TEST(SetUp, ASoftenedPlanIsThatOfTheSoftProblemAndSharesItsMatrices) {
  Problem problem{I2, {{1, 0}, {1, 1}, {0, 2}}};
  const auto hard = qp::make_plan(problem);
  problem.soft_quadratic = {5, 7, 0};
  const auto soft = qp::softened(*hard, problem.soft_quadratic);
  const qp::RowData expected = qp::make_plan(problem)->rows;
  for (const auto column :
       {&qp::RowData::soft_linear, &qp::RowData::soft_quadratic, &qp::RowData::kink,
        &qp::RowData::compliance, &qp::RowData::cap_slope}) {
    EXPECT_EQ(soft->rows.*column, expected.*column);
  }
  EXPECT_THAT(soft->rows.bounded_variable, ::testing::ElementsAre(-1, -1, 1));
  EXPECT_EQ(hard->rows.bounded_variable[0], 0);
  EXPECT_EQ(soft->gram.row(0), hard->gram.row(0));
  EXPECT_EQ(soft->A.entries(), hard->A.entries());
}

// λmax(GG') ≤ 1 exactly when I − GG' is positive semidefinite.
TEST(SetUp, TheStepIsSafeAndNotNeedlesslyShort) {
  std::vector<Problem> problems{{I2, {{1, 1}, {-1, -1}}}};
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    problems.push_back(plant({.n = 3 * seed, .m = 50, .condition = 1e6, .seed = seed}).problem);
  }
  for (const Problem& problem : problems) {
    const auto plan = qp::make_plan(problem);
    Matrix step = Matrix::identity(plan->m);
    for (std::size_t i = 0; i < plan->m; ++i) {
      for (std::size_t j = 0; j < plan->m; ++j) step(i, j) -= plan->gram(i, j);
    }
    EXPECT_TRUE(qp::dense::cholesky(step).has_value());
    for (std::size_t i = 0; i < step.rows(); ++i) step(i, i) -= 0.07;
    EXPECT_FALSE(qp::dense::cholesky(step).has_value());
  }
}

// Row i depends on the variables up to i / 10, as an output does on the moves before it.
TEST(SetUp, CausalRowsKeepTheirZerosAndTheirAnswer) {
  Planted made = plant({.n = 30, .m = 300});
  Matrix& A = made.problem.A;
  made.q.assign(30, 0);
  for (std::size_t i = 0; i < 300; ++i) {
    std::ranges::fill(A.row(i).subspan(i / 10 + 1), 0);
    const double value = std::inner_product(made.x.begin(), made.x.end(), A.row(i).begin(), 0.0);
    const double y = i % 40 == 5 ? 1 : 0;
    made.l[i] = value - 1;
    made.u[i] = value + 1 - y;
    for (std::size_t j = 0; j < 30; ++j)
      made.q[j] -= y * A(i, j) + (i < 30 ? made.problem.P(j, i) * made.x[i] : 0);
  }
  EXPECT_EQ(qp::make_plan(made.problem)->G(15, 2), 0);
  Solver solver(made.problem);
  EXPECT_LT(distance(solver.solve(made.q, made.l, made.u).x, made.x), 1e-9);
}

}  // namespace
}  // namespace dfgm::testing
