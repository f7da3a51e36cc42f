#pragma once

#include <memory>
#include <optional>

#include "mpc/blueprint.hpp"

namespace dfgm::mpc {

struct Predictor;

/// Blueprints of designs that differ only in their weights. The model is sampled and reduced, and
/// its observer designed, only once, unless the weights stand in for the signals' scales.
class Reweigher {
 public:
  /// Throws `FieldError` on a bad design.
  explicit Reweigher(const Design& design);

  /// The same as `make_blueprint`, for a design with the model, horizon and estimator of the first.
  /// Threads may call it at once.
  [[nodiscard]] Blueprint blueprint(const Design& design) const;

 private:
  std::shared_ptr<const Predictor> predictor_;
  double radius_;
  std::optional<Matrix> output_weight_;  // if the predictor depends on it
  control::Observer observer_;
};

}  // namespace dfgm::mpc
