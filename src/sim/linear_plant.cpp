#include "sim/linear_plant.hpp"

#include <algorithm>

#include "mpc/sampling.hpp"
#include "mpc/units.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::sim {
namespace {

using mpc::MatrixXd;

/// A map of the plant's deviations (x, u, v), as one of the scaled (x, u, v, 1).
Matrix rescaled(const MatrixXd& of_state, const MatrixXd& of_input, const MatrixXd& of_disturbance,
                const Model& model, const Model& plant) {
  const MatrixXd all = mpc::beside(mpc::beside(of_state, of_input), of_disturbance);
  Matrix map = to_matrix(mpc::beside(all, mpc::zeros(all.rows(), 1)));
  mpc::Index column = of_state.cols();
  for (const auto member : {&Model::inputs, &Model::disturbances}) {
    const Signals& ours = model.*member;
    for (std::size_t j = 0; j < ours.scale.size(); ++j, ++column) {
      const double shift = ours.operating_point[j] - (plant.*member).operating_point[j];
      view(map).rightCols(1) += shift * view(map).col(column);
      view(map).col(column) *= ours.scale[j];
    }
  }
  return map;
}

Matrix scaled_series(Matrix series, const Signals& signals, bool is_level) {
  if (series.empty()) return {1, signals.scale.size()};
  if (is_level) view(series).rowwise() -= view(signals.operating_point).transpose();
  view(series).array().rowwise() /= view(signals.scale).transpose().array();
  return series;
}

void set_plant(ScaledScenario& scaled, const Design& design, const Scenario& scenario) {
  const Model& model = design.model;
  const Model plant = plant_model(design, scenario);
  const mpc::Delayed system = mpc::sample_plant(plant);
  scaled.advance = rescaled(system.A, system.B, system.E, model, plant);
  view(scaled.advance).rightCols(1) += system.offset;
  scaled.output = rescaled(system.C, system.D, system.F, model, plant);
  for (std::size_t i = 0; i < scaled.outputs(); ++i) {
    scaled.output.row(i).back() +=
        plant.outputs.operating_point[i] - model.outputs.operating_point[i];
    for (double& entry : scaled.output.row(i)) entry /= model.outputs.scale[i];
  }

  Vector& state = scaled.initial_state = Vector(plant.A.rows());
  for (std::size_t i = 0; i < state.size(); ++i) {
    const double usual = plant.state_operating_point[i];
    if (!scenario.initial_state.empty()) state[i] = scenario.initial_state[i] - usual;
    if (!design.estimator) scaled.state_offset.push_back(usual - model.state_operating_point[i]);
  }
  const Vector& input =
      scenario.initial_input.empty() ? model.inputs.operating_point : scenario.initial_input;
  for (const mpc::PastInput& past : system.past) {
    state.push_back(input[past.input] - plant.inputs.operating_point[past.input]);
  }
}

}  // namespace

const Signals& signals_of(const Model& model, Channel channel) noexcept {
  const std::array signals{&model.outputs, &model.disturbances, &model.inputs, &model.outputs};
  return *signals[channel];
}

Vector scaled_levels(const Vector& levels, const Signals& signals) {
  Vector deviations(signals.scale.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    deviations[i] = mpc::scaled(signals, i, levels[i]);
  }
  return deviations;
}

ScaledScenario scale_scenario(const Design& design, const Scenario& scenario) {
  const Model& model = design.model;
  ScaledScenario scaled{
      .steps = scenario.steps,
      .initial_input = scaled_levels(scenario.initial_input, model.inputs),
      .series = {scaled_series(scenario.reference, model.outputs, true),
                 scaled_series(scenario.disturbance, model.disturbances, true),
                 scaled_series(scenario.input_disturbance, model.inputs, false),
                 scaled_series(scenario.output_disturbance, model.outputs, false)}};
  set_plant(scaled, design, scenario);
  set_noise(scaled, design, scenario.measurement_noise, scenario.process_noise);
  return scaled;
}

void set_noise(ScaledScenario& scaled, const Design& design, const Vector& measurement,
               const Vector& process) {
  scaled.process_noise = process;
  scaled.process_noise.resize(scaled.states());
  scaled.measurement_noise = measurement;
  scaled.measurement_noise.resize(design.estimator ? scaled.outputs() : scaled.state_offset.size());
  if (!design.estimator) return;
  for (std::size_t i = 0; i < scaled.outputs(); ++i) {
    scaled.measurement_noise[i] /= design.model.outputs.scale[i];
  }
}

std::unique_ptr<Plant> make_plant(const Design& design, const Scenario& scenario) {
  const ScaledScenario scaled = scale_scenario(design, scenario);
  auto plant = std::make_unique<LinearPlant>(design.model, scaled);
  plant->start({.initial_state = scaled.initial_state,
                .input_gain = Vector(scaled.inputs(), 1),
                .output_gain = Vector(scaled.outputs(), 1),
                .lag = Vector(scaled.inputs())},
               {.seed = scenario.seed});  // the noise of run 0 of a campaign
  return plant;
}

LinearPlant::LinearPlant(const Model& model, ScaledScenario scaled)
    : scaled_(std::move(scaled)),
      model_(model),
      advance_(scaled_.advance),
      output_(scaled_.output),
      z_(scaled_.advance.cols(), 1),
      input_disturbance_(scaled_.inputs()),
      output_disturbance_(scaled_.outputs()),
      next_(qp::padded_vector(scaled_.states())),
      y_(qp::padded_vector(scaled_.outputs())),
      outputs_(scaled_.outputs()),
      measurement_(scaled_.measurement_noise.size()) {}

void LinearPlant::start(Draw draw, RandomGenerator random) {
  const qp::FloatingPointMode mode;
  draw_ = std::move(draw);
  random_ = random;
  step_ = 0;
  noisy_ = true;
  w_ = scaled_.initial_input;
  std::ranges::copy(w_, std::ranges::copy(draw_.initial_state, z_.begin()).out);
  observe();
}

void LinearPlant::advance(std::span<const double> input) {
  const qp::FloatingPointMode mode;
  channel_at(input_disturbance_channel, step_, input_disturbance_);
  for (std::size_t j = 0; j < w_.size(); ++j) {
    const double u = mpc::scaled(model_.inputs, j, input[j]);
    w_[j] = u + draw_.lag[j] * (w_[j] - u);
    z_[scaled_.states() + j] = draw_.input_gain[j] * w_[j] + input_disturbance_[j];
  }
  qp::simd::multiply(advance_, z_.data(), 1, nullptr, next_.data());
  for (std::size_t i = 0; i < scaled_.states(); ++i) {
    z_[i] = next_[i] + noise(scaled_.process_noise, Stream::process_noise, i);
  }
  ++step_;
  observe();
}

void LinearPlant::calm_down() {
  for (std::size_t index = 0; index < channel_count; ++index) {
    draw_.jumps[index] = {{0}, lasting_level(static_cast<Channel>(index))};
  }
  draw_.amplitude = 0;
  noisy_ = false;
  observe();
}

void LinearPlant::observe() noexcept {
  channel_at(disturbance_channel, step_,
             std::span(z_).subspan(scaled_.states() + scaled_.inputs(), scaled_.disturbances()));
  channel_at(output_disturbance_channel, step_, output_disturbance_);
  qp::simd::multiply(output_, z_.data(), 1, nullptr, y_.data());
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    y_[i] = draw_.output_gain[i] * y_[i] + output_disturbance_[i];
    outputs_[i] = mpc::unscaled(model_.outputs, i, y_[i]);
  }
  for (std::size_t i = 0; i < measurement_.size(); ++i) {
    const double error = noise(scaled_.measurement_noise, Stream::measurement_noise, i);
    measurement_[i] = scaled_.state_offset.empty() ? mpc::unscaled(model_.outputs, i, y_[i] + error)
                                                   : model_.state_operating_point[i] +
                                                         (z_[i] + scaled_.state_offset[i] + error);
  }
}

double LinearPlant::noise(const Vector& deviations, Stream stream, std::size_t i) const noexcept {
  return deviations[i] == 0 || !noisy_ ? 0 : deviations[i] * random_.normal(stream, step_, i);
}

Matrix LinearPlant::lasting_level(Channel channel) const {
  const std::size_t first = step_ - std::min(step_, std::max<std::size_t>(step_ / 4, 3));
  Matrix recent(step_ - first, scaled_.series[channel].cols());
  for (std::size_t k = first; k < step_; ++k) channel_at(channel, k, recent.row(k - first));
  Matrix level(1, recent.cols());
  for (std::size_t i = 0; i < level.cols(); ++i) {
    const auto values = view(recent).col(eigen_index(i)).array();
    const auto changes = (values.head(values.size() - 1) != values.tail(values.size() - 1)).count();
    level(0, i) = changes <= 1 ? recent(recent.rows() - 1, i)
                               : std::clamp(0.0, values.minCoeff(), values.maxCoeff());
  }
  return level;
}

void LinearPlant::channel_at(Channel channel, std::size_t step,
                             std::span<double> values) const noexcept {
  const auto series = at_step(scaled_.series[channel], step);
  const Jumps& jumps = draw_.jumps[channel];
  const auto begun =
      static_cast<std::size_t>(std::ranges::upper_bound(jumps.onsets, step) - jumps.onsets.begin());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = draw_.amplitude * series[i] + (begun > 0 ? jumps.levels(begun - 1, i) : 0);
  }
}

Matrix LinearPlant::series(Channel channel, std::size_t steps) const {
  const Signals& signals = signals_of(model_, channel);
  Matrix values(steps, signals.scale.size());
  for (std::size_t k = 0; k < steps; ++k) {
    channel_at(channel, k, values.row(k));
    for (std::size_t i = 0; i < values.cols(); ++i)
      values(k, i) = mpc::unscaled(signals, i, values(k, i));
  }
  return values;
}

}  // namespace dfgm::sim
