#pragma once

#include <optional>
#include <span>

#include "dfgm/result.hpp"
#include "qp/aligned.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"
#include "qp/simd.hpp"

namespace dfgm::qp {

/// A zero row has no length to measure against: its bounds may miss 0 by this much.
inline constexpr double zero_row_tolerance = 1e-12;
/// However far off x₀ lies, its rounding error excuses no more than this.
inline constexpr double largest_floor = 1e-8;

/// The map onto the equalities loses digits to the condition of P, and each pass wins some back.
inline int equality_passes(const Plan& plan) noexcept {
  if (plan.equalities.basis.empty()) return 0;
  return plan.condition > 1e8 ? 4 : 1;
}

/// One sample's q, l and u, and what follows from them before any iteration. Only the constructor
/// allocates.
class Instance {
 public:
  explicit Instance(const Plan& plan);

  /// A sample's q, l and u, where the caller keeps them.
  struct Data {
    std::span<const double> q, l, u;
  };
  /// Those of θ, which last until the next call. Empty if θ is not valid.
  Data expand(std::span<const double> theta) noexcept;
  [[nodiscard]] bool fits(const Data& data) const noexcept {
    return data.q.size() == plan_.n && data.l.size() == plan_.m && data.u.size() == plan_.m;
  }
  /// Only finds x₀ and compares it with the bounds. `Plan::centre_error` must be finite.
  simd::Centre try_centre(const Data& data) noexcept {
    return simd::find_centre(plan_, data.q.data(), data.l.data(), data.u.data(), x0_.data(),
                             Ax0_.data(), anchor_);
  }
  /// Takes a sample that fits, and returns its status if that is plain without solving. `tried`: it
  /// has just failed `try_centre`.
  std::optional<Status> load(const Data& data, bool tried, double tolerance) noexcept;

  /// Replaces l and u at θ = 0: m entries each.
  void set_offsets(std::span<const double> l, std::span<const double> u) noexcept;
  /// Takes the sample at θ = 0, unchecked: other values of θ may make sense where it does not.
  void load_origin() noexcept;

  /// Moves the centre from x₀ to x − H·gradient, on the equalities; lo and hi follow.
  void recentre(const double* x, const double* gradient) noexcept;
  /// Takes it back to x₀.
  void find_centre() noexcept;
  /// Widens [lo, hi] of a row, until the centre next moves.
  void widen(std::size_t row, double amount) noexcept {
    lo_[row] -= amount;
    hi_[row] += amount;
  }
  /// How far dependent rows may miss each other, over their lengths: the tolerance of the check,
  /// but relative to their own `bounds` where an unrelated large entry of x would widen it.
  [[nodiscard]] double allowed_conflict(double tolerance, double x_norm,
                                        double bounds) const noexcept;
  /// False if a hard row that x cannot move misses its bounds.
  [[nodiscard]] bool fixed_rows_hold(double tolerance) const noexcept;

  [[nodiscard]] Sample sample() const noexcept {
    return {{x0_.data(), plan_.n}, {lo_.data(), plan_.m}, {hi_.data(), plan_.m}};
  }
  [[nodiscard]] const double* q() const noexcept { return q_.data(); }
  [[nodiscard]] const double* l() const noexcept { return l_.data(); }
  [[nodiscard]] const double* u() const noexcept { return u_.data(); }
  [[nodiscard]] const double* x0() const noexcept { return x0_.data(); }
  [[nodiscard]] const double* Ax0() const noexcept { return Ax0_.data(); }
  [[nodiscard]] double q_norm() const noexcept { return q_norm_; }
  [[nodiscard]] double centre_norm() const noexcept { return centre_norm_; }
  /// x₀ meets the bounds of every row in the iteration.
  [[nodiscard]] bool centre_is_feasible() const noexcept { return centre_is_feasible_; }
  /// The error that rounding leaves in x = x₀ − R'λ.
  [[nodiscard]] double rounding_floor() const noexcept { return rounding_floor_; }

 private:
  void meet_equalities() noexcept;
  void measure_from_centre(bool has_values) noexcept;
  void set_rounding_floor() noexcept;
  [[nodiscard]] bool equalities_are_equal() const noexcept;

  const Plan& plan_;
  Aligned<double> l_offset_, u_offset_;
  Aligned<double> q_, l_, u_, x0_, Ax0_, lo_, hi_;
  Aligned<double> b_, gradient_;
  simd::Anchor anchor_;
  double q_norm_ = 0;
  double centre_norm_ = 0;
  double rounding_floor_ = 0;
  bool centre_is_feasible_ = false;
};

}  // namespace dfgm::qp
