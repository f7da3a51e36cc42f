// The plant of a scenario.
#include <fmt/core.h>

#include "mpc/checks.hpp"
#include "mpc/complete.hpp"
#include "mpc/field_error.hpp"
#include "mpc/sampling.hpp"
#include "sim/closed_loop.hpp"
#include "sim/random.hpp"
#include "sim/scenario.hpp"

namespace dfgm::sim {
namespace {

using namespace mpc;

constexpr std::size_t max_recorded_values = 200'000'000;

Model plant_model(const Design& design, const Scenario& scenario) {
  return scenario.plant ? completed(*scenario.plant, "plant") : design.model;
}

void check_plant(const Design& design, const Model& plant) {
  const Model& model = design.model;
  const auto require = [](const char* key, std::size_t has, std::size_t needed, const char* what) {
    if (has == needed) return;
    throw FieldError(key, fmt::format("has {} {}, but the model has {}", has, what, needed));
  };
  require("plant.B", plant.B.cols(), model.B.cols(), "inputs");
  require("plant.C", plant.C.rows(), model.C.rows(), "outputs");
  require("plant.E", plant.E.cols(), model.E.cols(), "measured disturbances");
  if (!design.estimator) {
    require("plant.A", plant.A.rows(), model.A.rows(),
            "states, which a controller with no estimator measures");
  }
  if (std::abs(plant.sample_time - model.sample_time) > 1e-9 * model.sample_time) {
    throw FieldError("plant.sample_time", fmt::format("is {}, but the model's is {}",
                                                      plant.sample_time, model.sample_time));
  }
}

class LinearPlant final : public Plant {
 public:
  LinearPlant(const Design& design, const Scenario& scenario)
      : scenario_(scenario),
        model_(plant_model(design, scenario)),
        system_(sample_plant(model_)),
        measures_state_(!design.estimator),
        random_{.seed = scenario.seed},
        x_(VectorXd::Zero(system_.A.rows())) {
    const Vector& input = scenario.initial_input.empty() ? design.model.inputs.operating_point
                                                         : scenario.initial_input;
    u_ = view(input) - view(model_.inputs.operating_point);
    if (!scenario.initial_state.empty()) {
      x_.head(own_states()) = view(scenario.initial_state) - view(model_.state_operating_point);
    }
    Index state = own_states();
    for (const PastInput& past : system_.past) x_(state++) = u_(eigen_index(past.input));
    observe();
  }

  std::span<const double> outputs() override { return entries(y_); }
  std::span<const double> measurement() override { return entries(measurement_); }
  [[nodiscard]] std::span<const double> state() const override { return entries(x_); }

  void advance(std::span<const double> input) override {
    u_ = view(input) - view(model_.inputs.operating_point);
    add_series(scenario_.input_disturbance, u_);
    x_ = system_.A * x_ + system_.B * u_ + system_.E * disturbance() + system_.offset;
    add_noise(Stream::process_noise, scenario_.process_noise, x_);
    ++step_;
    observe();
  }

 private:
  static std::span<const double> entries(const VectorXd& vector) {
    return {vector.data(), static_cast<std::size_t>(vector.size())};
  }
  [[nodiscard]] Index own_states() const { return eigen_index(model_.A.rows()); }

  [[nodiscard]] VectorXd disturbance() const {
    const Vector& usual = model_.disturbances.operating_point;
    return view(at_step(scenario_.disturbance, step_, usual)) - view(usual);
  }

  void add_series(const Matrix& series, VectorXd& values) const {
    if (!series.empty()) values += view(at_step(series, step_));
  }

  void add_noise(Stream stream, const Vector& deviations, VectorXd& values) const {
    for (std::size_t i = 0; i < deviations.size(); ++i) {
      values(eigen_index(i)) += deviations[i] * random_.normal(stream, step_, i);
    }
  }

  void observe() {
    y_ = view(model_.outputs.operating_point) + system_.C * x_ + system_.D * u_ +
         system_.F * disturbance();
    add_series(scenario_.output_disturbance, y_);
    measurement_ = y_;
    if (measures_state_) measurement_ = view(model_.state_operating_point) + x_.head(own_states());
    add_noise(Stream::measurement_noise, scenario_.measurement_noise, measurement_);
  }

  Scenario scenario_;
  Model model_;
  Delayed system_;
  bool measures_state_;
  RandomGenerator random_;  // those of run 0 of a campaign
  std::size_t step_ = 0;
  VectorXd x_, u_;  // deviations
  VectorXd y_, measurement_;
};

}  // namespace

void check_scenario(const Design& design, const Scenario& scenario) {
  const Model plant = plant_model(design, scenario);
  check_plant(design, plant);
  const Count states{plant.A.rows(), "state"};
  const Count inputs{plant.B.cols(), "input"};
  const Count outputs{plant.C.rows(), "output"};
  const std::size_t most = max_recorded_values / (inputs.size + 2 * outputs.size + 16);
  if (scenario.steps == 0 || scenario.steps > most) {
    throw FieldError("simulation.steps",
                     fmt::format("is {}, but must be from 1 to {}", scenario.steps, most));
  }
  const auto check_series = [](const char* key, const Matrix& series, Count signals) {
    check_matrix(key, series, {series.rows(), "step"}, signals);
  };
  check_vector("simulation.initial_state", scenario.initial_state, states);
  check_vector("simulation.initial_input", scenario.initial_input, inputs);
  check_vector("simulation.initial_estimate", scenario.initial_estimate,
               {design.model.A.rows(), "state"});
  check_series("simulation.reference", scenario.reference, outputs);
  check_series("simulation.disturbance", scenario.disturbance, {plant.E.cols(), "disturbance"});
  check_series("simulation.input_disturbance", scenario.input_disturbance, inputs);
  check_series("simulation.output_disturbance", scenario.output_disturbance, outputs);
  check_vector("simulation.measurement_noise", scenario.measurement_noise,
               design.estimator ? outputs : states, Sign::not_negative);
  check_vector("simulation.process_noise", scenario.process_noise, states, Sign::not_negative);
}

std::unique_ptr<Plant> make_plant(const Design& design, const Scenario& scenario) {
  return std::make_unique<LinearPlant>(design, scenario);
}

}  // namespace dfgm::sim
