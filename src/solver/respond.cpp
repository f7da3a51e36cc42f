// The engine's path on which the multipliers stay on a device.
#include <algorithm>
#include <cmath>
#include <limits>

#include "qp/floating_point.hpp"
#include "solver/engine.hpp"

namespace dfgm::solver {

const Result& Engine::respond(std::span<const double> theta) noexcept {
  qp::ParametricBackend* device = backend_ ? backend_->parametric() : nullptr;
  if (device == nullptr || !settings_.iterations || !plan_->has_iteration() || plan_->singular)
    return solve(theta);
  // The host chooses a supplied start, and its check decides on an early stop.
  if (supplier_ || settings_.tolerance) return solve(theta);

  const qp::FloatingPointMode mode;
  if (!device_has_origin_) {
    instance_.load(instance_.origin());
    device->set_origin(instance_.sample());
    device_has_origin_ = true;
  }
  const auto post = [&] {
    device->post(theta, *settings_.iterations, settings_.warm_start && device_has_start_);
  };
  // The device waits for the host's work only for the shortcut.
  const bool at_once = !settings_.shortcut && theta.size() == plan_->parameters.count;
  if (at_once) post();
  if (settles_at_once(instance_.expand(theta))) {
    if (at_once) device->collect(estimate_.x);
    return report();
  }
  if (!at_once) post();
  estimate_multipliers();
  const qp::Progress progress = device->collect(result_.x);
  if (!progress.device_ok) return fail(Status::device_error);
  device_has_start_ = true;
  const double error_bound = bound_by_estimate();
  // The device's x stands trial with the host's multipliers.
  qp::core::Tolerances within{tolerance(), tolerance(), qp::sum_rounding};
  if (settings_.precision == Precision::f32) {
    within.rounding = std::min<double>(32 * std::numeric_limits<float>::epsilon(), tolerance());
  }
  instance_.call(&Methods::verify, result_.x.data(), within);
  instance_.report(result_);
  std::ranges::fill(result_.y, qp::not_a_number);
  y_is_zero_ = false;
  result_.iterations = progress.iterations;
  result_.error_bound = error_bound;
  return result_;
}

// The multipliers stay on the device. Any others give a valid bound on the error, and a few
// active-set steps, taken while the device works, give a close one.
void Engine::estimate_multipliers() noexcept {
  instance_.call(&Methods::choose_start, 1);
  work_.steps_left = 4 * static_cast<int>(plan_->free);
  instance_.call(&Methods::improve);
  instance_.verify_iterate();
  instance_.report(estimate_);
  estimate_.error_bound =
      estimate_.status == Status::solved ? error_bound_.of(estimate_.x) : qp::infinity;
}

// ‖x − x*‖ ≤ ‖x − x̂‖ + ‖x̂ − x*‖, which is quick, and close if the estimate x̂ is solved.
double Engine::bound_by_estimate() noexcept {
  double apart = 0;
  for (std::size_t j = 0; j < plan_->n; ++j) {
    const double gap = std::abs(result_.x[j] - estimate_.x[j]);
    apart = std::isnan(gap) ? qp::infinity : std::max(apart, gap);
  }
  const double bound = apart * (1 + 2 * qp::epsilon) + estimate_.error_bound;
  return std::isfinite(bound) ? bound : error_bound_.of(result_.x);
}

}  // namespace dfgm::solver
