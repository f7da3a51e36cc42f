#include "design/loops/world_plant.hpp"

#include "mpc/complete.hpp"
#include "mpc/sampling.hpp"

namespace dfgm::design {
namespace {

using mpc::MatrixXd;

/// A map of the plant's deviations (x, u, v), as one of the testbed's (x, u, v, 1).
Matrix rescaled(const MatrixXd& of_state, const MatrixXd& of_input, const MatrixXd& of_disturbance,
                const Model& model, const Model& plant) {
  const MatrixXd all = mpc::beside(mpc::beside(of_state, of_input), of_disturbance);
  Matrix map = to_matrix(mpc::beside(all, mpc::zeros(all.rows(), 1)));
  auto column = static_cast<std::size_t>(of_state.cols());
  for (const auto member : {&Model::inputs, &Model::disturbances}) {
    const Signals& ours = model.*member;
    for (std::size_t j = 0; j < ours.scale.size(); ++j, ++column) {
      const double shift = ours.operating_point[j] - (plant.*member).operating_point[j];
      for (std::size_t i = 0; i < map.rows(); ++i) {
        map(i, map.cols() - 1) += map(i, column) * shift;
        map(i, column) *= ours.scale[j];
      }
    }
  }
  return map;
}

}  // namespace

Vector set_plant(Testbed& testbed, const Design& design, const sim::Scenario& scenario) {
  const Model& model = design.model;
  const Model plant = scenario.plant ? mpc::completed(*scenario.plant, "plant") : model;
  const mpc::Delayed system = mpc::sample_plant(plant);
  testbed.advance = rescaled(system.A, system.B, system.E, model, plant);
  view(testbed.advance).rightCols(1) += system.offset;
  testbed.output = rescaled(system.C, system.D, system.F, model, plant);
  for (std::size_t i = 0; i < testbed.outputs(); ++i) {
    testbed.output.row(i).back() +=
        plant.outputs.operating_point[i] - model.outputs.operating_point[i];
    for (double& entry : testbed.output.row(i)) entry /= model.outputs.scale[i];
  }

  Vector state(plant.A.rows());
  for (std::size_t i = 0; i < state.size(); ++i) {
    const double usual = plant.state_operating_point[i];
    if (!scenario.initial_state.empty()) state[i] = scenario.initial_state[i] - usual;
    if (!design.estimator) testbed.state_offset.push_back(usual - model.state_operating_point[i]);
  }
  const Vector& input =
      scenario.initial_input.empty() ? model.inputs.operating_point : scenario.initial_input;
  for (const mpc::PastInput& past : system.past) {
    state.push_back(input[past.input] - plant.inputs.operating_point[past.input]);
  }
  return state;
}

double plant_radius(const Testbed& testbed) {
  return mpc::spectral_radius(view(testbed.advance).leftCols(eigen_index(testbed.states())));
}

}  // namespace dfgm::design
