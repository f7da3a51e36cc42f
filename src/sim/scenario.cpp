#include "sim/scenario.hpp"

#include <fmt/core.h>

#include <cmath>

#include "mpc/checks.hpp"
#include "mpc/complete.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::sim {
namespace {

using mpc::FieldError;

constexpr std::size_t max_recorded_values = 200'000'000;
constexpr std::size_t max_changes = 1000;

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

void check_share(const std::string& key, double share) {
  if (share >= 0 && share <= 1) return;
  throw FieldError(key, fmt::format("is {}, but must be from 0 to 1: 0.1 is 10 %", share));
}

}  // namespace

Model plant_model(const Design& design, const Scenario& scenario) {
  return scenario.plant ? mpc::completed(*scenario.plant, "plant") : design.model;
}

void check_scenario(const Design& design, const Scenario& scenario) {
  const Model plant = plant_model(design, scenario);
  check_plant(design, plant);
  const std::size_t most = max_recorded_values / (plant.B.cols() + 2 * plant.C.rows() + 16);
  if (scenario.steps == 0 || scenario.steps > most) {
    throw FieldError("simulation.steps",
                     fmt::format("is {}, but must be from 1 to {}", scenario.steps, most));
  }
  mpc::check_fields("simulation", scenario, {design.model, plant, design.estimator.has_value()});
}

void check_variation(const Design& design, const Scenario& scenario, const Variation& variation) {
  mpc::check_fields("campaign", variation,
                    {design.model, plant_model(design, scenario), design.estimator.has_value()});
  check_share("campaign.amplitude", variation.amplitude);
  for (const double share : variation.input_gain) check_share("campaign.input_gain", share);
  for (const double share : variation.output_gain) check_share("campaign.output_gain", share);
  if (variation.changes == 0 || variation.changes > max_changes) {
    throw FieldError("campaign.changes", fmt::format("is {}, but must be from 1 to {}",
                                                     variation.changes, max_changes));
  }
}

}  // namespace dfgm::sim
