#pragma once

#include <vector>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"
#include "mpc/predictor.hpp"

namespace dfgm::mpc {

/// The target of `Target::steady_state`. Of all (x, u) with x = Ax + Bu + f, in which the states
/// that no input moves keep their present values, it has the least weighted output error, and then
/// the least cost in R. What is then left open does not change R·u, which is all that the cost
/// sees. Without limits the target is linear; with them core/target.h shifts it each sample.
class SteadyTarget {
 public:
  /// For a completed design.
  SteadyTarget(const Design& design, const Predictor& predictor);

  /// These map (f, g, r, t, present x), where y = Cx + Du + g and t is `input_target`.
  [[nodiscard]] const MatrixXd& input() const { return input_; }
  [[nodiscard]] const MatrixXd& limited_values() const { return values_; }

  /// Whether a hard limit can shift the target.
  [[nodiscard]] bool is_limited() const { return values_.rows() > 0; }
  /// All but its `target_values`.
  [[nodiscard]] control::TargetLimits limits(const std::vector<Row>& rows) const;

  /// A signal with a hard limit: offset + gain·(x, u, g) in its own units.
  struct Limited {
    std::size_t group, signal;
    double offset;
    MatrixXd gain;
  };

 private:
  MatrixXd input_, values_;
  std::vector<Limited> limited_;
  control::TargetLimits limits_;
};

}  // namespace dfgm::mpc
