#include "gpu/arrays_fixtures.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "gpu/fixtures.hpp"
#include "qp/gradient/reference.hpp"
#include "solver/backends.hpp"
#include "solver/engine.hpp"

namespace dfgm::gpu::fixtures {
namespace {

constexpr double untouched = -777;

template <class T>
std::vector<T> downloaded(Queue& queue, const Buffer& buffer, std::size_t count) {
  std::vector<T> content(count);
  queue.download(buffer, 0, std::as_writable_bytes(std::span(content)));
  EXPECT_TRUE(queue.finish()) << queue.failure();
  return content;
}

class ReferenceKernel final : public BatchKernel {
 public:
  ReferenceKernel(const qp::Plan& plan, Precision precision)
      : n_(plan.n),
        m_(plan.m),
        precision_(precision),
        backend_(reference::make_backend(plan, precision)) {}

  [[nodiscard]] std::size_t scratch_bytes(std::size_t /*count*/) const noexcept override {
    return 0;
  }
  [[nodiscard]] std::size_t full_load() const noexcept override { return 1; }

  void enqueue(Queue& queue, const BatchArrays& arrays, std::size_t count,
               const qp::Budget& budget) noexcept override {
    const auto fetch = [&](const Buffer* buffer, std::size_t cols) {
      Matrix rows(count, cols);
      const Bytes bytes =
          downloaded<std::byte>(queue, *buffer, count * cols * real_bytes(precision_));
      load_reals(bytes.data(), precision_, {rows.data(), count * cols});
      return rows;
    };
    const Matrix x0 = fetch(arrays.x0, round_up(n_, 4));
    const Matrix lo = fetch(arrays.lo, round_up(m_, 4));
    const Matrix hi = fetch(arrays.hi, lo.cols());
    const Matrix floors = fetch(arrays.floor, 1);
    Matrix lambda = fetch(arrays.lambda, lo.cols());
    std::vector iterations = downloaded<std::int32_t>(queue, *arrays.iterations, count);
    for (std::size_t k = 0; k < count; ++k) {
      if (iterations[k] > 0) continue;
      qp::Budget own = budget;
      own.iterations += iterations[k];
      own.floor = floors(k, 0);
      const qp::Sample sample{x0.row(k).first(n_), lo.row(k).first(m_), hi.row(k).first(m_)};
      iterations[k] =
          backend_->iterate(sample, own, lambda.row(k).first(m_)).iterations - iterations[k];
    }
    Bytes bytes(count * lambda.cols() * real_bytes(precision_));
    store_reals({lambda.data(), count * lambda.cols()}, precision_, bytes.data());
    queue.upload(*arrays.lambda, 0, bytes);
    queue.upload(*arrays.iterations, 0, std::as_bytes(std::span(iterations)));
    EXPECT_TRUE(queue.finish());
  }

 private:
  std::size_t n_, m_;
  Precision precision_;
  std::unique_ptr<qp::BackendInterface> backend_;
};

// Arrays on the device with a gap after each row, and a row too many.
class GappedArrays {
 public:
  explicit GappedArrays(std::size_t count) : count_(count) {}

  Array input(const std::vector<Vector>& rows) {
    if (rows.empty()) return {};
    Matrix content = blank(rows[0].size());
    for (std::size_t k = 0; k < count_; ++k) std::ranges::copy(rows.at(k), content.row(k).begin());
    return add(content);
  }

  Array output(std::size_t cols) { return add(blank(cols)); }

  std::vector<Vector> rows_of(const Array& array) {
    const Vector content = downloaded<double>(*queue_, *array.buffer, (count_ + 1) * array.stride);
    std::vector<Vector> rows(count_);
    std::size_t strays = 0;
    for (std::size_t at = 0; at < content.size(); ++at) {
      if (at / array.stride < count_ && (at + 1) % array.stride != 0) {
        rows[at / array.stride].push_back(content[at]);
      } else if (content[at] != untouched) {
        ++strays;
      }
    }
    EXPECT_EQ(strays, 0);
    return rows;
  }

  std::vector<std::int32_t> integers_of(const Buffer* buffer) {
    return downloaded<std::int32_t>(*queue_, *buffer, count_);
  }

 private:
  [[nodiscard]] Matrix blank(std::size_t cols) const {
    Matrix content(count_ + 1, cols + 1);
    std::fill_n(content.data(), content.rows() * content.cols(), untouched);
    return content;
  }

  Array add(const Matrix& content) {
    const std::span entries(content.data(), content.rows() * content.cols());
    buffers_.push_back(uploaded(runtime_under_test(), *queue_, std::as_bytes(entries)));
    return {buffers_.back().get(), content.cols()};
  }

  std::size_t count_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::unique_ptr<Queue> queue_ = runtime_under_test().make_queue(false);
};

Vector numbers_of(const Result& result) {
  Vector numbers{result.objective,
                 result.violation,
                 result.residuals.violation,
                 result.residuals.complementarity,
                 result.residuals.stationarity,
                 result.error_bound};
  numbers.insert(numbers.end(), result.x.begin(), result.x.end());
  numbers.insert(numbers.end(), result.y.begin(), result.y.end());
  return numbers;
}

}  // namespace

void Samples::add(const testing::Qp& qp) {
  q.push_back(qp.q);
  l.push_back(qp.l);
  u.push_back(qp.u);
}

Samples parametric_samples(std::size_t count) {
  Samples samples;
  for (unsigned k = 0; k < count; ++k)
    samples.theta.push_back(random_theta(k, 0.01 + 0.5 * (k % 5)));
  return samples;
}

Runtime& runtime_under_test() {
  Settings settings = device_settings(Kernel::automatic, Precision::f64);
  return *solver::open_device(settings);
}

std::unique_ptr<BatchKernel> reference_kernel(const qp::Plan& plan, Precision precision) {
  return std::make_unique<ReferenceKernel>(plan, precision);
}

ArraySolver solver_with(const qp::Plan& plan, const Settings& settings,
                        std::unique_ptr<BatchKernel> kernel) {
  Runtime& runtime = runtime_under_test();
  return {runtime,           plan,
          settings,          solver::tolerance_of(settings),
          std::move(kernel), choose_array_kernels(runtime.device(), runtime.architecture(), plan)};
}

std::vector<Result> results_on_device(const ArraySolver& solver, const qp::Plan& plan,
                                      const Samples& samples, std::size_t capacity) {
  const std::size_t count = samples.count();
  GappedArrays arrays(count);
  const ArrayOutputs out{arrays.output(0).buffer, arrays.output(0).buffer, arrays.output(plan.n),
                         arrays.output(plan.m),   arrays.output(1),        arrays.output(3),
                         arrays.output(1),        arrays.output(1)};
  ArrayWorker(solver, std::min(capacity, count))
      .solve({arrays.input(samples.q), arrays.input(samples.l), arrays.input(samples.u),
              arrays.input(samples.theta), arrays.input(samples.start)},
             out, count);

  const auto status = arrays.integers_of(out.status);
  const auto iterations = arrays.integers_of(out.iterations);
  const auto x = arrays.rows_of(out.x);
  const auto y = arrays.rows_of(out.y);
  const auto objective = arrays.rows_of(out.objective);
  const auto residuals = arrays.rows_of(out.residuals);
  const auto violation = arrays.rows_of(out.violation);
  const auto error_bound = arrays.rows_of(out.error_bound);
  std::vector<Result> results;
  results.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    results.push_back({static_cast<Status>(status[k]),
                       x[k],
                       y[k],
                       objective[k][0],
                       iterations[k],
                       {residuals[k][0], residuals[k][1], residuals[k][2]},
                       violation[k][0],
                       error_bound[k][0]});
  }
  return results;
}

std::vector<Result> results_on_device(const Problem& problem, const Settings& settings,
                                      const Samples& samples) {
  const auto plan = qp::make_plan(problem);
  return results_on_device(
      solver_with(*plan, settings, reference_kernel(*plan, settings.precision)), *plan, samples);
}

std::vector<Result> results_on_host(const Problem& problem, Settings settings,
                                    const Samples& samples) {
  settings.backend = Backend::reference;
  settings.device.reset();
  solver::Engine engine(qp::make_plan(problem), settings);
  std::vector<Result> results;
  for (std::size_t k = 0; k < samples.count(); ++k) {
    engine.reset();
    if (!samples.start.empty() &&
        std::isfinite(std::reduce(samples.start[k].begin(), samples.start[k].end()))) {
      engine.warm_start(samples.start[k]);
    }
    results.push_back(samples.theta.empty() ? engine.solve(samples.q[k], samples.l[k], samples.u[k])
                                            : engine.solve(samples.theta[k]));
  }
  return results;
}

void expect_agreement(const std::vector<Result>& found, const std::vector<Result>& expected,
                      double accuracy) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    SCOPED_TRACE(::testing::Message() << "sample " << k);
    EXPECT_EQ(to_string(found[k].status), to_string(expected[k].status));
    EXPECT_EQ(found[k].iterations, expected[k].iterations);
    const Vector own = numbers_of(found[k]);
    const Vector host = numbers_of(expected[k]);
    ASSERT_EQ(own.size(), host.size());
    for (std::size_t j = 0; j < own.size(); ++j) {
      // The error bound is the square root of a gap. Next to the optimum, rounding decides whether
      // a feasible point is found for it.
      if (j == 5 && std::isinf(own[j]) != std::isinf(host[j]) && std::min(own[j], host[j]) < 1e-5)
        continue;
      const double allowed =
          (j == 5 ? 10 * std::sqrt(accuracy) : accuracy) * (1 + std::abs(host[j]));
      const bool same = own[j] == host[j] || (std::isnan(own[j]) && std::isnan(host[j]));
      ASSERT_TRUE(same || (std::isfinite(host[j]) && std::abs(own[j] - host[j]) <= allowed))
          << "number " << j << " is " << own[j] << ", and " << host[j] << " on the host";
    }
  }
}

bool same_bits(const Result& a, const Result& b) {
  const Vector first = numbers_of(a);
  const Vector second = numbers_of(b);
  return a.status == b.status && a.iterations == b.iterations && first.size() == second.size() &&
         std::memcmp(first.data(), second.data(), first.size() * sizeof(double)) == 0;
}

}  // namespace dfgm::gpu::fixtures
