#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "device/kernel_choice.hpp"
#include "device/known_answer.hpp"
#include "device/tables.hpp"
#include "dfgm/error.hpp"
#include "dfgm/solver.hpp"
#include "gpu/fixtures.hpp"
#include "qp/gradient/reference.hpp"
#include "solver/engine.hpp"

namespace dfgm::gpu {
namespace {

using fixtures::device_settings;
using fixtures::parametric_problem;

TEST(OpenclDevice, IsDescribed) {
  ASSERT_FALSE(devices().empty());
  for (const Device& device : devices()) {
    EXPECT_FALSE(device.name.empty());
    EXPECT_EQ(device.name.find('\0'), std::string::npos);
    EXPECT_FALSE(device.platform.empty());
    EXPECT_GT(device.local_memory, 0U);
    EXPECT_GT(device.work_group_limit, 0U);
  }
}

TEST(OpenclDevice, MustExist) {
  const Settings settings{.backend = Backend::opencl, .device = static_cast<int>(devices().size())};
  EXPECT_THROW(Solver(parametric_problem(3, 5), settings), Error);
}

TEST(OpenclDevice, NamesItsChoices) {
  const Settings settings = device_settings(Kernel::automatic, Precision::f32);
  const Solver small(parametric_problem(3, 5), settings);
  EXPECT_EQ(small.settings().kernel, Kernel::tuned);
  EXPECT_TRUE(small.settings().device.has_value());
  const Settings tall = Solver(parametric_problem(3, 1100), settings).settings();
  const bool gpu = devices().at(static_cast<std::size_t>(tall.device.value())).gpu;
  EXPECT_EQ(tall.kernel, gpu ? Kernel::spread : Kernel::general);
  EXPECT_EQ(Solver({.P = Matrix::identity(2)}, settings).settings().kernel, Kernel::tuned);
}

TEST(OpenclDevice, ProfilesOnlyOnRequest) {
  const auto plan = qp::make_plan(parametric_problem(11, 29));
  Settings settings = device_settings(Kernel::tuned, Precision::f32);
  settings.iterations = 100;
  EXPECT_FALSE(solver::Engine(plan, settings).profile());

  solver::Engine engine(plan, settings, true);
  engine.solve(fixtures::random_theta(1));
  engine.respond(fixtures::random_theta(3));  // which takes the offsets to the device
  engine.respond(fixtures::random_theta(2));
  const qp::DeviceProfile profile = engine.profile().value();
  EXPECT_GT(profile.kernel_us, 0);
  EXPECT_EQ(profile.upload_bytes, header_bytes + 4 * fixtures::parameter_count);
  EXPECT_EQ(profile.download_bytes, header_bytes + 4 * 11);
  EXPECT_EQ(profile.kernel_flops, 100 * 4 * 11 * 29);
}

TEST(OpenclDevice, ResumesALongRun) {
  const auto plan = qp::make_plan(parametric_problem(600, 300));
  Settings settings = device_settings(Kernel::general, Precision::f64);
  settings.iterations =
      5 + choose_kernel(shape_of(*plan), devices().front(), Kernel::general, Precision::f32)
              .launch_iterations;
  settings.warm_start = false;
  const Vector theta = fixtures::random_theta(1);
  const Vector x = solver::Engine(plan, {.tolerance = 1e-11}).solve(theta).x;

  solver::Engine engine(plan, settings, true);
  EXPECT_LT(fixtures::relative_error(engine.solve(theta).x, x), 1e-9);
  const Result& result = engine.respond(theta);
  EXPECT_EQ(result.status, Status::solved);
  EXPECT_EQ(result.iterations, settings.iterations);
  EXPECT_LT(fixtures::relative_error(result.x, x), 1e-9);
  EXPECT_EQ(engine.profile().value().download_bytes, 2 * (header_bytes + 8 * 600));
}

// From a few active rows to more than a working set holds, and back.
TEST(OpenclDevice, TunedKernelFollowsTheActiveSet) {
  const auto plan = qp::make_plan(parametric_problem(33, 99));
  Settings settings = device_settings(Kernel::tuned, Precision::f64);
  settings.tolerance = 1e-10;
  solver::Engine device(plan, settings);
  solver::Engine host(plan, {.tolerance = 1e-10});
  unsigned seed = 0;
  for (const double size : {0.5, 0.7, 1.0, 1.5, 4.0, 0.6}) {
    const Vector theta = fixtures::random_theta(++seed, size);
    const Result& result = device.solve(theta);
    EXPECT_EQ(result.status, Status::solved) << size;
    EXPECT_LT(fixtures::relative_error(result.x, host.solve(theta).x), 1e-8) << size;
  }
}

// The most rows whose tiles fit in registers, and the most of all.
TEST(OpenclDevice, TunedKernelWorksAtItsLimits) {
  for (const std::size_t m : {156, 256}) {
    const Problem problem = parametric_problem(21, m);
    Settings settings = device_settings(Kernel::tuned, Precision::f32);
    settings.iterations = 1001;
    const Vector theta = fixtures::random_theta(1, 0.6);
    EXPECT_LT(fixtures::relative_error(Solver(problem, settings).solve(theta).x,
                                       Solver(problem).solve(theta).x),
              1e-4);
  }
}

// Too many rows to keep GG'.
TEST(OpenclDevice, GeneralKernelTakesManyRows) {
  const Problem problem = parametric_problem(45, 6001);
  Settings settings = device_settings(Kernel::general, Precision::f64);
  settings.iterations = 40;
  const Vector theta = fixtures::random_theta(1);
  Solver host(problem, {.backend = Backend::reference, .iterations = 40});
  EXPECT_LT(fixtures::relative_error(Solver(problem, settings).solve(theta).x, host.solve(theta).x),
            1e-10);
}

TEST(OpenclDevice, ServesSeveralThreads) {
  const Problem problem = parametric_problem(11, 29);
  std::array<std::jthread, 4> threads;
  for (unsigned seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&problem, seed] {
      Solver device(problem, device_settings(Kernel::automatic, Precision::f64));
      Solver host(problem);
      for (unsigned sample = 0; sample < 10; ++sample) {
        const Vector theta = fixtures::random_theta(10 * seed + sample);
        EXPECT_LT(fixtures::relative_error(device.solve(theta).x, host.solve(theta).x), 1e-6);
      }
    });
  }
}

// Stands for a miscompiled kernel.
class OneIterationShort final : public qp::BackendInterface {
 public:
  explicit OneIterationShort(const qp::Plan& plan)
      : backend_(reference::make_backend(plan, Precision::f32)) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    if (budget.stop_early) return backend_->iterate(sample, budget, lambda);
    backend_->iterate(sample, {.iterations = budget.iterations - 1}, lambda);
    return {.iterations = budget.iterations};
  }

 private:
  std::unique_ptr<qp::BackendInterface> backend_;
};

TEST(KnownAnswer, TellsRightFromWrong) {
  const auto plan = qp::make_plan(parametric_problem(11, 29));
  OneIterationShort wrong(*plan);
  EXPECT_FALSE(gives_known_answers(wrong, *plan, Precision::f32));
  EXPECT_TRUE(
      gives_known_answers(*reference::make_backend(*plan, Precision::f32), *plan, Precision::f32));
}

}  // namespace
}  // namespace dfgm::gpu
