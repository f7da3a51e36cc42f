#pragma once

#include <map>
#include <vector>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"
#include "mpc/predictor.hpp"
#include "mpc/steady_target.hpp"

namespace dfgm::mpc {

Layout make_layout(const Design& design, const Predictor& predictor, bool shifts_target);

/// What no move changes, at each step of the horizon. Each is a matrix that multiplies (θ, 1).
class Surroundings {
 public:
  /// `steady` is null unless the target is a steady state. The arguments must outlive this.
  Surroundings(const Design& design, const Predictor& predictor, const Layout& layout,
               const SteadyTarget* steady)
      : design_(design), predictor_(predictor), layout_(layout), steady_(steady) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] MatrixXd reference(std::size_t step) const;
  /// The input that the input weight pulls towards.
  [[nodiscard]] MatrixXd input_target(std::size_t step) const;
  /// What a steady-state target follows from: see `SteadyTarget::input`.
  [[nodiscard]] MatrixXd steady_causes(std::size_t step) const;
  /// What the disturbances and the offset add to x⁺ and to y.
  [[nodiscard]] MatrixXd state_forcing(std::size_t step) const;
  [[nodiscard]] MatrixXd output_forcing(std::size_t step) const;
  /// The matrix that applies `gain` to the entries of ζ from `start` on.
  [[nodiscard]] MatrixXd placed(const MatrixXd& gain, std::size_t start) const;

 private:
  [[nodiscard]] MatrixXd forcing(const MatrixXd& of_constant, const MatrixXd& of_measured,
                                 std::size_t step) const;
  [[nodiscard]] MatrixXd fixed_target() const;

  const Design& design_;
  const Predictor& predictor_;
  const Layout& layout_;
  const SteadyTarget* steady_;
};

/// Signals as a matrix that multiplies ζ.
using Linear = RowMajorMatrix;
using LinearRows = Eigen::Ref<const Linear>;

/// Signals that depend on (θ, 1) alone.
Linear linear(const Layout& layout, const MatrixXd& of_theta);
/// sum += Mx, for θ and the first `moves` entries of z. It may or may not cover the others.
void add_product(Eigen::Ref<Linear> sum, const MatrixXd& M, const LinearRows& x, Index moves,
                 const Layout& layout);

/// The predicted signals along the horizon, at steps from 0 to N. At N the last input is held.
struct Trajectory {
  /// In block b the input is z_b − feedback[b]·(x, previous input), both taken at the block's
  /// start. With no feedback it is z_b.
  Trajectory(const Design& design, const Predictor& predictor, const Surroundings& given,
             const std::vector<MatrixXd>& feedback);

  [[nodiscard]] LinearRows input(std::size_t step) const;
  [[nodiscard]] LinearRows previous_input(std::size_t step) const;
  [[nodiscard]] LinearRows output(std::size_t step) const;

  Matrix inputs, outputs;  ///< as in `Condensed`
  Linear past_input, first_output, last_state;
  /// What the state adds to the combinations of a group, at step 0 and the steps of their limit.
  std::map<std::pair<std::size_t, std::size_t>, Linear> state_parts;
};

}  // namespace dfgm::mpc
