#include "mpc/trajectory.hpp"

#include <algorithm>

#include "qp/block_product.hpp"

namespace dfgm::mpc {

Layout make_layout(const Design& design, const Predictor& predictor, bool shifts_target) {
  const Model& model = design.model;
  Layout layout;
  if (design.horizon.preview) {
    layout.reference_steps = design.horizon.steps;
    layout.disturbance_steps = design.horizon.steps + 1;
  }
  layout.estimate = design.horizon.blocks.size() * model.B.cols();
  layout.references =
      layout.estimate + static_cast<std::size_t>(predictor.A.rows() + predictor.Bd.cols());
  layout.previous_input = layout.references + layout.reference_steps * model.C.rows();
  layout.disturbances = layout.previous_input + model.B.cols();
  layout.target_shifts = layout.disturbances + layout.disturbance_steps * model.E.cols();
  if (shifts_target) layout.target_steps = layout.disturbance_steps;
  layout.one = layout.target_shifts + layout.target_steps * model.B.cols();
  return layout;
}

MatrixXd Surroundings::reference(std::size_t step) const {
  const std::size_t index = std::clamp<std::size_t>(step, 1, layout_.reference_steps) - 1;
  return placed(identity(predictor_.C.rows()), layout_.references + index * design_.model.C.rows());
}

MatrixXd Surroundings::fixed_target() const {
  const Signals& inputs = design_.model.inputs;
  const VectorXd deviation = view(design_.weights.input_target) - view(inputs.operating_point);
  return placed(deviation.cwiseQuotient(view(inputs.scale)), layout_.one);
}

MatrixXd Surroundings::input_target(std::size_t step) const {
  if (design_.weights.target == Target::disturbance) {
    return fixed_target() - forcing(predictor_.Ud, {}, step);
  }
  if (steady_ == nullptr) return fixed_target();
  MatrixXd target = times(steady_->input(), steady_causes(step));
  if (layout_.target_steps == 0) return target;
  const std::size_t index = std::min(step, layout_.target_steps - 1);
  return target +
         placed(identity(target.rows()), layout_.target_shifts + index * design_.model.B.cols());
}

// The input of a step aims at the reference of the next.
MatrixXd Surroundings::steady_causes(std::size_t step) const {
  return above(above(state_forcing(step), above(output_forcing(step), reference(step + 1))),
               above(fixed_target(), placed(identity(predictor_.A.rows()), layout_.estimate)));
}

MatrixXd Surroundings::state_forcing(std::size_t step) const {
  MatrixXd sum = forcing(predictor_.Bd, predictor_.E, step);
  sum.rightCols(1) = predictor_.offset;
  return sum;
}

MatrixXd Surroundings::output_forcing(std::size_t step) const {
  return forcing(predictor_.Cd, predictor_.F, step);
}

MatrixXd Surroundings::placed(const MatrixXd& gain, std::size_t start) const {
  MatrixXd whole = zeros(gain.rows(), eigen_index(layout_.one + 1 - layout_.estimate));
  whole.middleCols(eigen_index(start - layout_.estimate), gain.cols()) = gain;
  return whole;
}

MatrixXd Surroundings::forcing(const MatrixXd& of_constant, const MatrixXd& of_measured,
                               std::size_t step) const {
  MatrixXd sum = placed(of_constant, layout_.references - predictor_.Bd.cols());
  if (of_measured.size() == 0) return sum;
  const std::size_t index = std::min(step, layout_.disturbance_steps - 1);
  return sum + placed(of_measured, layout_.disturbances + index * design_.model.E.cols());
}

Linear linear(const Layout& layout, const MatrixXd& of_theta) {
  Linear whole = Linear::Zero(of_theta.rows(), eigen_index(layout.one + 1));
  whole.middleCols(eigen_index(layout.estimate), of_theta.cols()) = of_theta;
  return whole;
}

void add_product(Linear& sum, const MatrixXd& M, const Linear& x, Index moves,
                 const Layout& layout) {
  const auto rows = static_cast<std::size_t>(M.rows());
  const auto depth = static_cast<std::size_t>(M.cols());
  const std::size_t width = layout.one + 1;
  const auto add = [&](std::size_t first, std::size_t count) {
    qp::dense::add_product({sum.data() + first, rows, count, width}, 1,
                           {M.data(), rows, depth, 1, rows},
                           {x.data() + first, depth, count, width});
  };
  if (M.isZero(0)) return;
  add(0, static_cast<std::size_t>(moves));
  add(layout.estimate, width - layout.estimate);
}

Trajectory::Trajectory(const Design& design, const Predictor& predictor, const Surroundings& given,
                       const std::vector<MatrixXd>& feedback)
    : design_(design), predictor_(predictor), given_(given), feedback_(feedback) {
  const Layout& layout = given.layout();
  state_ = linear(layout, given.placed(identity(predictor.A.rows()), layout.estimate));
  input_ = linear(layout, given.placed(identity(predictor.B.cols()), layout.previous_input));
  choose_input();
}

void Trajectory::advance() {
  Linear next = linear(given_.layout(), given_.state_forcing(step_++));
  add(next, predictor_.A, state_);
  add(next, predictor_.B, input_);
  state_ = std::move(next);
  choose_input();
}

void Trajectory::choose_input() {
  previous_input_ = input_;
  starts_block_ = step_ == next_block_start_ && step_ < design_.horizon.steps;
  if (starts_block_) {
    input_.setZero();
    if (!feedback_.empty()) {
      add(input_, -feedback_[next_block_].leftCols(state_.rows()), state_);
      add(input_, -feedback_[next_block_].rightCols(input_.rows()), previous_input_);
    }
    input_.middleCols(moves(), input_.rows()).setIdentity();
    next_block_start_ += design_.horizon.blocks[next_block_++];
  }
  output_ = output_for(input_);
}

Linear Trajectory::output_for(const Linear& input) const {
  Linear y = linear(given_.layout(), given_.output_forcing(step_));
  add(y, predictor_.C, state_);
  add(y, predictor_.D, input);
  return y;
}

}  // namespace dfgm::mpc
