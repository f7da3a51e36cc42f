#pragma once

#include <memory>
#include <span>

#include "design/loops/loops.hpp"
#include "qp/backend.hpp"
#include "qp/instance.hpp"
#include "qp/network.hpp"

namespace dfgm::design::learning {

/// In x, as ‖x − x*‖∞.
inline constexpr double accuracy = 1e-3;
/// A sample that needs more counts as this many.
inline constexpr int most_iterations = 1 << 16;

/// Finds the fixed budget that a sample needs from each start, in float64 on the CPU.
class BudgetMeter {
 public:
  /// The plan must outlive this.
  BudgetMeter(const qp::Plan& plan, qp::Network network);

  struct Need {
    int iterations = 0;
    double time_us = 0;
    double error = 0;
  };
  struct Needs {
    Need without{}, with{};
    bool guess_is_taken = false;
    double network_us = 0;
  };
  /// A row must bind in the step. `previous` is the y of the step before; empty for zero.
  Needs measure(const RecordedStep& step, std::span<const double> previous);

 private:
  void start_from(std::span<const double> previous);
  Need least_budget(const Vector& optimum);
  Need spend(int iterations, const Vector& optimum);

  const qp::Plan& plan_;
  std::unique_ptr<qp::BackendInterface> backend_;
  qp::Instance instance_;
  Vector lambda_;
  qp::Network network_;
};

}  // namespace dfgm::design::learning
