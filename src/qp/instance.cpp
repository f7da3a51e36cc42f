#include "qp/instance.hpp"

#include <algorithm>
#include <cmath>

#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

Instance::Instance(const Plan& plan)
    : plan_(plan),
      l_offset_(plan.parameters.l),
      u_offset_(plan.parameters.u),
      q_(padded_vector(plan.n)),
      l_(padded_vector(plan.m, -infinity)),
      u_(padded_vector(plan.m, infinity)),
      x0_(q_),
      Ax0_(padded_vector(plan.m)),
      lo_(l_),
      hi_(u_),
      b_(padded_vector(plan.equalities.basis.size())),
      gradient_(q_),
      anchor_{x0_, Ax0_} {
  if (plan.parameters.given) simd::clean_bounds(l_offset_.data(), u_offset_.data(), plan.m);
}

Instance::Data Instance::expand(std::span<const double> theta) noexcept {
  const Parameters& maps = plan_.parameters;
  if (!maps.given || theta.size() != maps.count ||
      !std::ranges::all_of(theta, [](double entry) { return std::isfinite(entry); })) {
    return {};
  }
  simd::multiply(maps.q_gain, theta.data(), 1, maps.q.data(), q_.data());
  if (maps.shared_gain) {
    double* shift = Ax0_.data();
    simd::multiply(maps.l_gain, theta.data(), 1, nullptr, shift);
    for (std::size_t i = 0; i < plan_.m; ++i) l_[i] = l_offset_[i] + shift[i];
    for (std::size_t i = 0; i < plan_.m; ++i) u_[i] = u_offset_[i] + shift[i];
  } else {
    simd::multiply(maps.l_gain, theta.data(), 1, l_offset_.data(), l_.data());
    simd::multiply(maps.u_gain, theta.data(), 1, u_offset_.data(), u_.data());
  }
  return {{q_.data(), plan_.n}, {l_.data(), plan_.m}, {u_.data(), plan_.m}};
}

void Instance::set_offsets(std::span<const double> l, std::span<const double> u) noexcept {
  std::ranges::copy(l, l_offset_.begin());
  std::ranges::copy(u, u_offset_.begin());
  simd::clean_bounds(l_offset_.data(), u_offset_.data(), plan_.m);
}

void Instance::load_origin() noexcept {
  std::ranges::copy(plan_.parameters.q, q_.begin());
  std::ranges::copy(l_offset_, l_.begin());
  std::ranges::copy(u_offset_, u_.begin());
  find_centre();
}

std::optional<Status> Instance::load(const Data& data, bool tried, double tolerance) noexcept {
  if (data.q.data() != q_.data()) {
    std::ranges::copy(data.q, q_.begin());
    std::ranges::copy(data.l, l_.begin());
    std::ranges::copy(data.u, u_.begin());
  }
  q_norm_ = simd::max_norm(q_.data(), plan_.n);
  const simd::Bounds bounds = simd::clean_bounds(l_.data(), u_.data(), plan_.m);
  if (std::isnan(q_norm_) || bounds == simd::Bounds::not_numbers) return Status::invalid_input;
  if (bounds == simd::Bounds::crossed) return Status::infeasible;
  if (!equalities_are_equal()) return Status::invalid_input;
  if (tried) {
    measure_from_centre(true);
    set_rounding_floor();
  } else {
    find_centre();
  }
  if (std::isnan(centre_norm_)) return Status::invalid_input;  // overflow
  if (!fixed_rows_hold(tolerance)) return Status::infeasible;
  return {};
}

// x₀ = −Hq + particular·b,  lo = E(l − Ax₀),  hi = E(u − Ax₀)
void Instance::find_centre() noexcept {
  simd::multiply(plan_.H, q_.data(), -1, nullptr, x0_.data());
  meet_equalities();
  if (plan_.condition > refinement_condition) {
    if (!plan_.singular) {
      simd::multiply(plan_.P, x0_.data(), 1, q_.data(), gradient_.data());
      simd::multiply(plan_.H, gradient_.data(), -1, x0_.data(), x0_.data());
    }
    meet_equalities();
  }
  measure_from_centre(false);
  set_rounding_floor();
}

void Instance::set_rounding_floor() noexcept {
  rounding_floor_ = std::min(32 * epsilon * centre_norm_, largest_floor);
}

void Instance::recentre(const double* x, const double* gradient) noexcept {
  simd::multiply(plan_.H, gradient, -1, x, x0_.data());
  meet_equalities();
  measure_from_centre(false);
}

void Instance::meet_equalities() noexcept {
  const Equalities& equalities = plan_.equalities;
  for (int pass = equality_passes(plan_); pass > 0; --pass) {
    for (std::size_t k = 0; k < equalities.basis.size(); ++k) {
      const std::uint32_t i = equalities.basis[k];
      b_[k] = l_[i] - simd::dot(plan_.A_rows.row(i), x0_.data(), plan_.n);
    }
    simd::multiply(equalities.particular, b_.data(), 1, x0_.data(), x0_.data());
  }
}

void Instance::measure_from_centre(bool has_values) noexcept {
  centre_norm_ = simd::max_norm(x0_.data(), plan_.n);
  if (!has_values) simd::multiply(plan_.A, x0_.data(), 1, nullptr, Ax0_.data());
  centre_is_feasible_ =
      simd::shift_bounds(plan_.rows, l_.data(), u_.data(), Ax0_.data(), lo_.data(), hi_.data());
}

bool Instance::equalities_are_equal() const noexcept {
  return std::ranges::all_of(plan_.equalities.declared,
                             [this](std::uint32_t i) { return l_[i] == u_[i]; });
}

double Instance::allowed_conflict(double tolerance, double x_norm, double bounds) const noexcept {
  return std::min(tolerance * x_norm, tolerance * bounds + 1e-12 * x_norm) + rounding_floor_;
}

bool Instance::fixed_rows_hold(double tolerance) const noexcept {
  if (plan_.fixed_rows.empty()) return true;
  double bounds = 0;
  for (const std::uint32_t i : plan_.equalities.basis)
    bounds = std::max(bounds, std::abs(l_[i]) / plan_.rows.norm[i]);
  const double conflict = allowed_conflict(tolerance, centre_norm_, bounds);
  return std::ranges::all_of(plan_.fixed_rows, [&](std::uint32_t i) {
    const double norm = plan_.rows.norm[i];
    const double allowed = norm == 0 ? zero_row_tolerance : norm * conflict;
    return plan_.rows.soft_linear[i] < infinity ||
           std::max(l_[i] - Ax0_[i], Ax0_[i] - u_[i]) <= allowed;
  });
}

}  // namespace dfgm::qp
