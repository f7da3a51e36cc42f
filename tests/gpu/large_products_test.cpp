// The products that a device takes off the host, and when `auto` goes to a device at all.
#include <gtest/gtest.h>

#include <cmath>

#include "device/cuda/cuda.hpp"
#include "device/large/checksum.hpp"
#include "device/large/forms.hpp"
#include "dfgm/solver.hpp"
#include "gpu/fixtures.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"
#include "solver/backends.hpp"
#include "solver/crossover.hpp"
#include "solver/engine.hpp"
#include "support/planted.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu::large {
namespace {

qp::Aligned<double> wave(std::size_t count) {
  qp::Aligned<double> values = qp::padded_vector(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = std::sin(static_cast<double>(i * i + 1));
  return values;
}

std::unique_ptr<qp::ProductDevice> products_of(const qp::Plan& plan, std::size_t least_bytes) {
  Settings settings = fixtures::device_settings(Kernel::spread, Precision::f64);
  return make_products(*solver::open_device(settings), plan, least_bytes);
}

void expect_product(const double* found, const qp::Aligned<double>& expected) {
  ASSERT_NE(found, nullptr);
  EXPECT_LT(testing::distance({found, expected.size()}, expected), 1e-13);
}

TEST(DeviceProducts, AreTheHostsAtOddSizes) {
  for (const auto& [n, m] : {std::pair<std::size_t, std::size_t>{1, 1}, {43, 9}, {21, 131}}) {
    const auto plan = qp::make_plan(fixtures::parametric_problem(n, m));
    const auto device = products_of(*plan, 1);
    for (const auto* M : {&plan->A, &plan->H, &plan->P, &plan->parameters.q_gain}) {
      qp::Aligned<double> expected = qp::padded_vector(M->rows());
      qp::simd::multiply(*M, wave(M->cols()).data(), 1, nullptr, expected.data());
      expect_product(device->multiply(*M, wave(M->cols()).data()), expected);
    }
    const std::vector<std::uint32_t> rows{static_cast<std::uint32_t>(m - 1), 0};
    for (const auto* M : {&plan->A_rows, &plan->G, &plan->R}) {
      qp::Aligned<double> expected = qp::padded_vector(M->cols());
      for (const std::uint32_t i : rows) {
        for (std::size_t j = 0; j < M->cols(); ++j) expected[j] += wave(m)[i] * (*M)(i, j);
      }
      expect_product(device->add_rows(*M, rows, wave(m).data()), expected);
    }
  }
}

TEST(DeviceProducts, LeaveToTheHostWhatIsSmallUnknownOrNotFinite) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(21, 131));
  EXPECT_EQ(products_of(*plan, qp::least_offloaded_bytes), nullptr);
  const auto device = products_of(*plan, 1);
  qp::Aligned<double> x = wave(131);
  EXPECT_EQ(device->add_rows(plan->gram, std::array{0U}, x.data()), nullptr);
  x[20] = qp::infinity;
  EXPECT_EQ(device->multiply(plan->A, x.data()), nullptr);
  EXPECT_NE(device->multiply(plan->A, wave(21).data()), nullptr);
}

TEST(Checksum, FindsASmallErrorInAnyRowWhateverItsUnits) {
  qp::PaddedMatrix<double> M = qp::make_plan(fixtures::parametric_problem(21, 131))->A_rows;
  const auto unit = [](std::size_t i) { return std::pow(10.0, static_cast<double>(i % 30) - 15); };
  const qp::Aligned<double> x = wave(21);
  Vector y(131);
  for (std::size_t i = 0; i < 131; ++i) {
    for (std::size_t j = 0; j < 21; ++j) y[i] += (M(i, j) *= unit(i)) * x[j];
  }
  const Checksum checksum(M, false);
  EXPECT_TRUE(checksum.holds(x.data(), y.data()));
  for (std::size_t i = 0; i < 131; ++i) {
    Vector wrong = y;
    wrong[i] += 1e-11 * unit(i);
    EXPECT_FALSE(checksum.holds(x.data(), wrong.data())) << i;
  }
}

// Answers with ones, or not at all.
struct StandIn final : qp::ProductDevice {
  const double* multiply(const qp::PanelMatrix& /*M*/, const double* /*x*/) noexcept override {
    return answers ? ones.data() : nullptr;
  }
  const double* add_rows(const qp::PaddedMatrix<double>& /*M*/,
                         std::span<const std::uint32_t> /*rows*/,
                         const double* /*weights*/) noexcept override {
    return answers ? ones.data() : nullptr;
  }
  bool answers = true;
  Vector ones = Vector(512, 1);
};

TEST(Offload, TakesOnlyLargeProductsAndFallsBack) {
  StandIn device;
  const auto first_entry = [&](std::size_t n, qp::ProductDevice* taker) {
    Matrix P(n, n);
    for (std::size_t i = 0; i < n; ++i) std::ranges::fill(P.row(i), 2), P(i, i) = 3;
    const auto plan = qp::make_plan({.P = P});
    qp::Instance instance(*plan);
    instance.offload_products(taker);
    qp::Aligned<double> out(512, 5);
    const qp::Aligned<double> twos(512, 2);
    qp::core::methods_of(false).product(&instance.work().data.P, twos.data(), -1, out.data(),
                                        out.data());
    return out[0];
  };
  EXPECT_EQ(first_entry(512, &device), 5 - 1);
  EXPECT_EQ(first_entry(8, &device), 5 - 4 * 8 - 2);
  EXPECT_EQ(first_entry(512, nullptr), 5 - 4 * 512 - 2);
  device.answers = false;
  EXPECT_EQ(first_entry(512, &device), 5 - 4 * 512 - 2);
}

TEST(Crossover, GoesBySizePrecisionAndBudget) {
  const auto wins = [](std::size_t n, std::size_t m, Precision precision,
                       std::optional<int> budget) {
    qp::Plan plan;
    plan.m = m;
    plan.n = plan.free = n;
    return solver::gpu_wins(plan, {.precision = precision, .iterations = budget});
  };
  EXPECT_FALSE(wins(33, 99, Precision::f32, 1'000'000));
  EXPECT_FALSE(wins(250, 750, Precision::f32, 1000));
  EXPECT_TRUE(wins(250, 750, Precision::f64, 1000));
  EXPECT_TRUE(wins(500, 1500, Precision::f32, 100));
  EXPECT_FALSE(wins(500, 1500, Precision::f32, 1));
  EXPECT_FALSE(wins(250, 750, Precision::f64, {}));
  EXPECT_TRUE(wins(2000, 6000, Precision::f64, {}));
}

TEST(AutomaticBackend, TakesCudaForALargeProblemIfThereIsOne) {
  const Problem problem = fixtures::parametric_problem(255, 601);
  const Vector theta = fixtures::random_theta(1);
  Solver chosen(problem, {.iterations = 33});
  const bool has_cuda = !cuda::devices().empty();
  EXPECT_EQ(chosen.settings().backend, has_cuda ? Backend::cuda : Backend::cpu);
  EXPECT_EQ(chosen.settings().kernel, has_cuda ? Kernel::spread : Kernel::automatic);
  Solver host(problem, {.backend = Backend::cpu, .iterations = 33});
  EXPECT_LT(fixtures::relative_error(chosen.solve(theta).x, host.solve(theta).x), 1e-10);
  EXPECT_NEAR(chosen.solve(theta).objective, host.solve(theta).objective, 1e-9);
}

testing::Planted large_planted() {
  return testing::plant({.n = 451, .m = 1201, .active = 100, .soft = 300, .equalities = 20});
}

// The count of a solve includes the active-set steps.
TEST(LargeExactSolve, NeedsTheFinishOnlyInFloat32AndThenKeepsItsFactor) {
  const testing::Planted qp = large_planted();
  const auto plan = qp::make_plan(qp.problem);
  const auto count_of_solve = [&](solver::Engine& engine) {
    const Result& result = engine.solve(qp.q, qp.l, qp.u);
    EXPECT_EQ(result.status, Status::solved);
    EXPECT_LT(testing::distance(result.x, qp.x), 1e-8);
    return result.iterations;
  };
  solver::Engine wide(plan, fixtures::device_settings(Kernel::spread, Precision::f64));
  EXPECT_EQ(count_of_solve(wide) % qp::test_interval, 0);
  EXPECT_EQ(count_of_solve(wide), qp::test_interval);
  solver::Engine narrow(plan, fixtures::device_settings(Kernel::spread, Precision::f32));
  EXPECT_GT(count_of_solve(narrow), 512);
  EXPECT_LT(count_of_solve(narrow), 4);
}

TEST(LargeExactSolve, FindsAConflictAndRecovers) {
  if (!testing::on_real_gpu()) GTEST_SKIP() << "DFGM_TEST_DEVICE names no real GPU";
  const testing::Planted qp = large_planted();
  Vector l = qp.l;
  Vector u = qp.u;
  for (std::size_t i = 0; i < 901; ++i) l[i] = u[i] = static_cast<double>(i % 2);
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    Solver solver(qp.problem, fixtures::device_settings(Kernel::automatic, precision));
    EXPECT_EQ(solver.settings().kernel, Kernel::spread);
    EXPECT_EQ(solver.solve(qp.q, l, u).status, Status::infeasible);
    EXPECT_LT(testing::distance(solver.solve(qp.q, qp.l, qp.u).x, qp.x), 1e-8);
  }
}

}  // namespace
}  // namespace dfgm::gpu::large
