#include "batch/fixtures.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <future>

#include "qp/floating_point.hpp"
#include "qp/gradient/cpu.hpp"
#include "support/draws.hpp"

namespace dfgm::testing {
namespace {

class ImitatedDevice final : public qp::BatchBackend {
 public:
  ImitatedDevice(const Imitation& imitation, const qp::Plan& plan, Precision precision)
      : imitation_(imitation), pieces_(imitation.slots) {
    for (Piece& piece : pieces_) {
      piece.backend = cpu::make_backend(plan, precision);
      piece.requests.resize(imitation.capacity);
    }
  }

  [[nodiscard]] std::size_t slots() const noexcept override { return imitation_.slots; }
  [[nodiscard]] std::size_t capacity() const noexcept override { return imitation_.capacity; }

  void put(std::size_t slot, std::size_t index, const qp::Sample& sample, double floor,
           std::span<const double> lambda) noexcept override {
    EXPECT_FALSE(pieces_[slot].outcome.valid()) << "the slot is still running";
    const auto copy = [](std::span<const double> all) { return Vector(all.begin(), all.end()); };
    pieces_[slot].requests[index] = {copy(sample.x0), copy(sample.lo), copy(sample.hi),
                                     copy(lambda), floor};
  }

  void start(std::size_t slot, std::size_t count, const qp::Budget& budget) noexcept override {
    Piece& piece = pieces_[slot];
    piece.outcome = std::async(std::launch::async, [=, this, &piece, number = started_++] {
      if (imitation_.fails(number)) return false;
      const qp::FloatingPointMode mode;
      for (Request& request : std::span(piece.requests).first(count)) {
        qp::Budget own = budget;
        own.floor = request.floor;
        request.iterations =
            piece.backend->iterate({request.x0, request.lo, request.hi}, own, request.lambda)
                .iterations;
      }
      return true;
    });
  }

  bool wait(std::size_t slot) noexcept override { return pieces_[slot].outcome.get(); }

  int get(std::size_t slot, std::size_t index, std::span<double> lambda) const noexcept override {
    const Request& request = pieces_[slot].requests[index];
    std::ranges::copy(request.lambda, lambda.begin());
    return request.iterations;
  }

 private:
  struct Request {
    Vector x0, lo, hi, lambda;
    double floor = 0;
    int iterations = 0;
  };
  struct Piece {
    std::unique_ptr<qp::BackendInterface> backend;
    std::vector<Request> requests;
    std::future<bool> outcome;
  };

  Imitation imitation_;
  std::vector<Piece> pieces_;
  std::atomic<std::size_t> started_ = 0;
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
  solver::Fleet fleet;
  for (const Imitation& imitation : devices) {
    fleet.devices.push_back({static_cast<int>(fleet.devices.size())});
    fleet.lanes.push_back(solver::make_iterating_lane(
        std::make_unique<ImitatedDevice>(imitation, *plan, settings.precision), *plan,
        imitation.lead_in));
  }
  return {plan, settings, std::move(fleet)};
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
