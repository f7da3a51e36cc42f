#include "batch/fixtures.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <future>

#include "qp/floating_point.hpp"
#include "qp/gradient/cpu.hpp"
#include "solver/batch/choice.hpp"
#include "support/draws.hpp"

namespace dfgm::testing {
namespace {

class ImitatedSlot final : public qp::BatchBackend {
 public:
  /// `started` counts the pieces of all the device's slots.
  ImitatedSlot(const Imitation& imitation, const qp::Plan& plan, Precision precision,
               std::atomic<std::size_t>& started)
      : imitation_(imitation),
        backend_(cpu::make_backend(plan, precision)),
        requests_(imitation.capacity),
        started_(started) {}

  void put(std::size_t index, const qp::Sample& sample, double floor,
           std::span<const double> lambda) noexcept override {
    EXPECT_FALSE(outcome_.valid()) << "the slot is still running";
    const auto copy = [](std::span<const double> all) { return Vector(all.begin(), all.end()); };
    requests_[index] = {copy(sample.x0), copy(sample.lo), copy(sample.hi), copy(lambda), floor};
  }

  void start(std::size_t count, const qp::Budget& budget) noexcept override {
    outcome_ = std::async(std::launch::async, [=, this, number = started_++] {
      if (imitation_.fails(number)) return false;
      const qp::FloatingPointMode mode;
      for (Request& request : std::span(requests_).first(count)) {
        qp::Budget own = budget;
        own.floor = request.floor;
        request.iterations =
            backend_->iterate({request.x0, request.lo, request.hi}, own, request.lambda).iterations;
      }
      return true;
    });
  }

  bool wait() noexcept override { return outcome_.get(); }

  int get(std::size_t index, std::span<double> lambda) const noexcept override {
    std::ranges::copy(requests_[index].lambda, lambda.begin());
    return requests_[index].iterations;
  }

 private:
  struct Request {
    Vector x0, lo, hi, lambda;
    double floor = 0;
    int iterations = 0;
  };

  Imitation imitation_;
  std::unique_ptr<qp::BackendInterface> backend_;
  std::vector<Request> requests_;
  std::atomic<std::size_t>& started_;
  std::future<bool> outcome_;
};

Matrix repeated(const Vector& row, std::size_t count) {
  return Matrix::from_strided(row.data(), count, row.size(), 0, 1);
}

std::vector<std::uint64_t> bits_of(const Result& result) {
  Vector all{result.objective,
             result.violation,
             result.error_bound,
             result.residuals.violation,
             result.residuals.complementarity,
             result.residuals.stationarity};
  all.insert(all.end(), result.x.begin(), result.x.end());
  all.insert(all.end(), result.y.begin(), result.y.end());
  std::vector<std::uint64_t> bits;
  for (const double number : all) bits.push_back(std::bit_cast<std::uint64_t>(number));
  return bits;
}

}  // namespace

Problems Problems::chosen(const std::vector<std::size_t>& rows) const {
  const auto pick = [&](const Matrix& from) {
    Matrix picked(rows.size(), from.cols());
    for (std::size_t k = 0; k < rows.size(); ++k) {
      std::ranges::copy(from.row(rows[k]), picked.row(k).begin());
    }
    return picked;
  };
  return {problem, pick(q), pick(l), pick(u)};
}

Problems copies_of(const Qp& qp, std::size_t count) {
  return {qp.problem, repeated(qp.q, count), repeated(qp.l, count), repeated(qp.u, count)};
}

Problems variations_of(const Qp& qp, std::size_t count) {
  Problems all = copies_of(qp, count);
  Draws draws(count);
  for (std::size_t k = 0; k < count; ++k) {
    for (double& entry : all.q.row(k)) entry *= k % 8 == 7 ? 1e307 : draws.between(0.5, 1.5);
    if (k % 8 == 3) all.q(k, 0) = nan;
    for (std::size_t i = 0; i < qp.l.size(); ++i) {
      if (qp.l[i] == qp.u[i] && std::ranges::count(qp.problem.equalities, i) > 0) continue;
      if (k % 8 == 1) all.l(k, i) = -inf, all.u(k, i) = inf;
      if (k % 8 == 5) all.l(k, i) = 1, all.u(k, i) = 0;
    }
  }
  return all;
}

Problems mixed_problems(std::size_t count) {
  return variations_of(plant({.n = 9, .m = 21, .active = 6, .soft = 9, .equalities = 2}), count);
}

::testing::AssertionResult identical(const Result& a, const Result& b) {
  if (a.status == b.status && a.iterations == b.iterations && bits_of(a) == bits_of(b)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << a.status << " after " << a.iterations << " against " << b.status << " after "
         << b.iterations << ", with x " << distance(a.x, b.x) << " apart";
}

::testing::AssertionResult identical(const BatchResult& a, const BatchResult& b) {
  if (a.status.size() != b.status.size()) return ::testing::AssertionFailure() << "counts differ";
  for (std::size_t k = 0; k < a.status.size(); ++k) {
    ::testing::AssertionResult same = identical(result_at(a, k), result_at(b, k));
    if (!same) return same << ", in problem " << k;
  }
  return ::testing::AssertionSuccess();
}

solver::Batch batch_on(const std::vector<Imitation>& devices, const Problem& problem,
                       const Settings& settings) {
  const std::shared_ptr<const qp::Plan> plan = qp::make_plan(problem);
  solver::Devices imitated;
  for (const Imitation& imitation : devices) {
    const auto started = std::make_shared<std::atomic<std::size_t>>(0);
    solver::Worker worker{
        .kernels = started, .capacity = imitation.capacity, .chunk = solver::chunk_size(*plan, {})};
    while (worker.slots.size() < imitation.slots) {
      worker.slots.push_back(solver::make_iterating_slot(
          std::make_unique<ImitatedSlot>(imitation, *plan, settings.precision, *started),
          imitation.capacity, imitation.lead_in));
    }
    imitated.listed.push_back({static_cast<int>(imitated.listed.size())});
    imitated.workers.push_back(std::move(worker));
  }
  return {plan, settings, std::move(imitated)};
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace dfgm::testing
