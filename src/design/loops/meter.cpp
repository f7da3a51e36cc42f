#include "design/loops/meter.hpp"

#include <algorithm>
#include <cmath>

#include "mpc/core.hpp"
#include "mpc/units.hpp"
#include "qp/simd.hpp"
#include "report/report.hpp"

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

Meter::Meter(const Draws& draws, Envelopes* envelopes)
    : testbed_(draws.testbed()),
      inputs_(draws.design().model.inputs),
      envelopes_(envelopes),
      weights_(error_weights(testbed_)),
      gain_(testbed_.watched.gain),
      state_gain_(testbed_.watched.state_gain),
      signals_(weights_.rows()),
      errors_(signals_),
      weighted_(qp::padded_vector(signals_.size())),
      values_(qp::padded_vector(gain_.rows())),
      state_part_(values_),
      worst_(gain_.rows()) {
  forget_run();
}

void Meter::forget_run() noexcept {
  sums_ = {};
  std::ranges::fill(worst_, 0);
  std::ranges::copy(testbed_.initial_input, &signals_[testbed_.outputs()]);
}

bool Meter::measure(const DrawnPlant& plant, const mpc::Core& controller,
                    std::span<const double> move) noexcept {
  const std::size_t p = testbed_.outputs();
  const std::size_t m = testbed_.inputs();
  std::ranges::copy(plant.y(), signals_.begin());
  channel_at(testbed_, plant.draw(), reference_channel, sums_.steps, std::span(errors_).first(p));
  for (std::size_t i = 0; i < p; ++i) errors_[i] = signals_[i] - errors_[i];
  for (std::size_t j = 0; j < m; ++j) {
    const double u = mpc::scaled(inputs_, j, move[j]);
    errors_[p + j] = u - testbed_.input_target[j];
    errors_[p + m + j] = signals_[p + m + j] = u - signals_[p + j];
    signals_[p + j] = u;
  }
  for (std::size_t i = 0; i < p + m; ++i) {
    sums_.diverged |= !(std::abs(signals_[i]) <= runaway * testbed_.typical[i]);
  }
  if (sums_.diverged) return false;

  qp::simd::multiply(weights_, errors_.data(), 1, nullptr, weighted_.data());
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    (i < p ? sums_.tracking : sums_.effort) += errors_[i] * weighted_[i];
  }
  const double violation = violation_of(plant.x());
  sums_.violation = std::max(sums_.violation, violation);
  sums_.mean_violation += violation;
  sums_.violating_steps += violation > violation_tolerance ? 1 : 0;
  sums_.troubled_steps += report::is_troubled(controller.last(), controller.settings()) ? 1 : 0;
  const bool binds = std::ranges::any_of(controller.multipliers(), [](double y) { return y != 0; });
  sums_.binding_steps += binds ? 1 : 0;
  if (envelopes_ != nullptr) widen_envelopes(violation > violation_tolerance);
  ++sums_.steps;
  return true;
}

double Meter::violation_of(std::span<const double> x) noexcept {
  if (worst_.empty()) return 0;
  if (state_gain_.rows() > 0) {
    qp::simd::multiply(state_gain_, x.data(), 1, nullptr, state_part_.data());
  }
  qp::simd::multiply(gain_, signals_.data(), 1, state_part_.data(), values_.data());
  double most = 0;
  for (std::size_t i = 0; i < worst_.size(); ++i) {
    const double past =
        std::max(testbed_.watched.min[i] - values_[i], values_[i] - testbed_.watched.max[i]);
    worst_[i] = std::max(worst_[i], past);
    most = std::max(most, past);
  }
  return most;
}

void Meter::widen_envelopes(bool violating) noexcept {
  Envelopes& all = *envelopes_;
  const std::size_t k = sums_.steps;
  const std::size_t width = testbed_.typical.size();
  for (std::size_t i = 0; i < width; ++i) {
    all.least(k, i) = std::min(all.least(k, i), signals_[i]);
    all.most(k, i) = std::max(all.most(k, i), signals_[i]);
    all.sum[k * width + i] += std::llrint(signals_[i] / testbed_.typical[i] * sum_resolution);
  }
  ++all.alive[k];
  all.violating[k] += violating ? 1 : 0;
}

RunSummary Meter::finish() noexcept {
  RunSummary summary = sums_;
  for (double* sum : {&summary.tracking, &summary.effort, &summary.mean_violation}) {
    *sum /= std::max<std::uint32_t>(1, summary.steps);
  }
  for (std::size_t i = 0; i < worst_.size() && envelopes_ != nullptr; ++i) {
    envelopes_->offenders[i] += worst_[i] > violation_tolerance ? 1 : 0;
    envelopes_->worst[i] = std::max(envelopes_->worst[i], worst_[i]);
  }
  forget_run();
  return summary;
}

}  // namespace dfgm::design
