#include "sim/variation.hpp"

#include <fmt/core.h>

#include "mpc/checks.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::sim {
namespace {

using namespace mpc;

constexpr std::size_t max_changes = 1000;

void check_share(const std::string& key, double share) {
  if (share >= 0 && share <= 1) return;
  throw FieldError(key, fmt::format("is {}, but must be from 0 to 1: 0.1 is 10 %", share));
}

}  // namespace

void check_variation(const Design& design, const Scenario& scenario, const Variation& variation) {
  const Model& model = design.model;
  const Count states{(scenario.plant ? *scenario.plant : model).A.rows(), "state"};
  const Count inputs{model.B.cols(), "input"};
  const Count outputs{model.C.rows(), "output"};
  const auto check = [](const std::string& key, const Vector& sizes, Count count) {
    check_vector("campaign." + key, sizes, count, Sign::not_negative);
  };
  check("reference", variation.reference, outputs);
  check("disturbance", variation.disturbance, {model.E.cols(), "disturbance"});
  check("input_disturbance", variation.input_disturbance, inputs);
  check("output_disturbance", variation.output_disturbance, outputs);
  check("initial_state", variation.initial_state, states);
  check("measurement_noise", variation.measurement_noise, design.estimator ? outputs : states);
  check("process_noise", variation.process_noise, states);
  check("input_gain", variation.input_gain, inputs);
  check("output_gain", variation.output_gain, outputs);
  check("input_lag", variation.input_lag, inputs);
  check_share("campaign.amplitude", variation.amplitude);
  for (const double share : variation.input_gain) check_share("campaign.input_gain", share);
  for (const double share : variation.output_gain) check_share("campaign.output_gain", share);
  if (variation.changes == 0 || variation.changes > max_changes) {
    throw FieldError("campaign.changes", fmt::format("is {}, but must be from 1 to {}",
                                                     variation.changes, max_changes));
  }
}

}  // namespace dfgm::sim
