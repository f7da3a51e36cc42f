// What can be promised of an iterate that is not optimal.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "qp/aligned.hpp"
#include "qp/momentum.hpp"
#include "qp/plan.hpp"
#include "qp/workspace.hpp"

namespace dfgm::qp {

/// Bounds the distance to the optimum by the duality gap. Only the constructor allocates.
class ErrorBound {
 public:
  /// The workspace must outlive this.
  explicit ErrorBound(Workspace& workspace);
  /// On the cached form, with `Plan::H_diagonal` and `Plan::H_norm`.
  ErrorBound(Workspace& workspace, double H_diagonal, double H_norm);

  /// On the lazy form, this must come between an update and `of`.
  void read_lazy_form() noexcept;

  /// ‖x − x*‖∞ at most, from the multipliers that the workspace has verified. Infinite if no
  /// feasible point is found near x, or P is singular.
  double of(std::span<const double> x) noexcept;

 private:
  void order_hard_rows() noexcept;
  bool find_feasible_point(std::span<const double> x) noexcept;
  [[nodiscard]] double row_gaps() const noexcept;

  Workspace& workspace_;
  const core::Work& work_ = workspace_.work();
  const core::Data& data_ = work_.data;
  std::size_t n_ = data_.n;
  double H_diagonal_ = 0, H_norm_ = 0;
  std::vector<std::pair<int, int>> hard_rows_;  // the last non-zero column and the row, sorted
  Aligned<double> norm_, values_, feasible_, dual_x_, difference_, P_difference_;
};

/// See `Solver::iterations_for`. A supplied start may lie beyond `y_bound`.
std::optional<int> iterations_for(const Plan& plan, double accuracy,
                                  std::span<const double> y_bound, bool warm_start,
                                  bool has_supplier);

}  // namespace dfgm::qp
