#include "tokamak/shape_control.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "io/errors.hpp"
#include "tokamak/open_loop.hpp"

namespace dfgm::tokamak {
namespace {

constexpr double kA = 1e3;
constexpr double MA = 1e6;
constexpr double cm = 1e-2;

/// From the circuits' currents to every output once the eddy currents have died: G_y(s)·G_I(s)⁻¹ at
/// a small s, since the coils integrate.
MatrixXd steady_map(const OpenLoop& plant, double sample_time) {
  const double s = 1e-4 / sample_time;
  const MatrixXd gain = times(
      plant.C, solve(s * identity(plant.A.rows()) - plant.A, plant.B.leftCols(plant.circuits())));
  const MatrixXd map = solve(gain.topRows(plant.circuits()).transpose(), gain.transpose());
  if (!map.allFinite()) io::fail("the voltages do not move each circuit's current");
  return map.transpose();
}

/// The projector onto the null space.
MatrixXd null_projector(const MatrixXd& A) {
  return mpc::symmetrised(identity(A.cols()) - times(mpc::pseudo_inverse(A), A));
}

/// A plant that comes without its gap gain gets the steady one, over the currents that leave Ip.
MatrixXd gap_modes(const OpenLoop& plant, const MatrixXd& steady, Index count) {
  const mpc::Svd parts = mpc::svd(
      plant.gap_gain.size() > 0 ? plant.gap_gain
                                : times(steady.bottomRows(plant.gap_count()),
                                        null_projector(steady.row(plant.plasma_current_row()))));
  MatrixXd modes = parts.U.leftCols(count);
  for (Index j = 0; j < count; ++j) {
    if (modes.col(j).maxCoeff() < -modes.col(j).minCoeff()) modes.col(j) *= -1;
  }
  return modes;
}

MatrixXd controlled_outputs(const OpenLoop& plant, const MatrixXd& modes) {
  const Index circuits = plant.circuits();
  MatrixXd map = zeros(circuits + 1 + modes.cols(), plant.C.rows());
  map.topLeftCorner(circuits, circuits) = identity(circuits) / kA;
  map(circuits, plant.plasma_current_row()) = 1 / MA;
  map.bottomRightCorner(modes.cols(), modes.rows()) =
      modes.transpose() / (std::sqrt(static_cast<double>(modes.rows())) * cm);
  return map;
}

void add_signal(Signals& signals, std::string name, const char* unit, double scale) {
  signals.names.push_back(std::move(name));
  signals.units.emplace_back(unit);
  signals.scale.push_back(scale);
}

}  // namespace

ShapeControl::ShapeControl(const Machine& machine, const OpenLoop& plant, const Options& options)
    : machine_(machine), options_(options) {
  const Tuning& tuning = machine.tuning;
  const MatrixXd steady = steady_map(plant, tuning.sample_time);
  output_map_ = controlled_outputs(plant, gap_modes(plant, steady, eigen_index(tuning.gap_modes)));
  design_.model = model_of(plant);
  design_.reduce_to = std::min(tuning.states, design_.model.A.rows());
  design_.horizon = {std::reduce(tuning.blocks.begin(), tuning.blocks.end()), tuning.blocks};
  design_.weights = weights(times(output_map_, steady));
  const Model& model = design_.model;
  design_.estimator = {
      .measurement_noise = to_vector(tuning.measurement_noise * view(model.outputs.scale)),
      .input_disturbance = to_vector(tuning.input_drift * view(model.inputs.scale)),
      .output_disturbance = to_vector(tuning.output_drift * view(model.outputs.scale))};
  // The coils integrate, so a disturbance at their currents would not be detectable.
  std::fill_n(design_.estimator->output_disturbance.begin(), machine.circuits.size(), 0.0);
  const MatrixXd max =
      (options.derated ? tuning.derated_voltage : 1) * view(model.inputs.scale).transpose();
  design_.limits.input = {.min = to_matrix(-max), .max = to_matrix(max)};
}

Vector ShapeControl::operating_point(const OpenLoop& plant, const Moment& moment) const {
  Vector point = to_vector(plant.currents / kA);
  point.push_back(moment.plasma_current / MA);
  point.resize(output_map_.rows());
  return point;
}

Model ShapeControl::model_of(const OpenLoop& plant) const {
  const mpc::System system = stabilised(plant, machine_);
  Model model{.A = to_matrix(system.A),
              .B = to_matrix(volts_per_input * system.B),
              .C = to_matrix(times(output_map_, system.C)),
              .sample_time = machine_.tuning.sample_time,
              .continuous = true};
  const Tuning& tuning = machine_.tuning;
  for (const Circuit& circuit : machine_.circuits) {
    add_signal(model.inputs, circuit.name + " voltage", "kV",
               circuit.max_voltage / volts_per_input);
    add_signal(model.outputs, circuit.name + " current", "kA", tuning.current_scale / kA);
  }
  add_signal(model.outputs, "Plasma current", "MA", tuning.plasma_current_scale / MA);
  for (std::size_t k = 1; k <= tuning.gap_modes; ++k) {
    add_signal(model.outputs, fmt::format("Gap mode {}", k), "cm", tuning.gap_scale / cm);
  }
  return model;
}

// The currents are weighed only in the directions that move neither Ip nor the gap modes. Any other
// weight on them would buy smaller currents with an offset.
Weights ShapeControl::weights(const MatrixXd& steady) const {
  const Tuning& tuning = machine_.tuning;
  const Index circuits = steady.cols();
  MatrixXd Q = tuning.gap_weight * identity(steady.rows());
  Q(circuits, circuits) = tuning.plasma_current_weight;
  Q.topLeftCorner(circuits, circuits) =
      tuning.current_weight * null_projector(steady.bottomRows(steady.rows() - circuits));
  return {.output = to_matrix(Q),
          .input = to_matrix(MatrixXd::Constant(1, circuits, tuning.input_weight)),
          .rate = to_matrix(MatrixXd::Constant(1, circuits, tuning.rate_weight)),
          .target = Target::disturbance};
}

Design ShapeControl::design_at(const Vector& operating_point) const {
  const Tuning& tuning = machine_.tuning;
  const MatrixXd none =
      MatrixXd::Constant(1, output_map_.rows(), std::numeric_limits<double>::infinity());
  Limit limit{.min = to_matrix(-none), .max = to_matrix(none), .steps = tuning.limit_steps};
  for (std::size_t j = 0; j < machine_.circuits.size(); ++j) {
    const double rated = machine_.circuits[j].max_current / kA;
    const double most = tuning.current_fraction * rated;
    const double room = options_.derated ? tuning.derated_current * rated : none(0, 0);
    limit.min(0, j) = std::clamp(operating_point[j] - room, -most, most);
    limit.max(0, j) = std::clamp(operating_point[j] + room, -most, most);
  }
  if (!options_.hard_limits) {
    limit.soft_linear.assign(operating_point.size(), tuning.soft_linear);
    limit.soft_quadratic.assign(operating_point.size(), tuning.soft_quadratic);
  }
  Design design = design_;
  design.model.outputs.operating_point = operating_point;
  design.limits.output = limit;
  return design;
}

}  // namespace dfgm::tokamak
