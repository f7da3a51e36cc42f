#include "qp/error_bound.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dfgm/error.hpp"
#include "qp/floating_point.hpp"
#include "qp/momentum.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

ErrorBound::ErrorBound(const Plan& plan)
    : plan_(plan),
      feasible_(padded_vector(plan.n)),
      values_(padded_vector(plan.m)),
      dual_x_(feasible_),
      difference_(feasible_),
      P_difference_(feasible_) {
  for (std::uint32_t i = 0; i < plan.m; ++i) {
    if (plan.rows.soft_linear[i] < infinity || plan.rows.norm[i] == 0) continue;
    auto last = static_cast<std::uint32_t>(plan.n - 1);
    while (plan.A_rows(i, last) == 0) --last;
    hard_rows_.push_back({i, last});
  }
  std::ranges::stable_sort(hard_rows_, {}, &HardRow::last_column);
}

// For a feasible f and the minimiser z of the Lagrangian at y, in the norm of P,
//
//     ½‖f − x*‖² + ½‖z − x*‖² ≤ gap = ½‖f − z‖² + Σ row gaps,
//
// so x* lies within √(¼‖f − z‖² + Σ row gaps) of the midpoint, and |v_j| ≤ √H_jj·‖v‖ for every v.
double ErrorBound::of(std::span<const double> x, Instance& instance) noexcept {
  const core::Work& work = instance.work();
  if (plan_.singular || !find_feasible_point(x, instance)) return infinity;
  instance.multiply(work.data.H, work.gradient, -1, work.x, dual_x_.data());
  double to_midpoint = 0;
  for (std::size_t j = 0; j < plan_.n; ++j) {
    difference_[j] = feasible_[j] - dual_x_[j];
    to_midpoint = std::max(to_midpoint, std::abs(x[j] - dual_x_[j] - difference_[j] / 2));
  }
  instance.multiply(work.data.P, difference_.data(), 1, nullptr, P_difference_.data());
  const double apart2 = std::abs(simd::dot(difference_.data(), P_difference_.data(), plan_.n));
  const double radius = std::sqrt(apart2 / 4 + row_gaps(work));
  const double bound = to_midpoint + std::sqrt(plan_.H_diagonal) * radius * (1 + 1e-3) +
                       plan_.H_norm * instance.call(&core::Methods::gradient_rounding);
  return std::isnan(bound) ? infinity : bound;
}

// Each hard row in turn is met by moving its last variable, which no earlier row reaches unless it
// ends there too. That always works for bounds on variables and on a controller's inputs and rates.
bool ErrorBound::find_feasible_point(std::span<const double> x, const Instance& instance) noexcept {
  const core::Work& work = instance.work();
  std::ranges::copy(x, feasible_.begin());
  instance.multiply(work.data.A, feasible_.data(), 1, nullptr, values_.data());
  const double x_norm = simd::max_norm(feasible_.data(), plan_.n);
  double moved = 0;  // at least ‖f − x‖₂, so a row with more room than that still holds
  for (const auto [i, last] : hard_rows_) {
    const double room = std::min(values_[i] - work.l[i], work.u[i] - values_[i]);
    if (plan_.rows.scale[i] == 0 || room > moved * plan_.rows.norm[i]) continue;
    const std::size_t first = plan_.rows.bounded_variable[i] < 0 ? 0 : last / padded(1) * padded(1);
    const double value =
        simd::dot(plan_.A_rows.row(i) + first, &feasible_[first], last + 1 - first);
    const double shortfall = std::clamp(value, work.l[i], work.u[i]) - value;
    const double move = shortfall / plan_.A_rows(i, last);
    feasible_[last] += move;
    moved += std::abs(move);
    // Through an entry that is nearly zero, the point has gone too far to give a useful bound.
    const bool weak = std::abs(plan_.A_rows(i, last)) < 1e-6 * plan_.rows.norm[i];
    if (weak && std::abs(move) > x_norm) return false;
  }
  instance.multiply(work.data.A, feasible_.data(), 1, nullptr, values_.data());
  const double rounding = 8 * epsilon * std::max(simd::max_norm(feasible_.data(), plan_.n), x_norm);
  return std::ranges::all_of(hard_rows_, [&](HardRow hard) {
    const std::uint32_t i = hard.row;
    return std::max(work.l[i] - values_[i], values_[i] - work.u[i]) <=
           rounding * plan_.rows.norm[i];
  });
}

// Σ h_i(a) + h_i*(y) − ya at a = (Af)_i, for the row's penalty h_i and its conjugate. No term is
// negative, so nothing cancels; each gets the rounding error of a on top.
double ErrorBound::row_gaps(const core::Work& work) const noexcept {
  const RowData& rows = plan_.rows;
  const double rounding = 32 * epsilon * simd::max_norm(feasible_.data(), plan_.n);
  double sum = 0;
  for (std::size_t i = 0; i < plan_.m; ++i) {
    if (rows.scale[i] == 0) continue;
    const double y = work.y[i];
    const double above = values_[i] - work.u[i];
    const double below = work.l[i] - values_[i];
    const double distance = std::max(above, below);
    if (y == 0 && distance <= 0) continue;
    const double w = rows.soft_linear[i];
    const double W = rows.soft_quadratic[i];
    const double penalty = distance > 0 && w < infinity ? distance * (w + W * distance / 2) : 0;
    const double excess = std::abs(y) - w;
    const double conjugate = excess > 0 && W > 0 ? excess * excess / (2 * W) : 0;
    const double gain = y == 0 ? 0 : std::abs(y) * (y > 0 ? above : below);
    sum += std::abs(penalty + conjugate - gain) + 8 * epsilon * (penalty + conjugate) +
           std::abs(y) * rows.norm[i] * rounding;
  }
  return sum;
}

// Between two restarts j steps apart, 2t_j²(D − D*) + ‖λ − λ*‖² ends no higher than ‖λ − λ*‖²
// began, and D no higher than it began. As t_j² ≥ j, K steps with any restarts leave ½‖x − x*‖²_P ≤
// D − D* ≤ ‖λ₀ − λ*‖²/(2K), until the table of weights ends.
std::optional<int> iterations_for(const Plan& plan, double accuracy,
                                  std::span<const double> y_bound, bool warm_start) {
  if (!(accuracy > 0)) throw Error(fmt::format("accuracy is {}, but must be positive", accuracy));
  if (!y_bound.empty() && y_bound.size() != plan.m) {
    throw Error(fmt::format("y_bound has {} entries, but must have {}, one for each row of A",
                            y_bound.size(), plan.m));
  }
  const RowData& rows = plan.rows;
  double length2 = 0;  // of λ*
  for (std::size_t i = 0; i < plan.m; ++i) {
    const double given = y_bound.empty() ? infinity : y_bound[i];
    if (!(given >= 0))
      throw Error(fmt::format("y_bound[{}] is {}, but must be 0 or more", i, given));
    if (rows.scale[i] == 0) continue;
    const double own = rows.soft_quadratic[i] == 0 ? rows.soft_linear[i] : infinity;
    const bool may_start_beyond = warm_start && plan.parameters.network != nullptr;
    length2 += std::pow((may_start_beyond ? own : std::min(given, own)) / rows.scale[i], 2);
  }
  const double count =
      std::ceil((warm_start ? 4 : 1) * length2 * plan.H_diagonal / accuracy / accuracy);
  if (plan.singular || !(count <= momentum_steps * momentum_steps / 4.0)) return {};
  return static_cast<int>(count);
}

}  // namespace dfgm::qp
