// A learned start at run time: y = W_k·relu(… relu(W_1 θ + b_1) …) + b_k.
#pragma once

#include <span>
#include <vector>

#include "dfgm/problem.hpp"
#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"

namespace dfgm::qp {

inline bool has_learned_start(const Problem& problem) noexcept {
  return problem.parameters && !problem.parameters->learned_start.layers.empty();
}

class Network {
 public:
  /// For layers that have passed `validate`.
  explicit Network(const LearnedStart& start);

  /// y, until the next call. It may hold anything, NaN included.
  std::span<const double> operator()(std::span<const double> theta) noexcept;

 private:
  struct Layer {
    PanelMatrix gain;
    Aligned<double> offset, output;
  };

  std::vector<Layer> layers_;
};

}  // namespace dfgm::qp
