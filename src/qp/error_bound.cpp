#include "qp/error_bound.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dfgm/error.hpp"
#include "qp/elimination.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

ErrorBound::ErrorBound(Workspace& workspace)
    : workspace_(workspace), norm_(padded_vector(data_.m)), values_(norm_) {
  feasible_ = dual_x_ = difference_ = P_difference_ = padded_vector(n_);
  hard_rows_.reserve(data_.m);
}

ErrorBound::ErrorBound(Workspace& workspace, double H_diagonal, double H_norm)
    : ErrorBound(workspace) {
  H_diagonal_ = H_diagonal;
  H_norm_ = H_norm;
  std::copy_n(data_.norm, data_.m, norm_.begin());
  order_hard_rows();
}

// H = WW', so |H_jk| ≤ √(H_jj·H_kk). This form's `P_norm` may be too small by a factor of n.
void ErrorBound::read_lazy_form() noexcept {
  double sum = H_diagonal_ = 0;
  for (std::size_t j = 0; j < n_; ++j) {
    const double* row = work_.W + j * padded(n_);
    const double diagonal = simd::dot(row, row, n_);
    H_diagonal_ = std::max(H_diagonal_, diagonal);
    sum += std::sqrt(diagonal) * data_.x_scale[j];
  }
  H_norm_ = std::sqrt(H_diagonal_) * sum * static_cast<double>(n_);
  for (int i = 0; i < data_.m; ++i) norm_[i] = two_norm({row_of(&data_.A, i), n_});
  order_hard_rows();
}

void ErrorBound::order_hard_rows() noexcept {
  hard_rows_.clear();
  for (int i = 0; i < data_.m; ++i) {
    if (work_.penalties.linear[i] == infinity && norm_[i] > 0)
      hard_rows_.emplace_back(span_of(&data_.A, i).end - 1, i);
  }
  std::ranges::sort(hard_rows_);
}

// For a feasible f and the minimiser z of the Lagrangian at y, in the norm of P,
//
//     ½‖f − x*‖² + ½‖z − x*‖² ≤ gap = ½‖f − z‖² + Σ row gaps,
//
// so x* lies within √(¼‖f − z‖² + Σ row gaps) of the midpoint, and |v_j| ≤ √H_jj·‖v‖ for every v.
double ErrorBound::of(std::span<const double> x) noexcept {
  if (data_.singular != 0 || !find_feasible_point(x)) return infinity;
  workspace_.call(&core::Methods::newton_step, work_.gradient, -1.0, work_.x, dual_x_.data());
  double to_midpoint = 0;
  for (std::size_t j = 0; j < n_; ++j) {
    difference_[j] = feasible_[j] - dual_x_[j];
    to_midpoint = std::max(to_midpoint, std::abs(x[j] - dual_x_[j] - difference_[j] / 2));
  }
  workspace_.multiply(data_.P, difference_.data(), P_difference_.data());
  const double apart2 = std::abs(simd::dot(difference_.data(), P_difference_.data(), n_));
  const double radius = std::sqrt(apart2 / 4 + row_gaps());
  const double bound = to_midpoint + std::sqrt(H_diagonal_) * radius * (1 + 1e-3) +
                       H_norm_ * workspace_.call(&core::Methods::gradient_rounding);
  return std::isnan(bound) ? infinity : bound;
}

// Each hard row in turn is met by moving its last variable, which no earlier row reaches unless it
// ends there too. That always works for bounds on variables and on a controller's inputs and rates.
bool ErrorBound::find_feasible_point(std::span<const double> x) noexcept {
  const double* l = work_.l;
  const double* u = work_.u;
  std::ranges::copy(x, feasible_.begin());
  workspace_.multiply(data_.A, feasible_.data(), values_.data());
  const double x_norm = simd::max_norm(feasible_.data(), n_);
  double moved = 0;  // at least ‖f − x‖₂, so a row with more room than that still holds
  for (const auto& [last, i] : hard_rows_) {
    const double room = std::min(values_[i] - l[i], u[i] - values_[i]);
    if (data_.scale[i] == 0 || room > moved * norm_[i]) continue;
    const double* row = row_of(&data_.A, i);
    const std::size_t first = span_of(&data_.A, i).first / padded(1) * padded(1);
    const double value = simd::dot(row + first, &feasible_[first], last + 1 - first);
    const double move = (std::clamp(value, l[i], u[i]) - value) / row[last];
    feasible_[last] += move;
    moved += std::abs(move);
    // Through an entry that is nearly zero, the point has gone too far to give a useful bound.
    if (std::abs(row[last]) < 1e-6 * norm_[i] && std::abs(move) > x_norm) return false;
  }
  if (moved != 0) workspace_.multiply(data_.A, feasible_.data(), values_.data());
  const double rounding = 8 * epsilon * std::max(simd::max_norm(feasible_.data(), n_), x_norm);
  return std::ranges::all_of(hard_rows_, [&](std::pair<int, int> hard) {
    const int i = hard.second;
    return std::max(l[i] - values_[i], values_[i] - u[i]) <= rounding * norm_[i];
  });
}

// Σ h_i(a) + h_i*(y) − ya at a = (Af)_i, for the row's penalty h_i and its conjugate. No term is
// negative, so nothing cancels; each gets the rounding error of a on top.
double ErrorBound::row_gaps() const noexcept {
  const double rounding = 32 * epsilon * simd::max_norm(feasible_.data(), n_);
  double sum = 0;
  for (int i = 0; i < data_.m; ++i) {
    if (data_.scale[i] == 0) continue;
    const double y = work_.y[i];
    const double above = values_[i] - work_.u[i];
    const double below = work_.l[i] - values_[i];
    const double distance = std::max(above, below);
    if (y == 0 && distance <= 0) continue;
    const double w = work_.penalties.linear[i];
    const double W = work_.penalties.quadratic[i];
    const double penalty = distance > 0 && w < infinity ? distance * (w + W * distance / 2) : 0;
    const double excess = std::abs(y) - w;
    const double conjugate = excess > 0 && W > 0 ? excess * excess / (2 * W) : 0;
    const double gain = y == 0 ? 0 : std::abs(y) * (y > 0 ? above : below);
    sum += std::abs(penalty + conjugate - gain) + 8 * epsilon * (penalty + conjugate) +
           std::abs(y) * norm_[i] * rounding;
  }
  return sum;
}

// Between two restarts j steps apart, 2t_j²(D − D*) + ‖λ − λ*‖² ends no higher than ‖λ − λ*‖²
// began, and D no higher than it began. As t_j² ≥ j, K steps with any restarts leave ½‖x − x*‖²_P ≤
// D − D* ≤ ‖λ₀ − λ*‖²/(2K), until the table of weights ends.
std::optional<int> iterations_for(const Plan& plan, double accuracy,
                                  std::span<const double> y_bound, bool warm_start,
                                  bool has_supplier) {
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
    length2 +=
        std::pow((warm_start && has_supplier ? own : std::min(given, own)) / rows.scale[i], 2);
  }
  const double count =
      std::ceil((warm_start ? 4 : 1) * length2 * plan.H_diagonal / accuracy / accuracy);
  if (plan.singular || !(count <= momentum_steps * momentum_steps / 4.0)) return {};
  return static_cast<int>(count);
}

}  // namespace dfgm::qp
