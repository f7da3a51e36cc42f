#include "design/loops/meter.hpp"

#include <algorithm>

#include "mpc/units.hpp"
#include "qp/simd.hpp"

namespace dfgm::design {
namespace {

Matrix block_diagonal(std::initializer_list<const Matrix*> blocks) {
  std::size_t size = 0;
  for (const Matrix* block : blocks) size += block->rows();
  Matrix all(size, size);
  std::size_t start = 0;
  for (const Matrix* block : blocks) {
    for (std::size_t i = 0; i < block->rows(); ++i) {
      std::ranges::copy(block->row(i), &all(start + i, start));
    }
    start += block->rows();
  }
  return all;
}

}  // namespace

Matrix error_weights(const Testbed& testbed) {
  return block_diagonal({&testbed.Q, &testbed.R, &testbed.S});
}

Meter::Meter(const Draws& draws)
    : testbed_(draws.testbed()),
      inputs_(draws.design().model.inputs),

      weights_(error_weights(testbed_)),
      gain_(testbed_.watched.gain),
      state_gain_(testbed_.watched.state_gain),
      signals_(weights_.rows()),
      errors_(signals_),
      weighted_(qp::padded_vector(signals_.size())),
      values_(qp::padded_vector(gain_.rows())),
      state_part_(values_) {
  start();
}

void Meter::start() noexcept {
  std::ranges::copy(testbed_.initial_input, &signals_[testbed_.outputs()]);
}

void Meter::take(std::span<const double> y, std::span<const double> move) noexcept {
  const std::size_t p = y.size();
  const std::size_t m = move.size();
  std::ranges::copy(y, signals_.begin());
  for (std::size_t j = 0; j < m; ++j) {
    const double u = mpc::scaled(inputs_, j, move[j]);
    errors_[p + j] = u - testbed_.input_target[j];
    errors_[p + m + j] = signals_[p + m + j] = u - signals_[p + j];
    signals_[p + j] = u;
  }
}

void Meter::add_costs(const sim::LinearPlant& plant, double& tracking, double& effort) noexcept {
  const std::size_t p = testbed_.outputs();
  plant.channel_at(reference_channel, plant.step(), std::span(errors_).first(p));
  for (std::size_t i = 0; i < p; ++i) errors_[i] = signals_[i] - errors_[i];
  qp::simd::multiply(weights_, errors_.data(), 1, nullptr, weighted_.data());
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    (i < p ? tracking : effort) += errors_[i] * weighted_[i];
  }
}

std::span<const double> Meter::watched(std::span<const double> x) noexcept {
  if (gain_.rows() == 0) return {};
  if (state_gain_.rows() > 0) {
    qp::simd::multiply(state_gain_, x.data(), 1, nullptr, state_part_.data());
  }
  qp::simd::multiply(gain_, signals_.data(), 1, state_part_.data(), values_.data());
  return {values_.data(), gain_.rows()};
}

double Meter::violation(std::span<const double> x, std::span<double> worst) noexcept {
  const auto values = watched(x);
  double most = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double past =
        std::max(testbed_.watched.min[i] - values[i], values[i] - testbed_.watched.max[i]);
    worst[i] = std::max(worst[i], past);
    most = std::max(most, past);
  }
  return most;
}

}  // namespace dfgm::design
