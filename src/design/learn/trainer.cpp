#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/training.hpp"
#include "design/vectors.hpp"

namespace dfgm::design::learning {
namespace {

/// A first learning rate: the step down the gradient that would be best if the residuals were
/// linear. 0 if the gradient is.
double cauchy_rate(Fit& fit, const Point& point, const Vector& gradient) {
  const Matrix image = fit.times_jacobian(point, gradient);
  const double curvature = dot(entries(image), entries(image));
  return curvature > 0 ? dot(gradient, gradient) / curvature : 0;
}

/// Moves `point` along `direction` by `length` or less, so that the loss falls enough by Armijo's
/// rule. Returns the length taken; 0 if none would do. `slope` is the loss's along the direction.
// Each retreat goes to the minimum of the parabola through both losses and the slope, kept between
// a tenth and a half of the length.
double search_line(Fit& fit, Point& point, const Vector& direction, double slope, double length) {
  constexpr int most_retreats = 30;
  constexpr double sufficient = 1e-4;
  for (int retreat = 0; retreat < most_retreats && slope < 0; ++retreat) {
    Point trial = fit.at(plus(point.weights, length, direction));
    const double rise = trial.loss - point.loss;
    if (rise <= sufficient * length * slope) {
      point = std::move(trial);
      return length;
    }
    length *= std::fmin(std::fmax(slope * length / (2 * (slope * length - rise)), 0.1), 0.5);
  }
  return 0;
}

/// Steepest descent, with a line search that starts at twice the last step.
bool steepest_descent(Fit& fit, Point& point, Memory& last) {
  const Vector gradient = fit.gradient(point);
  const double first = last.rate > 0 ? 2 * last.rate : cauchy_rate(fit, point, gradient);
  last.rate = search_line(fit, point, times(-1, gradient), -dot(gradient, gradient), first);
  return last.rate > 0;
}

/// The gradient. Before the first step, this also sets the rate, with no change so far.
Vector gradient_with_rate(Fit& fit, const Point& point, Memory& last) {
  Vector gradient = fit.gradient(point);
  if (!last.change.empty()) return gradient;
  last.rate = cauchy_rate(fit, point, gradient) / 2;
  last.change = last.gradient = Vector(gradient.size());
  return gradient;
}

/// Takes the last change, unless the loss then passes so many times its value. If it does, the
/// change becomes 0.
bool try_change(Fit& fit, Point& point, Memory& last, double allowed_rise) {
  Point trial = fit.at(plus(point.weights, 1, last.change));
  const bool is_taken = trial.loss <= allowed_rise * point.loss;
  if (is_taken) point = std::move(trial);
  if (!is_taken) std::ranges::fill(last.change, 0);
  return is_taken;
}

/// Back-propagation with momentum (Rumelhart, Hinton and Williams, 1986):
///
///     change = momentum·change − rate·gradient
///
/// The rate adapts as in Vogl et al. (1988): it grows while the loss falls, and a step that raises
/// the loss by more than a few per cent is undone, with the momentum.
bool momentum(Fit& fit, Point& point, Memory& last) {
  const Vector gradient = gradient_with_rate(fit, point, last);
  const double loss = point.loss;
  last.change = plus(times(0.95, std::move(last.change)), -last.rate, gradient);
  if (!try_change(fit, point, last, 1.04)) last.rate *= 0.7;
  if (point.loss < loss) last.rate *= 1.05;
  return last.rate > 0;
}

/// Delta-bar-delta (Jacobs, 1988). Each weight has its own rate, which grows by a constant while
/// the weight's derivative has the sign of its running mean, and shrinks by a factor when it has
/// not.
bool delta_bar_delta(Fit& fit, Point& point, Memory& last) {
  constexpr double growth = 0.1;  // κ over the first rate
  constexpr double cut = 0.3;     // φ
  constexpr double memory = 0.7;  // θ
  const Vector gradient = gradient_with_rate(fit, point, last);
  last.rates.resize(gradient.size(), last.rate);
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    const double agreement = last.gradient[k] * gradient[k];
    if (agreement > 0) last.rates[k] += growth * last.rate;
    if (agreement < 0) last.rates[k] *= 1 - cut;
    last.gradient[k] = (1 - memory) * gradient[k] + memory * last.gradient[k];
    point.weights[k] -= last.rates[k] * gradient[k];
  }
  point = fit.at(std::move(point.weights));
  return last.rate > 0;
}

/// QuickProp (Fahlman, 1988). Each weight jumps to the minimum of the parabola through its last two
/// derivatives, but by at most a fixed multiple of its last change. A step down the gradient is
/// added unless the derivative has changed its sign.
///
/// The weights do not act apart as the method assumes, so a step that raises the loss much is
/// undone.
bool quickprop(Fit& fit, Point& point, Memory& last) {
  constexpr double most_growth = 1.75;  // μ
  const auto next_change = [&](double change, double last_slope, double slope) {
    if (change == 0) return -last.rate * slope;
    const double descent = slope * change < 0 ? -last.rate * slope : 0;
    // The parabola's minimum is too far, or it has none.
    const bool too_far = slope * change < 0 &&
                         (1 + most_growth) * std::abs(slope) >= most_growth * std::abs(last_slope);
    if (too_far || slope == last_slope) return descent + most_growth * change;
    return descent + change * slope / (last_slope - slope);
  };
  const Vector gradient = gradient_with_rate(fit, point, last);
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    last.change[k] = next_change(last.change[k], last.gradient[k], gradient[k]);
  }
  if (!try_change(fit, point, last, 1.1)) last.rate = cauchy_rate(fit, point, gradient) / 2;
  last.gradient = gradient;
  return last.rate > 0;
}

/// Gauss-Newton: the step that is best for the linearised residuals, then a line search. A
/// network's J'J is singular, so it gets a small, fixed ridge.
bool gauss_newton(Fit& fit, Point& point, Memory& /*last*/) {
  constexpr double ridge = 1e-3;
  NormalEquations equations(fit, point);
  const Vector change = equations.solve(ridge * equations.mean_diagonal()).change;
  return search_line(fit, point, change, dot(equations.gradient(), change), 1) > 0;
}

/// Levenberg-Marquardt: the step solves (J'J + damping·I)·change = −gradient. The damping follows
/// the ratio of the true to the predicted fall of the loss, by Nielsen's rule (1999).
bool levenberg_marquardt(Fit& fit, Point& point, Memory& last) {
  constexpr int most_retries = 8;
  NormalEquations equations(fit, point);
  if (last.damping == 0) last.damping = equations.mean_diagonal();
  for (int retry = 1; retry <= most_retries; ++retry) {
    const NormalEquations::Solution solution = equations.solve(last.damping);
    if (!(solution.predicted_fall > 0)) return false;
    Point trial = fit.at(plus(point.weights, 1, solution.change));
    const double ratio = (point.loss - trial.loss) / solution.predicted_fall;
    if (ratio > 0) {
      last.damping *= std::max(1.0 / 3, 1 - std::pow(2 * ratio - 1, 3));
      point = std::move(trial);
      return true;
    }
    last.damping = std::ldexp(last.damping, retry);
  }
  return false;
}

}  // namespace

const std::map<std::string, Trainer*>& trainers() {
  static const std::map<std::string, Trainer*> all{{"momentum", momentum},
                                                   {"steepest-descent", steepest_descent},
                                                   {"delta-bar-delta", delta_bar_delta},
                                                   {"quickprop", quickprop},
                                                   {"gauss-newton", gauss_newton},
                                                   {"levenberg-marquardt", levenberg_marquardt}};
  return all;
}

}  // namespace dfgm::design::learning
