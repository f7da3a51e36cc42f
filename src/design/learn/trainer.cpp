#include "design/learn/trainer.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "design/learn/vectors.hpp"
#include "io/errors.hpp"

namespace dfgm::design::learning {
namespace {

struct NamedTrainer {
  std::string_view name;
  std::unique_ptr<Trainer> (*make)();
};

constexpr std::array<NamedTrainer, 6> named_trainers{{
    {"momentum", make_momentum},
    {"steepest-descent", make_steepest_descent},
    {"delta-bar-delta", make_delta_bar_delta},
    {"quickprop", make_quickprop},
    {"gauss-newton", make_gauss_newton},
    {"levenberg-marquardt", make_levenberg_marquardt},
}};

}  // namespace

std::vector<std::string> trainer_names() {
  std::vector<std::string> names;
  names.reserve(named_trainers.size());
  for (const NamedTrainer& trainer : named_trainers) names.emplace_back(trainer.name);
  return names;
}

std::unique_ptr<Trainer> make_trainer(std::string_view name) {
  for (const NamedTrainer& trainer : named_trainers) {
    if (trainer.name == name) return trainer.make();
  }
  io::fail("trainer is '{}', but must be one of {}", name, fmt::join(trainer_names(), ", "));
}

double cauchy_rate(Fit& fit, const Point& point, const Vector& gradient) {
  const Matrix image = fit.times_jacobian(point, gradient);
  const double curvature = dot(entries(image), entries(image));
  return curvature > 0 ? dot(gradient, gradient) / curvature : 0;
}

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

}  // namespace dfgm::design::learning
