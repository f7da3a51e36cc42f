// The same drawn closed loops, solved exactly and with budgets.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "design/loops/loops.hpp"
#include "qp/plan.hpp"

namespace dfgm::design {

/// The error E of one value of the QP's variable against the optimum: the root mean square, over
/// all free moves of a plan, of each one's distance from the optimum over its input's range. An
/// input without two bounds has its scale for a range.
using MoveError = std::function<double(std::span<const double>, std::span<const double>)>;
MoveError move_error(const mpc::Blueprint& blueprint);

/// Counts are of steps.
struct ExactLoops {
  std::vector<RunSummary> runs{};
  std::size_t steps = 0, binding = 0, infeasible = 0, rate_relaxed = 0;
  std::size_t stride = 1;  ///< between samples
  std::vector<RecordedStep>
      samples{};  ///< a few dozen of the solved steps in which limits bind, evenly spread
};

/// A row of the table of budgets. Runs that diverge even when solved exactly count for nothing.
struct BudgetRow {
  std::optional<int> iterations{};  ///< unset: the exact method
  /// E over the steps in which limits bind; NaN if there are none.
  double mean_error = 0, worst_error = 0;
  double cost_loss = 0;  ///< over the cost of the exact loops; infinite if a further run diverges
  double violation = 0;  ///< see `RunSummary`
  double worst_time_us = 0;
};

class Trial {
 public:
  /// Runs the exact loops. `settings` give the precision and the start, and the back end for errors
  /// and times.
  Trial(const Draws& draws, std::shared_ptr<const mpc::Blueprint> blueprint,
        const Settings& settings, std::size_t runs, Progress progress);

  [[nodiscard]] const std::shared_ptr<const qp::Plan>& plan() const noexcept { return plan_; }
  [[nodiscard]] const ExactLoops& exact() const noexcept { return exact_; }
  /// With the automatic choices filled in.
  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }

  /// Under the settings' cap on steps, which the loops that it is held against do not have.
  [[nodiscard]] BudgetRow exact_row() const;
  [[nodiscard]] BudgetRow row(int iterations) const;

 private:
  [[nodiscard]] LoopOptions on_cpu(std::optional<int> iterations) const;
  [[nodiscard]] Settings with_budget(std::optional<int> iterations) const;
  void score(const std::vector<RunSummary>& runs, BudgetRow& row) const;
  [[nodiscard]] double worst_time(std::optional<int> iterations) const;

  const Draws& draws_;
  std::shared_ptr<const mpc::Blueprint> blueprint_;
  Settings settings_;
  std::size_t runs_;
  Progress progress_;
  std::shared_ptr<const qp::Plan> plan_;
  ExactLoops exact_;
};

}  // namespace dfgm::design
