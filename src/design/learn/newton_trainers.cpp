// The trainers that solve the normal equations.
#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/normal_equations.hpp"
#include "design/learn/trainer.hpp"
#include "design/learn/vectors.hpp"

namespace dfgm::design::learning {
namespace {

/// Gauss-Newton: the step that is best for the linearised residuals, then a line search. A
/// network's J'J is singular, so it gets a small, fixed ridge.
class GaussNewton final : public Trainer {
 public:
  bool step(Fit& fit, Point& point) override {
    NormalEquations equations(fit, point);
    const Vector change = equations.solve(ridge * equations.mean_diagonal()).change;
    return search_line(fit, point, change, dot(equations.gradient(), change), 1) > 0;
  }

 private:
  static constexpr double ridge = 1e-3;
};

/// Levenberg-Marquardt: the step solves (J'J + damping·I)·change = −gradient. The damping follows
/// the ratio of the true to the predicted fall of the loss, by Nielsen's rule (1999).
class LevenbergMarquardt final : public Trainer {
 public:
  bool step(Fit& fit, Point& point) override {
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

std::unique_ptr<Trainer> make_gauss_newton() { return std::make_unique<GaussNewton>(); }

std::unique_ptr<Trainer> make_levenberg_marquardt() {
  return std::make_unique<LevenbergMarquardt>();
}

}  // namespace dfgm::design::learning
