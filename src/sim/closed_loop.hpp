// The closed loop. Every value here is in its signal's own units.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "dfgm/controller.hpp"
#include "dfgm/problem.hpp"
#include "sim/scenario.hpp"

namespace dfgm::mpc {
class Core;
}

namespace dfgm::sim {

class Plant {
 public:
  virtual ~Plant() = default;
  /// The outputs now, before the next input arrives, and what the controller measures of the plant.
  virtual std::span<const double> outputs() = 0;
  virtual std::span<const double> measurement() = 0;
  /// Runs one sample under this input.
  virtual void advance(std::span<const double> input) = 0;
  /// Less its operating point, with its delay line at the end. Empty if the plant does not tell.
  [[nodiscard]] virtual std::span<const double> state() const { return {}; }
};

/// The linear plant of a checked scenario, with its disturbances and noise. Throws `FieldError`
/// if it cannot be sampled. The design must outlive it.
std::unique_ptr<Plant> make_plant(const Design& design, const Scenario& scenario);

/// A controller that is told the references and measured disturbances of a scenario. The arguments
/// must outlive this.
class ClosedLoop {
 public:
  /// Resets the controller to the scenario's initial input and estimate.
  ClosedLoop(mpc::Core& controller, Plant& plant, const Scenario& scenario);

  /// The controller's move at the present step.
  std::span<const double> move();
  void advance(std::span<const double> input);
  /// Takes the series along the horizon from the scenario. Call it if that has changed.
  void look_ahead();
  [[nodiscard]] const Vector& references() const { return references_; }
  [[nodiscard]] const Vector& disturbances() const { return disturbances_; }

 private:
  mpc::Core& controller_;
  Plant& plant_;
  const Scenario& scenario_;
  std::size_t step_ = 0;
  Vector references_, disturbances_;
};

/// Runs from its construction.
class Stopwatch {
 public:
  [[nodiscard]] double microseconds() const {
    return std::chrono::duration<double, std::micro>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// A row a step: y[k] is measured, then u[k] is applied.
struct Trace {
  Matrix u{}, y{}, reference{}, disturbance{};
  Matrix x{};  ///< `Plant::state`; only if the design has a limit on states
  std::vector<Step> steps{};
  std::size_t held_steps = 0;  ///< those with no plan, in which the previous input was held
  Vector time_us{};            ///< of Controller::step
  /// The rows of the QP (`Condensed::rows`) that bind in each step's plan.
  std::vector<std::vector<std::uint32_t>> active_rows{};
  /// Only with `Recording::problems`: each step's θ and QP.
  Matrix theta{}, q{}, l{}, u_bound{};
};

struct Recording {
  bool problems = false;
  std::function<void()> after_step{};
};

/// Resets the controller and runs it against the plant, with the scenario's steps, initial input,
/// initial estimate, references and measured disturbances.
Trace simulate(mpc::Core& controller, Plant& plant, const Scenario& scenario,
               const Recording& recording = {});

}  // namespace dfgm::sim
