#include "design/learn/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/normal_equations.hpp"
#include "design/learn/vectors.hpp"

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
class SteepestDescent {
 public:
  bool operator()(Fit& fit, Point& point) {
    const Vector gradient = fit.gradient(point);
    const double first = length_ > 0 ? 2 * length_ : cauchy_rate(fit, point, gradient);
    length_ = search_line(fit, point, times(-1, gradient), -dot(gradient, gradient), first);
    return length_ > 0;
  }

 private:
  double length_ = 0;
};

/// Back-propagation with momentum (Rumelhart, Hinton and Williams, 1986):
///
///     change = momentum·change − rate·gradient
///
/// The rate adapts as in Vogl et al. (1988): it grows while the loss falls, and a step that raises
/// the loss by more than a few per cent is undone, with the momentum.
class Momentum {
 public:
  bool operator()(Fit& fit, Point& point) {
    const Vector gradient = fit.gradient(point);
    if (change_.empty()) {
      change_.resize(gradient.size());
      rate_ = cauchy_rate(fit, point, gradient) / 2;
    }
    change_ = plus(times(momentum, std::move(change_)), -rate_, gradient);
    Point trial = fit.at(plus(point.weights, 1, change_));
    if (trial.loss <= allowed_rise * point.loss) {
      if (trial.loss < point.loss) rate_ *= growth;
      point = std::move(trial);
    } else {
      rate_ *= cut;
      change_.assign(change_.size(), 0);
    }
    return rate_ > 0;
  }

 private:
  static constexpr double momentum = 0.95;
  static constexpr double growth = 1.05;
  static constexpr double cut = 0.7;
  static constexpr double allowed_rise = 1.04;

  double rate_ = 0;
  Vector change_;
};

/// Delta-bar-delta (Jacobs, 1988). Each weight has its own rate, which grows by a constant while
/// the weight's derivative has the sign of its running mean, and shrinks by a factor when it has
/// not.
class DeltaBarDelta {
 public:
  bool operator()(Fit& fit, Point& point) {
    const Vector gradient = fit.gradient(point);
    if (rates_.empty()) {
      const double rate = cauchy_rate(fit, point, gradient) / 2;
      rates_.assign(gradient.size(), rate);
      mean_.resize(gradient.size());
      growth_ = growth_share * rate;
    }
    Vector weights = point.weights;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const double agreement = mean_[k] * gradient[k];
      if (agreement > 0) rates_[k] += growth_;
      if (agreement < 0) rates_[k] *= 1 - cut;
      mean_[k] = (1 - memory) * gradient[k] + memory * mean_[k];
      weights[k] -= rates_[k] * gradient[k];
    }
    point = fit.at(std::move(weights));
    return growth_ > 0;
  }

 private:
  static constexpr double growth_share = 0.1;  // κ over the first rate
  static constexpr double cut = 0.3;           // φ
  static constexpr double memory = 0.7;        // θ

  double growth_ = 0;  // κ
  Vector rates_, mean_;
};

/// QuickProp (Fahlman, 1988). Each weight jumps to the minimum of the parabola through its last two
/// derivatives, but by at most a fixed multiple of its last change. A step down the gradient is
/// added unless the derivative has changed its sign.
///
/// The weights do not act apart as the method assumes, so a step that raises the loss much is
/// undone.
class QuickProp {
 public:
  bool operator()(Fit& fit, Point& point) {
    Vector gradient = fit.gradient(point);
    if (change_.empty()) {
      change_ = last_gradient_ = Vector(gradient.size());
      rate_ = cauchy_rate(fit, point, gradient) / 2;
    }
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      change_[k] = next_change(change_[k], last_gradient_[k], gradient[k]);
    }
    Point trial = fit.at(plus(point.weights, 1, change_));
    if (trial.loss <= allowed_rise * point.loss) {
      point = std::move(trial);
    } else {
      change_.assign(change_.size(), 0);
      rate_ = cauchy_rate(fit, point, gradient) / 2;
    }
    last_gradient_ = std::move(gradient);
    return rate_ > 0;
  }

 private:
  static constexpr double most_growth = 1.75;  // μ
  static constexpr double allowed_rise = 1.1;

  [[nodiscard]] double next_change(double change, double last_slope, double slope) const {
    if (change == 0) return -rate_ * slope;
    const double descent = slope * change < 0 ? -rate_ * slope : 0;
    // The parabola's minimum is too far, or it has none.
    const bool too_far = slope * change < 0 &&
                         (1 + most_growth) * std::abs(slope) >= most_growth * std::abs(last_slope);
    if (too_far || slope == last_slope) return descent + most_growth * change;
    return descent + change * slope / (last_slope - slope);
  }

  double rate_ = 0;
  Vector change_, last_gradient_;
};

/// Gauss-Newton: the step that is best for the linearised residuals, then a line search. A
/// network's J'J is singular, so it gets a small, fixed ridge.
bool gauss_newton(Fit& fit, Point& point) {
  constexpr double ridge = 1e-3;
  NormalEquations equations(fit, point);
  const Vector change = equations.solve(ridge * equations.mean_diagonal()).change;
  return search_line(fit, point, change, dot(equations.gradient(), change), 1) > 0;
}

/// Levenberg-Marquardt: the step solves (J'J + damping·I)·change = −gradient. The damping follows
/// the ratio of the true to the predicted fall of the loss, by Nielsen's rule (1999).
class LevenbergMarquardt {
 public:
  bool operator()(Fit& fit, Point& point) {
    NormalEquations equations(fit, point);
    if (damping_ == 0) damping_ = equations.mean_diagonal();
    for (int retry = 1; retry <= most_retries; ++retry) {
      const NormalEquations::Solution solution = equations.solve(damping_);
      if (!(solution.predicted_fall > 0)) return false;
      Point trial = fit.at(plus(point.weights, 1, solution.change));
      const double ratio = (point.loss - trial.loss) / solution.predicted_fall;
      if (ratio > 0) {
        damping_ *= std::max(1.0 / 3, 1 - std::pow(2 * ratio - 1, 3));
        point = std::move(trial);
        return true;
      }
      damping_ = std::ldexp(damping_, retry);
    }
    return false;
  }

 private:
  static constexpr int most_retries = 8;

  double damping_ = 0;
};

}  // namespace

const std::map<std::string, Trainer>& trainers() {
  static const std::map<std::string, Trainer> all{{"momentum", Momentum()},
                                                  {"steepest-descent", SteepestDescent()},
                                                  {"delta-bar-delta", DeltaBarDelta()},
                                                  {"quickprop", QuickProp()},
                                                  {"gauss-newton", gauss_newton},
                                                  {"levenberg-marquardt", LevenbergMarquardt()}};
  return all;
}

}  // namespace dfgm::design::learning
