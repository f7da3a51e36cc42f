#include "design/loops/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "qp/floating_point.hpp"

namespace dfgm::design {

Envelopes::Envelopes(const Testbed& testbed)
    : least(testbed.steps, testbed.typical.size()),
      most(least),
      sum(testbed.steps * testbed.typical.size()),
      alive(testbed.steps),
      violating(testbed.steps),
      offenders(testbed.watched.min.size()),
      worst(offenders.size()) {
  std::fill_n(least.data(), sum.size(), qp::infinity);
  std::fill_n(most.data(), sum.size(), -qp::infinity);
}

void Envelopes::add_step(const Testbed& testbed, std::size_t step, std::span<const double> signals,
                         bool violates) noexcept {
  const std::size_t width = testbed.typical.size();
  for (std::size_t i = 0; i < width; ++i) {
    least(step, i) = std::min(least(step, i), signals[i]);
    most(step, i) = std::max(most(step, i), signals[i]);
    sum[step * width + i] += std::llrint(signals[i] / testbed.typical[i] * sum_resolution);
  }
  ++alive[step];
  violating[step] += violates ? 1 : 0;
}

void Envelopes::add_violations(std::span<const double> violations) noexcept {
  for (std::size_t i = 0; i < violations.size(); ++i) {
    offenders[i] += violations[i] > violation_tolerance ? 1 : 0;
    worst[i] = std::max(worst[i], violations[i]);
  }
}

void Envelopes::merge(const Envelopes& other) noexcept {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    least.data()[i] = std::min(least.data()[i], other.least.data()[i]);
    most.data()[i] = std::max(most.data()[i], other.most.data()[i]);
  }
  for (std::size_t i = 0; i < worst.size(); ++i) worst[i] = std::max(worst[i], other.worst[i]);
  for (const auto counts :
       {&Envelopes::sum, &Envelopes::alive, &Envelopes::violating, &Envelopes::offenders}) {
    std::ranges::transform(this->*counts, other.*counts, (this->*counts).begin(), std::plus{});
  }
}

}  // namespace dfgm::design
