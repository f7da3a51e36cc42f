#include "qp/network.hpp"

#include <algorithm>

#include "qp/simd.hpp"

namespace dfgm::qp {

Network::Network(const LearnedStart& start) {
  for (const AffineMap& layer : start.layers) {
    const Aligned<double> zeros = padded_vector(layer.gain.rows());
    layers_.push_back({PanelMatrix(layer.gain), zeros, zeros});
    std::ranges::copy(layer.offset, layers_.back().offset.begin());
  }
}

std::span<const double> Network::operator()(std::span<const double> theta) noexcept {
  const double* input = theta.data();
  for (Layer& layer : layers_) {
    simd::multiply(layer.gain, input, 1, layer.offset.data(), layer.output.data());
    if (&layer != &layers_.back()) {
      for (double& unit : layer.output) unit = unit > 0 ? unit : 0;
    }
    input = layer.output.data();
  }
  return {input, layers_.back().gain.rows()};
}

}  // namespace dfgm::qp
