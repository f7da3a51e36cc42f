#pragma once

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

/// Signals that depend on (θ, 1) alone.
Linear linear(const Layout& layout, const MatrixXd& of_theta);
/// sum += Mx, for θ and the first `moves` entries of z. It may or may not cover the others.
void add_product(Linear& sum, const MatrixXd& M, const Linear& x, Index moves,
                 const Layout& layout);

/// The predicted signals at one step of the horizon.
class Trajectory {
 public:
  /// In block b the input is z_b − feedback[b]·(x, previous input), both taken at the block's
  /// start. With no feedback it is z_b. The arguments must outlive this.
  Trajectory(const Design& design, const Predictor& predictor, const Surroundings& given,
             const std::vector<MatrixXd>& feedback);

  /// From 0 to N. At N the last input is held.
  [[nodiscard]] std::size_t step() const { return step_; }
  [[nodiscard]] bool starts_block() const { return starts_block_; }
  /// The entries of z that have acted so far.
  [[nodiscard]] Index moves() const { return eigen_index(next_block_) * input_.rows(); }
  void advance();

  [[nodiscard]] const Linear& state() const { return state_; }
  [[nodiscard]] const Linear& input() const { return input_; }
  [[nodiscard]] const Linear& previous_input() const { return previous_input_; }
  [[nodiscard]] const Linear& output() const { return output_; }
  /// With this input in place of the step's own.
  [[nodiscard]] Linear output_for(const Linear& input) const;
  /// sum += Mx
  void add(Linear& sum, const MatrixXd& M, const Linear& x) const {
    add_product(sum, M, x, moves(), given_.layout());
  }

 private:
  void choose_input();

  const Design& design_;
  const Predictor& predictor_;
  const Surroundings& given_;
  const std::vector<MatrixXd>& feedback_;
  std::size_t step_ = 0;
  std::size_t next_block_ = 0;
  std::size_t next_block_start_ = 0;
  bool starts_block_ = true;
  Linear state_, input_, previous_input_, output_;
};

}  // namespace dfgm::mpc
