#include "design/loops/testbed.hpp"

#include <algorithm>

#include "sim/scenario.hpp"

namespace dfgm::design {

void channel_at(const Testbed& testbed, const Draw& draw, Channel channel, std::size_t step,
                std::span<double> values) noexcept {
  const auto series = sim::at_step(testbed.series[channel], step);
  const Jumps& jumps = draw.jumps[channel];
  const auto begun =
      static_cast<std::size_t>(std::ranges::upper_bound(jumps.onsets, step) - jumps.onsets.begin());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = draw.amplitude * series[i] + (begun > 0 ? jumps.levels(begun - 1, i) : 0);
  }
}

}  // namespace dfgm::design
