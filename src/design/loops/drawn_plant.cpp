#include "design/loops/drawn_plant.hpp"

#include <algorithm>

#include "design/loops/sizes.hpp"
#include "mpc/units.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::design {
namespace {

/// See `DrawnPlant::calm_down`. The run has had `steps` steps.
Matrix lasting_level(const Testbed& testbed, const Draw& draw, Channel channel, std::size_t steps) {
  const std::size_t first = steps - std::min(steps, std::max<std::size_t>(steps / 4, 3));
  Matrix recent(steps - first, testbed.series[channel].cols());
  for (std::size_t k = first; k < steps; ++k)
    channel_at(testbed, draw, channel, k, recent.row(k - first));
  Matrix level(1, recent.cols());
  for (std::size_t i = 0; i < level.cols(); ++i) {
    double least = recent(0, i);
    double most = least;
    int changes = 0;
    for (std::size_t k = 1; k < recent.rows(); ++k) {
      least = std::min(least, recent(k, i));
      most = std::max(most, recent(k, i));
      changes += recent(k, i) != recent(k - 1, i) ? 1 : 0;
    }
    level(0, i) = changes <= 1 ? recent(recent.rows() - 1, i) : std::clamp(0.0, least, most);
  }
  return level;
}

}  // namespace

DrawnPlant::DrawnPlant(const Draws& draws)
    : draws_(draws),
      testbed_(draws.testbed()),
      model_(draws.design().model),
      advance_(testbed_.advance),
      output_(testbed_.output),
      z_(testbed_.advance.cols(), 1),
      input_disturbance_(testbed_.inputs()),
      output_disturbance_(testbed_.outputs()),
      next_(qp::padded_vector(testbed_.states())),
      y_(qp::padded_vector(testbed_.outputs())),
      outputs_(testbed_.outputs()),
      measurement_(testbed_.measurement_noise.size()) {}

void DrawnPlant::start(std::size_t run) {
  const qp::FloatingPointMode mode;
  draw_ = draws_.draw(run);
  random_ = draws_.random(run);
  step_ = 0;
  noisy_ = true;
  w_ = testbed_.initial_input;
  std::ranges::copy(w_, std::ranges::copy(draw_.initial_state, z_.begin()).out);
  observe();
}

void DrawnPlant::advance(std::span<const double> input) {
  const qp::FloatingPointMode mode;
  channel_at(testbed_, draw_, input_disturbance_channel, step_, input_disturbance_);
  for (std::size_t j = 0; j < w_.size(); ++j) {
    const double u = mpc::scaled(model_.inputs, j, input[j]);
    w_[j] = u + draw_.lag[j] * (w_[j] - u);
    z_[testbed_.states() + j] = draw_.input_gain[j] * w_[j] + input_disturbance_[j];
  }
  qp::simd::multiply(advance_, z_.data(), 1, nullptr, next_.data());
  for (std::size_t i = 0; i < testbed_.states(); ++i) {
    z_[i] = next_[i] + noise(testbed_.process_noise, Stream::process_noise, i);
  }
  ++step_;
  observe();
}

void DrawnPlant::calm_down() {
  for (std::size_t index = 0; index < channel_count; ++index) {
    draw_.jumps[index] = {{0}, lasting_level(testbed_, draw_, static_cast<Channel>(index), step_)};
  }
  draw_.amplitude = 0;
  noisy_ = false;
  observe();
}

void DrawnPlant::observe() noexcept {
  channel_at(testbed_, draw_, disturbance_channel, step_,
             std::span(z_).subspan(testbed_.states() + testbed_.inputs(), testbed_.disturbances()));
  channel_at(testbed_, draw_, output_disturbance_channel, step_, output_disturbance_);
  qp::simd::multiply(output_, z_.data(), 1, nullptr, y_.data());
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    y_[i] = draw_.output_gain[i] * y_[i] + output_disturbance_[i];
    outputs_[i] = mpc::unscaled(model_.outputs, i, y_[i]);
  }
  for (std::size_t i = 0; i < measurement_.size(); ++i) {
    const double error = noise(testbed_.measurement_noise, Stream::measurement_noise, i);
    measurement_[i] =
        testbed_.state_offset.empty()
            ? mpc::unscaled(model_.outputs, i, y_[i] + error)
            : model_.state_operating_point[i] + (z_[i] + testbed_.state_offset[i] + error);
  }
}

double DrawnPlant::noise(const Vector& deviations, Stream stream, std::size_t i) const noexcept {
  return deviations[i] == 0 || !noisy_ ? 0 : deviations[i] * random_.normal(stream, step_, i);
}

void DrawnPlant::foresee(Channel channel, std::size_t first,
                         std::span<double> values) const noexcept {
  const Signals& signals = signals_of(model_, channel);
  const std::size_t width = signals.scale.size();
  for (std::size_t start = 0; start < values.size(); start += width) {
    const auto row = values.subspan(start, width);
    channel_at(testbed_, draw_, channel, first++, row);
    for (std::size_t i = 0; i < width; ++i) row[i] = mpc::unscaled(signals, i, row[i]);
  }
}

}  // namespace dfgm::design
