#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>

#include "dfgm/batch.hpp"
#include "qp/plan.hpp"
#include "solver/engine.hpp"

namespace dfgm::solver {

/// q, l and u, or else θ.
struct BatchInput {
  MatrixView q{}, l{}, u{};
  std::optional<MatrixView> theta{};
};

/// The problems [first, end).
struct Range {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const noexcept { return end - first; }
};

/// Throws `Error` on a wrong shape.
std::size_t problem_count(const qp::Plan& plan, const BatchInput& input,
                          std::optional<MatrixView> warm_start);

/// One call's problems, and the room for their results. Threads may work on different problems at
/// once.
class Job {
 public:
  static constexpr std::chrono::milliseconds report_period{100};

  /// Throws `Error` on a wrong shape.
  Job(const qp::Plan& plan, const BatchInput& input, const BatchOptions& options,
      BatchResult&& reuse);

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] const BatchInput& input() const noexcept { return input_; }
  [[nodiscard]] const std::optional<MatrixView>& warm_start() const noexcept { return warm_start_; }
  BatchResult& result() noexcept { return result_; }

  /// Gives the engine the problem's start, so that nothing it did before has any effect.
  qp::Instance::Data load(std::size_t problem, Engine& engine) const noexcept;
  /// On the host alone.
  void solve(Range problems, Engine& engine) noexcept;
  void store(std::size_t problem, const Result& result) noexcept;
  void store_device_error(Range problems) noexcept;
  /// Adds to the problems that are done. The caller's thread, 0, reports them now and then.
  void advance(std::size_t thread, std::size_t problems);

 private:
  [[nodiscard]] bool reads_from(const BatchResult& old) const noexcept;

  BatchInput input_;
  std::optional<MatrixView> warm_start_;
  const std::function<void(std::size_t)>& progress_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  std::atomic<std::size_t> done_ = 0;
  std::size_t count_ = 0;
  BatchResult old_;  // kept alive where an input lies in it
  BatchResult result_;
};

/// A copy of one problem's part.
Result result_at(const BatchResult& results, std::size_t problem);

/// A problem's row of an argument, of which a single row stands for all.
inline std::span<const double> row_of(MatrixView rows, std::size_t problem) noexcept {
  return rows.row(rows.rows() == 1 ? 0 : problem);
}

}  // namespace dfgm::solver
