#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "design/learn/fit.hpp"

namespace dfgm::design::learning {

/// A method that lowers the loss of one fit, on all its examples at once.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Moves the point, which only this trainer may have moved before. False if it can go no further.
  virtual bool step(Fit& fit, Point& point) = 0;
};

std::unique_ptr<Trainer> make_momentum();
std::unique_ptr<Trainer> make_steepest_descent();
std::unique_ptr<Trainer> make_delta_bar_delta();
std::unique_ptr<Trainer> make_quickprop();
std::unique_ptr<Trainer> make_gauss_newton();
std::unique_ptr<Trainer> make_levenberg_marquardt();

std::vector<std::string> trainer_names();
/// Throws `Error` on any other name.
std::unique_ptr<Trainer> make_trainer(std::string_view name);

/// A first learning rate: the step down the gradient that would be best if the residuals were
/// linear. 0 if the gradient is.
double cauchy_rate(Fit& fit, const Point& point, const Vector& gradient);

/// Moves `point` along `direction` by `length` or less, so that the loss falls enough by Armijo's
/// rule. Returns the length taken; 0 if none would do. `slope` is the loss's along the direction.
double search_line(Fit& fit, Point& point, const Vector& direction, double slope, double length);

}  // namespace dfgm::design::learning
