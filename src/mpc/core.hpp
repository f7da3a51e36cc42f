#pragma once

#include <memory>
#include <span>

#include "dfgm/controller.hpp"
#include "mpc/blueprint.hpp"
#include "mpc/limits_in_force.hpp"
#include "mpc/memory.hpp"
#include "solver/engine.hpp"

namespace dfgm::control {
struct Tables;
struct Workspace;
}  // namespace dfgm::control

namespace dfgm::mpc {

/// What stands behind `Controller`, with the entries that only the library's own layers need. The
/// step itself is that of core/controller.h.
class Core {
 public:
  /// `backend` replaces the one that the settings name: a baseline, or one that fails on purpose.
  Core(std::shared_ptr<const Blueprint> blueprint, const Settings& settings,
       std::unique_ptr<qp::BackendInterface> backend = nullptr);
  Core(const Design& design, const Settings& settings);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core();

  std::span<const double> step(std::span<const double> measurement,
                               std::span<const double> reference,
                               const StepInputs& more = {}) noexcept;
  const Prediction& prediction() noexcept { return prediction(zeta()); }
  /// For the `zeta` of any step.
  const Prediction& prediction(std::span<const double> zeta) noexcept;
  void reset(std::span<const double> input = {}, std::span<const double> state = {});
  void set_limits(const Limits& limits);
  void take_over(const Core& other);
  [[nodiscard]] Memory memory() const;
  /// Carries on where a controller of the same design stopped. Throws `Error` on other sizes.
  void resume(Memory saved);

  [[nodiscard]] const Step& last() const noexcept { return last_; }
  /// Whether the last plan leaves out the limits of later steps.
  [[nodiscard]] bool is_shortened() const noexcept { return is_shortened_; }
  [[nodiscard]] const Settings& settings() const noexcept { return engine().settings(); }
  [[nodiscard]] const Blueprint& blueprint() const noexcept { return *blueprint_; }
  [[nodiscard]] const auto& shared_blueprint() const noexcept { return blueprint_; }
  [[nodiscard]] const control::Tables& tables() const noexcept;
  [[nodiscard]] const solver::Engine& engine() const noexcept;
  /// On the CPU, and feasible whatever the state. Null if `engine` always gives a move.
  [[nodiscard]] const solver::Engine* backup() const noexcept;
  /// The design, and the limits in force. Both are completed.
  [[nodiscard]] const Design& design() const noexcept { return blueprint_->design; }
  [[nodiscard]] const Limits& limits() const noexcept { return in_force_.limits(); }

  /// Of the last step: ζ, its part θ, its part z (NaN if there was none), the multipliers (NaN too
  /// if they stayed on a device), and the bounds at θ = 0.
  [[nodiscard]] std::span<const double> zeta() const noexcept;
  [[nodiscard]] std::span<const double> theta() const noexcept;
  [[nodiscard]] std::span<const double> variables() const noexcept;
  [[nodiscard]] std::span<const double> multipliers() const noexcept;
  [[nodiscard]] std::span<const double> l() const noexcept;
  [[nodiscard]] std::span<const double> u() const noexcept;

 private:
  void put_in_force() noexcept;

  std::shared_ptr<const Blueprint> blueprint_;
  LimitsInForce in_force_;
  std::unique_ptr<control::Workspace> work_;
  Step last_;
  bool is_shortened_ = false;
  Prediction prediction_;
};

/// The bounds of the QP at θ = 0 that the design's limits give, with no margin and no reserve.
struct Bounds {
  Vector l, u;
};
Bounds design_bounds(const Blueprint& blueprint);

}  // namespace dfgm::mpc
