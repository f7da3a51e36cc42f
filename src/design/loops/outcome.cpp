#include "design/loops/outcome.hpp"

#include <algorithm>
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
