#pragma once

#include <optional>
#include <vector>

#include "dfgm/design.hpp"
#include "mpc/predictor.hpp"
#include "mpc/trajectory.hpp"

namespace dfgm::mpc {

/// The LQ regulator's cost to go. Along what the moves can change, its gradient is
/// Xξ + slope·(a, b, f), for the stage cost's slopes a in ξ and b in u and the forcing f.
struct TerminalCost {
  MatrixXd X, slope;
  MatrixXd root;  ///< of X, along the same
};

/// The cost of a completed design. Its state is ξ = (x, previous input).
class Cost {
 public:
  /// Throws `FieldError` if the terminal cost does not exist, or if a model with feed-through gets
  /// an unstable loop. The arguments must outlive this.
  Cost(const Design& design, const Predictor& predictor);

  /// Sets P and the map of q.
  void condense(const Surroundings& given, const std::vector<MatrixXd>& feedback,
                const Trajectory& path, Problem& problem) const;

  /// The optimal unconstrained feedback on ξ for each block, with `price` added to R's diagonal.
  /// Without a price, the Hessian under it is block diagonal.
  [[nodiscard]] std::vector<MatrixXd> feedback(const VectorXd& price) const;
  /// What a unit pulse of each input costs in the outputs, until it must have reached them.
  [[nodiscard]] VectorXd early_effect() const;

 private:
  void check_loop(const MatrixXd& loop) const;
  [[nodiscard]] bool weighs_output(std::size_t step) const;
  [[nodiscard]] bool is_idle(Index input, std::size_t step) const;
  [[nodiscard]] Linear terminal_gradient(const Surroundings& given, const Trajectory& path) const;
  [[nodiscard]] MatrixXd block_residuals(std::size_t start, std::size_t length, const MatrixXd& R,
                                         const MatrixXd& to_go) const;

  const Design& design_;
  const Predictor& predictor_;
  MatrixXd Q_, R_, S_;
  std::optional<TerminalCost> terminal_;
  std::vector<std::size_t> idle_steps_;  ///< of each input: the last ones, when it changes no cost
};

}  // namespace dfgm::mpc
