#include "gpu/batch_trial.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpu/fixtures.hpp"
#include "qp/instance.hpp"
#include "qp/momentum.hpp"
#include "solver/backends.hpp"
#include "support/draws.hpp"
#include "support/planted.hpp"

namespace dfgm::gpu::trial {
namespace {

// from − M'·weights
Vector less_rows(Vector from, const qp::PaddedMatrix<double>& M, const Vector& weights) {
  for (std::size_t i = 0; i < M.rows(); ++i) {
    for (std::size_t j = 0; j < M.cols(); ++j) from[j] -= M(i, j) * weights[i];
  }
  return from;
}

// (I − GG')v
Vector model_gradient_step(const qp::Plan& plan, Vector v) {
  const Vector z = less_rows(Vector(plan.free), plan.G, v);
  for (std::size_t i = 0; i < plan.m; ++i) {
    v[i] = std::inner_product(z.begin(), z.end(), plan.G.row(i), v[i]);
  }
  return v;
}

double model_residual(const qp::Plan& plan, const Vector& step) {
  Vector p = model_gradient_step(plan, step);
  for (std::size_t i = 0; i < plan.m; ++i) p[i] *= plan.rows.residual_weight[i];
  return testing::max_abs(p);
}

}  // namespace

std::shared_ptr<const qp::Plan> plan_of(std::size_t n, std::size_t m, std::size_t equalities) {
  Problem problem = fixtures::parametric_problem(n, m);
  for (std::size_t i = 0; i < equalities; ++i) {
    problem.equalities.push_back(i);
    problem.soft_linear[i] = problem.soft_quadratic[i] = 0;
    problem.parameters->l.offset[i] = problem.parameters->u.offset[i] = 0;
  }
  return qp::make_plan(problem);
}

std::vector<Start> starts(const qp::Plan& plan, std::size_t count) {
  qp::Instance instance(plan);
  testing::Draws draws(count);
  std::vector<Start> all;
  for (unsigned index = 0; index < count; ++index) {
    instance.load(instance.expand(fixtures::random_theta(index, 0.5 + index % 5)));
    const qp::Sample sample = instance.sample();
    Vector lambda(plan.m);
    if (index % 2 == 1) std::ranges::generate(lambda, [&] { return draws.between(-0.3, 0.3); });
    for (const std::uint32_t row : plan.fixed_rows) lambda[row] = 0;
    all.push_back({{sample.x0.begin(), sample.x0.end()},
                   {sample.lo.begin(), sample.lo.end()},
                   {sample.hi.begin(), sample.hi.end()},
                   lambda,
                   index % 3 == 2 ? 0.02 : 0});
  }
  return all;
}

Vector primal(const qp::Plan& plan, const Start& start, const Vector& lambda) {
  return less_rows(start.x0, plan.R, lambda);
}

Model model(const qp::Plan& plan, const Start& start, const qp::Budget& budget) {
  const auto& beta = qp::momentum_table<double>;
  Model result{.lambda = start.lambda, .tests = {}};
  Vector& lambda = result.lambda;
  Vector v = lambda;
  Vector step(plan.m);
  std::size_t k = 0;
  for (int done = 1; done <= budget.iterations; ++done) {
    const Vector p = model_gradient_step(plan, v);
    double opposition = 0;
    for (std::size_t i = 0; i < plan.m; ++i) {
      const double delta = p[i] - std::clamp(p[i], start.lo[i], start.hi[i]);
      const double cap = plan.rows.cap_offset[i] + plan.rows.cap_slope[i] * std::abs(delta);
      const double next = std::clamp(delta, -cap, cap);
      step[i] = next - v[i];
      opposition -= step[i] * (next - lambda[i]);
      v[i] = next + beta.at(k) * (next - lambda[i]);
      lambda[i] = next;
    }
    ++k;
    if (done % qp::test_interval == 0) {
      const double size = testing::max_abs(primal(plan, start, lambda));
      result.tests.push_back(model_residual(plan, step) / (budget.tolerance * size + start.floor));
    }
    if (opposition > 0) {
      v = lambda;
      k = 1;
    }
  }
  return result;
}

void expect_as_modelled(const qp::Plan& plan, const std::vector<Start>& starts,
                        const std::vector<End>& ends, const qp::Budget& budget, double rounding) {
  constexpr double margin = 0.01;  // within which rounding may decide a test
  for (std::size_t p = 0; p < starts.size(); ++p) {
    SCOPED_TRACE(p);
    qp::Budget spent = budget;
    spent.iterations = ends[p].iterations;
    Model exact = model(plan, starts[p], spent);
    EXPECT_LE(testing::distance(ends[p].lambda, exact.lambda),
              rounding * std::max(1.0, testing::max_abs(exact.lambda)));
    if (spent.iterations < budget.iterations) {
      ASSERT_FALSE(exact.tests.empty());
      EXPECT_LT(exact.tests.back(), 1 + margin);
      exact.tests.pop_back();
    }
    EXPECT_THAT(exact.tests, ::testing::Each(::testing::Gt(1 - margin)));
  }
}

std::shared_ptr<Runtime> test_runtime() {
  Settings settings = fixtures::device_settings(Kernel::automatic, Precision::f32);
  return solver::open_device(settings);
}

std::vector<End> run(Runtime& runtime, const qp::Plan& plan, const BatchLayout& layout,
                     const std::vector<Start>& starts, const qp::Budget& budget,
                     std::size_t launch_operations) {
  const auto kernel = load_batch_kernel(runtime, plan, layout, launch_operations);
  BatchSlot slot(runtime, *kernel, plan, layout.precision, starts.size());
  for (std::size_t index = 0; index < starts.size(); ++index) {
    slot.put(index, starts[index].sample(), starts[index].floor, starts[index].lambda);
  }
  slot.start(starts.size(), budget);
  EXPECT_TRUE(slot.wait()) << slot.failure();
  std::vector<End> ends(starts.size(), {Vector(plan.m)});
  for (std::size_t index = 0; index < starts.size(); ++index) {
    ends[index].iterations = slot.get(index, ends[index].lambda);
  }
  return ends;
}

}  // namespace dfgm::gpu::trial
