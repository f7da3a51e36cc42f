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

  /// The optimal unconstrained feedback on ξ for each block. Under it the Hessian is block
  /// diagonal.
  [[nodiscard]] std::vector<MatrixXd> optimal_feedback() const { return feedback_for(R_); }
  /// That for somewhat dearer inputs, which leaves the zeros outside the unit circle alone.
  [[nodiscard]] std::vector<MatrixXd> gentle_feedback() const;

 private:
  void check_loop(const MatrixXd& loop) const;
  [[nodiscard]] bool weighs_output(std::size_t step) const;
  [[nodiscard]] bool is_idle(Index input, std::size_t step) const;
  [[nodiscard]] Linear terminal_gradient(const Surroundings& given, const Trajectory& path) const;
  [[nodiscard]] std::vector<MatrixXd> feedback_for(const MatrixXd& R) const;
  [[nodiscard]] MatrixXd block_residuals(std::size_t start, std::size_t length, const MatrixXd& R,
                                         const MatrixXd& to_go) const;

  const Design& design_;
  const Predictor& predictor_;
  MatrixXd Q_, R_, S_;
  std::optional<TerminalCost> terminal_;
  std::vector<std::size_t> idle_steps_;  ///< of each input: the last ones, when it changes no cost
};

}  // namespace dfgm::mpc
