#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dfgm/controller.hpp"
#include "mpc/blueprint.hpp"
#include "mpc/limiter.hpp"
#include "mpc/memory.hpp"
#include "mpc/observer.hpp"
#include "mpc/planner.hpp"
#include "mpc/target_shifter.hpp"

namespace dfgm::mpc {

/// What stands behind `Controller`, with the entries that only the library's own layers need.
class Core {
 public:
  /// `backend` replaces the one that the settings name: a baseline, or one that fails on purpose.
  Core(std::shared_ptr<const Blueprint> blueprint, const Settings& settings,
       std::unique_ptr<qp::BackendInterface> backend = nullptr);
  Core(const Design& design, const Settings& settings);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  std::span<const double> step(std::span<const double> measurement,
                               std::span<const double> reference,
                               const StepInputs& more = {}) noexcept;
  const Prediction& prediction() noexcept;
  void reset(std::span<const double> input = {}, std::span<const double> state = {});
  void set_limits(const Limits& limits) { limiter_.set(limits); }
  void take_over(const Core& other);
  [[nodiscard]] Memory memory() const;
  /// Carries on where a controller of the same design stopped. Throws `Error` on other sizes.
  void resume(Memory saved);

  [[nodiscard]] const Step& last() const noexcept { return last_; }
  [[nodiscard]] const Settings& settings() const noexcept { return planner_.engine().settings(); }
  [[nodiscard]] const Blueprint& blueprint() const noexcept { return *blueprint_; }
  /// Completed.
  [[nodiscard]] const Design& design() const noexcept { return blueprint_->design; }
  [[nodiscard]] const Planner& planner() const noexcept { return planner_; }
  [[nodiscard]] const Limiter& limiter() const noexcept { return limiter_; }

  /// Of the last step: θ, the QP's variable (NaN if there was none), and the multipliers (NaN too
  /// if they stayed on a device).
  [[nodiscard]] std::span<const double> theta() const noexcept;
  [[nodiscard]] std::span<const double> variables() const noexcept;
  [[nodiscard]] std::span<const double> multipliers() const noexcept { return planner_.result().y; }

 private:
  bool take_applied(std::span<const double> applied) noexcept;
  bool take_series(std::span<const double> given, const Signals& signals, std::size_t start,
                   std::size_t steps) noexcept;
  bool observe(std::span<const double> measurement) noexcept;
  void choose_move(bool has_plan) noexcept;

  std::shared_ptr<const Blueprint> blueprint_;
  const Layout& layout_;
  Planner planner_;
  Observer observer_;
  Limiter limiter_;
  TargetShifter target_;
  qp::PanelMatrix first_move_, planned_inputs_, planned_outputs_;
  Vector zeta_;
  Vector previous_input_, move_;  // in their own units
  qp::Aligned<double> product_;
  Step last_;
  Prediction prediction_;
};

}  // namespace dfgm::mpc
