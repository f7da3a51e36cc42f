// What can be promised of an iterate that is not optimal.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "qp/aligned.hpp"
#include "qp/instance.hpp"
#include "qp/plan.hpp"

namespace dfgm::qp {

/// Bounds the distance to the optimum by the duality gap. Only the constructor allocates.
class ErrorBound {
 public:
  explicit ErrorBound(const Plan& plan);

  /// ‖x − x*‖∞ at most, from the multipliers that the instance has verified. Infinite if no
  /// feasible point is found near x, or P is singular.
  double of(std::span<const double> x, Instance& instance) noexcept;

 private:
  struct HardRow {
    std::uint32_t row;
    std::uint32_t last_column;
  };

  bool find_feasible_point(std::span<const double> x, const Instance& instance) noexcept;
  [[nodiscard]] double row_gaps(const core::Work& work) const noexcept;

  const Plan& plan_;
  std::vector<HardRow> hard_rows_;  // by their last non-zero column
  Aligned<double> feasible_, values_, dual_x_, difference_, P_difference_;
};

/// See `Solver::iterations_for`.
std::optional<int> iterations_for(const Plan& plan, double accuracy,
                                  std::span<const double> y_bound, bool warm_start);

}  // namespace dfgm::qp
