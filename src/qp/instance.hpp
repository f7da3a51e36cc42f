#pragma once

#include <span>

#include "qp/backend.hpp"
#include "qp/plan.hpp"
#include "qp/workspace.hpp"

namespace dfgm::qp {

/// However far off x₀ lies, its rounding error lets the iteration stop no sooner than this.
inline constexpr double largest_floor = 1e-8;

/// The core's view of a plan, which must outlive it.
core::Data cached_data(const Plan& plan, const Settings& settings);
core::Penalties cached_penalties(const Plan& plan) noexcept;

/// A workspace on the cached form of a plan, which must outlive it.
class Instance : public Workspace {
 public:
  explicit Instance(const Plan& plan, const Settings& settings = {});

  /// A sample's q, l and u, where the caller keeps them.
  struct Data {
    std::span<const double> q, l, u;
  };
  /// Those of θ, which last until the next call. Empty if θ is not valid.
  Data expand(std::span<const double> theta) noexcept;
  /// Replaces l and u at θ = 0: m entries each.
  void set_offsets(std::span<const double> l, std::span<const double> u) noexcept;
  [[nodiscard]] Data origin() const noexcept;

  /// Only finds x₀, lo and hi, of a sample that fits.
  void load(const Data& data) noexcept {
    call(&core::Methods::load, data.q.data(), data.l.data(), data.u.data());
  }
  [[nodiscard]] Sample sample() const noexcept {
    return {{work_.x0, plan_.n}, {work_.lo, plan_.m}, {work_.hi, plan_.m}};
  }
  /// The error that rounding leaves in x = x₀ − R'λ, for a back end's stopping test.
  [[nodiscard]] double rounding_floor() const noexcept;

  /// Checks the x and y of λ, to tolerances for gradient iterates.
  void verify_iterate() noexcept {
    const core::Tolerances exact = work_.data.exact;
    call(&core::Methods::verify, nullptr,
         core::Tolerances{exact.tolerance, exact.tolerance, exact.rounding});
  }

  /// The device may be null. It must outlive this.
  void offload_products(ProductDevice* device) noexcept;

 private:
  const Plan& plan_;
  Aligned<double> l_offset_, u_offset_;
};

}  // namespace dfgm::qp
