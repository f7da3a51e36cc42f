#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "dfgm/result.hpp"
#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/error_bound.hpp"
#include "qp/instance.hpp"
#include "qp/plan.hpp"
#include "solver/lead_in.hpp"

namespace dfgm::solver {

using qp::tolerance_of;

/// Guesses a sample's y from its θ. It must not throw or allocate.
using StartSupplier = std::function<std::span<const double>(std::span<const double> theta)>;

/// What stands behind `Solver`, with the entries that only the library's own layers need.
class Engine {
 public:
  Engine(std::shared_ptr<const qp::Plan> plan, const Settings& settings, bool profile = false);
  /// With a back end of the caller's: a baseline, or one that fails on purpose.
  Engine(std::shared_ptr<const qp::Plan> plan, const Settings& settings,
         std::unique_ptr<qp::BackendInterface> backend);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const Result& solve(std::span<const double> q, std::span<const double> l,
                      std::span<const double> u) noexcept;
  const Result& solve(std::span<const double> theta) noexcept;
  /// `solve(theta)`, but with a fixed budget on a device only θ goes up and x comes down. Then y is
  /// NaN, the device checks optimality, and the host checks the bounds.
  const Result& respond(std::span<const double> theta) noexcept;

  /// A solve in two halves, for a caller that has a `qp::FloatingPointMode` and runs the first
  /// gradient iterations itself. `begin` gives their budget, or nothing if `result` is complete.
  /// They take `instance().sample()`, and improve `multipliers()`.
  std::optional<qp::Budget> begin(const qp::Instance::Data& data) noexcept;
  const Result& end(const qp::Budget& budget, qp::Progress progress) noexcept;
  std::span<double> multipliers() noexcept { return {work_.lambda, plan_->m}; }
  qp::Instance::Data expand(std::span<const double> theta) noexcept {
    return instance_.expand(theta);
  }

  /// Replaces l and u at θ = 0: m entries each.
  void set_offsets(std::span<const double> l, std::span<const double> u) noexcept;
  void warm_start(std::span<const double> y) { instance_.warm_start(y); }
  void offer_start(std::span<const double> y) noexcept { instance_.offer_start(y); }
  /// With warm starts, a sample that comes as θ and that x₀ does not settle starts from this guess
  /// if it is better than its own.
  void supply_starts(StartSupplier supplier) noexcept {
    if (settings_.warm_start) supplier_ = std::move(supplier);
  }
  void reset() noexcept;
  /// The y that the next sample would start from.
  [[nodiscard]] Vector next_start() const;
  /// Takes another engine's `next_start` as if the last sample had left it. Throws `Error`.
  void resume(std::span<const double> y);
  /// Replaces the measured choice of the gradient iterations that go before the active set. It
  /// needs a back end of the caller's.
  void set_lead_in(std::optional<LeadIn> lead_in) noexcept { lead_in_ = lead_in; }

  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] double tolerance() const noexcept { return work_.data.exact.tolerance; }
  /// The cap on the active-set steps of a solve.
  [[nodiscard]] int most_steps() const noexcept { return work_.data.most_steps; }
  [[nodiscard]] const qp::Instance& instance() const noexcept { return instance_; }
  [[nodiscard]] const Result& result() const noexcept { return result_; }
  [[nodiscard]] const qp::Plan& plan() const noexcept { return *plan_; }
  [[nodiscard]] const std::shared_ptr<const qp::Plan>& shared_plan() const noexcept {
    return plan_;
  }
  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept {
    return backend_ ? backend_->profile() : std::nullopt;
  }

 private:
  using Methods = qp::core::Methods;

  const Result& solve_sample(const qp::Instance::Data& data) noexcept;
  bool settles_at_once(const qp::Instance::Data& data) noexcept;
  void choose_start() noexcept;
  [[nodiscard]] qp::Budget budget_after(int stops, int iterations) const noexcept;
  qp::Progress iterate(const qp::Budget& budget) noexcept;
  // These three return false on a device error.
  bool take(qp::Progress progress) noexcept;
  bool iterate_on(qp::Progress progress, int left) noexcept;
  bool solve_exactly() noexcept;
  const Result& conclude(bool device_ok) noexcept;
  bool settles_in_trial(const LeadIn& lead_in) noexcept;
  void try_second_plan() noexcept;
  void estimate_multipliers() noexcept;
  double bound_by_estimate() noexcept;
  const Result& report() noexcept;
  const Result& fail(Status status) noexcept;

  std::shared_ptr<const qp::Plan> plan_;
  Settings settings_;
  qp::Instance instance_;
  qp::core::Work& work_ = instance_.work();
  std::unique_ptr<qp::BackendInterface> backend_;  // null if it would never be used
  qp::ErrorBound error_bound_;
  Result result_;
  Result estimate_;                 // behind the error bound of `respond`
  std::unique_ptr<Engine> second_;  // on `Plan::second`
  std::optional<LeadIn> lead_in_;
  StartSupplier supplier_;
  std::span<const double> theta_;   // of the sample being solved; empty if it came as q, l and u
  bool y_is_zero_ = false;          // in `result_`
  bool device_has_origin_ = false;  // for `respond`
  bool device_has_start_ = false;
};

}  // namespace dfgm::solver
