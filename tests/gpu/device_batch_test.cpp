// Solver::solve_batch_on_device, with a user's pointers and streams.
#include <gmock/gmock.h>

#include <cstring>

#include "device/cuda/driver.hpp"
#include "dfgm/dfgm.hpp"
#include "gpu/arrays_fixtures.hpp"
#include "gpu/fixtures.hpp"
#include "solver/backends.hpp"
#include "support/device_vector.hpp"
#include "support/draws.hpp"
#include "support/test_device.hpp"

namespace dfgm::gpu::fixtures {
namespace {

using testing::DeviceVector;
using ::testing::Each;

auto throws(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

template <class T>
std::vector<T> flattened(const std::vector<Vector>& rows) {
  std::vector<T> entries;
  for (const Vector& row : rows) entries.insert(entries.end(), row.begin(), row.end());
  return entries;
}

class OnDevice : public ::testing::Test {
 protected:
  static constexpr std::size_t n = 13, m = 37, p = parameter_count, count = 35;

  void SetUp() override {
    DFGM_SKIP_WITHOUT(Backend::cuda);
    Settings on_cuda{.backend = Backend::cuda, .device = settings.device};
    runtime = solver::open_device(on_cuda);
    status.emplace(*runtime, count, Status::unbounded);
    theta.emplace(*runtime, flattened<double>(samples.theta));
  }

  [[nodiscard]] DeviceInput all_theta() const { return {theta->data(), count, p}; }

  Problem problem = parametric_problem(n, m);
  Samples samples = parametric_samples(count);
  Settings settings{
      .precision = Precision::f32, .iterations = 400, .device = testing::test_device()};
  std::shared_ptr<Runtime> runtime;
  std::optional<DeviceVector<Status>> status;
  std::optional<DeviceVector<double>> theta;
};

TEST_F(OnDevice, FillsEveryFieldAndMayStartFromItsOwnY) {
  DeviceVector<double> x(*runtime, count * n);
  DeviceVector<double> y(*runtime, count * m);
  DeviceVector<double> table(*runtime, count * 6, -1);
  DeviceVector<int> iterations(*runtime, count);
  const DeviceBatchResult result{.status = status->span(),
                                 .x = DeviceOutput(x.data(), count, n),
                                 .y = DeviceOutput(y.data(), count, m),
                                 .objective = DeviceOutput(table.data(), count, 1, 6),
                                 .iterations = iterations.span(),
                                 .residuals = DeviceOutput(table.data() + 1, count, 3, 6),
                                 .violation = DeviceOutput(table.data() + 4, count, 1, 6),
                                 .error_bound = DeviceOutput(table.data() + 5, count, 1, 6)};
  Solver(problem, settings).solve_batch_on_device(all_theta(), result);
  EXPECT_THAT(status->content(), Each(Status::solved));
  const std::vector<Result> optima = results_on_host(problem, {}, samples);
  const Vector found = x.content();
  const Vector numbers = table.content();
  const std::vector<int> counts = iterations.content();
  for (std::size_t k = 0; k < count; ++k) {
    const double error = testing::distance(std::span(found).subspan(k * n, n), optima[k].x);
    EXPECT_LT(error, 1e-4);
    EXPECT_EQ(counts[k], testing::max_abs(optima[k].y) == 0 ? 0 : 400);
    EXPECT_NEAR(numbers[6 * k], optima[k].objective, 1e-4);
    for (std::size_t j = 1; j < 5; ++j) EXPECT_NEAR(numbers[6 * k + j], 0, 1e-4);
    EXPECT_GE(numbers[6 * k + 5] + 1e-12, error);
  }

  settings.iterations = 1;
  Solver brief(problem, settings);
  brief.solve_batch_on_device(all_theta(), result, {.warm_start = DeviceInput(y.data(), count, m)});
  EXPECT_LT(testing::distance(x.content(), found), 1e-4);
  brief.solve_batch_on_device(all_theta(), result);
  EXPECT_GT(testing::distance(x.content(), found), 0.1);
}

TEST_F(OnDevice, TheErrorBoundHoldsBeyondTheRangeOfAFloat) {
  const DeviceVector<double> q(*runtime, Vector{-1e45, -1e-50});
  DeviceVector<float> x(*runtime, 2);
  DeviceVector<float> bound(*runtime, 2);
  Solver({.P = {{1}}}, settings)
      .solve_batch_on_device({q.data(), 2, 1}, {}, {},
                             {.status = status->span().first(2),
                              .x = DeviceOutput(x.data(), 2, 1),
                              .error_bound = DeviceOutput(bound.data(), 2, 1)});
  EXPECT_GE(bound.content()[0], std::abs(x.content()[0] - 1e45));
  EXPECT_GE(bound.content()[1], std::abs(x.content()[1] - 1e-50));
}

TEST_F(OnDevice, TakesFloatsOddOffsetsAndOneRowForAll) {
  testing::Draws draws(1);
  std::vector<float> q(1 + count * (n + 2));
  for (float& entry : q) entry = static_cast<float>(draws.between(-1, 1));
  for (std::size_t j = 1; j <= n; ++j)
    q[j] /= 64;  // x₀ is the answer, and exact until it is rounded
  const DeviceVector<float> device_q(*runtime, q);
  const DeviceVector<float> l(*runtime, m, -0.5F);
  const DeviceVector<double> u(*runtime, m, 0.25);
  DeviceVector<float> x(*runtime, count * n);
  DeviceVector<float> bound(*runtime, count);
  Solver solver(problem, settings);
  for (const std::size_t rows : {std::size_t{1}, count}) {  // the scratch memory must grow
    solver.solve_batch_on_device({device_q.data() + 1, rows, n, n + 2}, {l.data(), 1, m},
                                 {u.data(), rows, m, 0},
                                 {.status = status->span().first(rows),
                                  .x = DeviceOutput(x.data(), rows, n),
                                  .error_bound = DeviceOutput(bound.data(), rows, 1)});
  }
  EXPECT_THAT(status->content(), Each(Status::solved));
  const std::vector<float> found = x.content();
  Solver exact(problem);
  for (std::size_t k = 0; k < count; ++k) {
    const float* row = &q[1 + k * (n + 2)];
    const Result& optimum = exact.solve(Vector(row, row + n), Vector(m, -0.5), Vector(m, 0.25));
    const double error = testing::distance(Vector(&found[k * n], &found[k * n] + n), optimum.x);
    EXPECT_LT(error, 1e-4);
    EXPECT_LE(error, bound.content()[k]);
  }
}

// θ is NaN until a stream that is kept busy has uploaded it.
TEST_F(OnDevice, WaitsForTheCallersStream) {
  Solver solver(problem, settings);
  solver.solve_batch_on_device(all_theta(), {status->span()});
  const std::size_t bytes = count * p * sizeof(double);
  const auto pinned = runtime->allocate_on_host(bytes);
  std::memcpy(pinned->host(), theta->content().data(), bytes);
  const std::size_t ballast_bytes = std::size_t{testing::on_real_gpu() ? 1024U : 16U} << 20;
  const auto ballast = runtime->allocate(ballast_bytes);

  const cuda::Driver& api = cuda::driver();
  CUcontext context = nullptr;
  CUdevice device = 0;
  const int ordinal = settings.device
                          ? *settings.device - static_cast<int>(std::ranges::count(
                                                   devices(), Backend::opencl, &Device::backend))
                          : 0;
  ASSERT_EQ(api.cuDeviceGet(&device, ordinal), CUDA_SUCCESS);
  ASSERT_EQ(api.cuDevicePrimaryCtxRetain(&context, device), CUDA_SUCCESS);
  const cuda::Current current(context);
  CUstream own = nullptr;
  ASSERT_EQ(api.cuStreamCreate(&own, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  for (CUstream stream : {own, CUstream{}}) {
    if (stream == nullptr && !testing::on_real_gpu()) break;  // the emulator has no default stream
    const DeviceVector<double> late(*runtime, count * p, std::nan(""));
    for (int pass = 0; pass < 16; ++pass) {
      api.cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(ballast->pointer()), 1, ballast_bytes,
                          stream);
    }
    api.cuMemcpyHtoDAsync(reinterpret_cast<CUdeviceptr>(late.data()), pinned->host(), bytes,
                          stream);
    solver.solve_batch_on_device({late.data(), count, p}, {status->span()}, {.stream = stream});
    EXPECT_THAT(status->content(), Each(Status::solved));
  }
  api.cuStreamDestroy(own);
}

TEST_F(OnDevice, RefusesAWrongPointerBeforeItWritesAnything) {
  Solver solver(problem, settings);
  const auto with_theta = [&](const double* data, std::size_t stride = p) {
    return [&, data, stride] {
      solver.solve_batch_on_device({data, count, p, stride}, {status->span()});
    };
  };
  const Vector on_host(count * p);
  const auto pinned = runtime->allocate_on_host(count * p * sizeof(double));
  EXPECT_THAT(with_theta(on_host.data()), throws("theta does not point to a CUDA device's memory"));
  EXPECT_THAT(with_theta(reinterpret_cast<double*>(pinned->host())), throws("it is on the host"));
  EXPECT_THAT(with_theta(nullptr), throws("theta is a null pointer"));
  EXPECT_THAT(with_theta(theta->data() + 1),
              throws("theta needs 1400 bytes, but its allocation ends after 1392"));
  EXPECT_THAT(with_theta(theta->data(), p + 1), throws("its allocation ends"));
  EXPECT_THAT(with_theta(theta->data(), -p), throws("the stride of theta is"));
  const std::byte* odd = reinterpret_cast<const std::byte*>(theta->data()) + 4;
  EXPECT_THAT(with_theta(reinterpret_cast<const double*>(odd)), throws("theta is not aligned"));
  std::vector<Status> statuses(count);
  EXPECT_THAT([&] { solver.solve_batch_on_device(all_theta(), {statuses}); },
              throws("status does not point"));
  EXPECT_THAT(status->content(), Each(Status::unbounded));

  with_theta(theta->data())();
  EXPECT_THAT(status->content(), Each(Status::solved));
}

TEST_F(OnDevice, RefusesWrongShapesAndOverlaps) {
  Solver solver(problem, settings);
  DeviceVector<double> room(*runtime, 2 * count * m);
  const auto with = [&](DeviceBatchResult result, DeviceBatchOptions options = {}) {
    result.status = status->span();
    return [&, result, options] { solver.solve_batch_on_device(all_theta(), result, options); };
  };
  const DeviceOutput y(room.data(), count, m);
  EXPECT_THAT(with({.x = y}), throws("x has 37 columns, but must have 13"));
  EXPECT_THAT(with({.x = DeviceOutput(room.data(), 1, n)}),
              throws("x has 1 rows, but must have 35"));
  EXPECT_THAT(with({.x = DeviceOutput(room.data(), count, n, n - 1)}),
              throws("the stride of x is 12"));
  EXPECT_THAT(with({.iterations = std::span<int>()}), throws("iterations has 0 entries"));
  EXPECT_THAT(with({}, {.warm_start = DeviceInput(room.data(), 2, m)}),
              throws("warm_start has 2 rows, but must have 1, or 35"));
  EXPECT_THAT(with({.y = y}, {.warm_start = DeviceInput(room.data(), 1, m)}),
              throws("y overlaps warm_start"));
  EXPECT_THAT(with({.y = y}, {.warm_start = DeviceInput(room.data() + m, count, m)}),
              throws("y overlaps warm_start"));
  EXPECT_THAT(with({.y = y, .objective = DeviceOutput(room.data() + m - 1, count, 1, m)}),
              throws("objective overlaps y"));
  EXPECT_THAT(with({.objective = DeviceOutput(theta->data(), count, 1)}),
              throws("objective overlaps theta"));
  EXPECT_THAT(status->content(), Each(Status::unbounded));
  EXPECT_NO_THROW(solver.solve_batch_on_device({theta->data(), 0, p}, {}));
}

TEST_F(OnDevice, RefusesWhatItCannotDoAndFollowsAnUpdate) {
  const auto with = [&](const Settings& other) {
    return
        [&, other] { Solver(problem, other).solve_batch_on_device(all_theta(), {status->span()}); };
  };
  EXPECT_THAT(with({}), throws("needs a fixed budget"));
  EXPECT_THAT(with({.backend = Backend::cpu, .iterations = 1}),
              throws("backend is cpu, but only cuda"));

  Solver solver(problem, settings);
  solver.solve_batch_on_device(all_theta(), {status->span()});
  solver.update({.P = {{2}}});
  EXPECT_THAT([&] { solver.solve_batch_on_device(all_theta(), {status->span()}); },
              throws("the problem has no parameters"));
  DeviceVector<double> x(*runtime, count);
  solver.solve_batch_on_device({theta->data(), count, 1, p}, {}, {},
                               {status->span(), DeviceOutput(x.data(), count, 1)});
  EXPECT_DOUBLE_EQ(x.content()[7], -samples.theta[7][0] / 2);
}

}  // namespace
}  // namespace dfgm::gpu::fixtures
