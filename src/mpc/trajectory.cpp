#include "mpc/trajectory.hpp"

#include <algorithm>
#include <utility>

#include "mpc/bounds.hpp"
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

void add_product(Eigen::Ref<Linear> sum, const MatrixXd& M, const LinearRows& x, Index moves,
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

Trajectory::Trajectory(const Design& design, const Predictor& p, const Surroundings& given,
                       const std::vector<MatrixXd>& feedback)
    : inputs(design.horizon.steps * design.model.B.cols(), given.layout().one + 1),
      outputs(design.horizon.steps * design.model.C.rows(), inputs.cols()) {
  const Layout& layout = given.layout();
  const Index m = p.B.cols();
  const MatrixXd next_state = beside(p.A, p.B);
  const MatrixXd next_output = beside(p.C, p.D);
  past_input = linear(layout, given.placed(identity(m), layout.previous_input));
  Linear now =  // (x, u)
      above(linear(layout, given.placed(identity(p.A.rows()), layout.estimate)), past_input);
  first_output = Linear::Zero(p.C.rows(), now.cols());
  const Index given_width = now.cols() - eigen_index(layout.estimate);
  Index moves = 0;  // the entries of z that have acted so far
  for (std::size_t k = 0, block = 0, block_end = 0;; ++k) {
    if (k == block_end && k < design.horizon.steps) {
      Linear u = Linear::Zero(m, now.cols());
      if (!feedback.empty()) add_product(u, -feedback[block], now, moves, layout);
      u.middleCols(std::exchange(moves, moves + m), m).setIdentity();
      now.bottomRows(m) = u;
      block_end += design.horizon.blocks[block++];
    }
    auto y = k == 0 ? Eigen::Ref<Linear>(first_output)
                    : Eigen::Ref<Linear>(
                          view(outputs).middleRows(eigen_index(k - 1) * p.C.rows(), p.C.rows()));
    y.rightCols(given_width) = given.output_forcing(k);
    add_product(y, next_output, now, moves, layout);
    for (std::size_t group = first_combination;
         const Combination& each : design.limits.combinations) {
      if (!each.state.empty() && (k == 0 || std::ranges::binary_search(each.limit.steps, k))) {
        Linear& part = state_parts[{group, k}] = Linear::Zero(view(each.state).rows(), now.cols());
        add_product(part, times(view(each.state), p.projection.right), now, moves, layout);
      }
      ++group;
    }
    if (k == design.horizon.steps) break;
    view(inputs).middleRows(eigen_index(k) * m, m) = now.bottomRows(m);
    last_state = linear(layout, given.state_forcing(k));
    add_product(last_state, next_state, now, moves, layout);
    now.topRows(p.A.rows()) = last_state;
  }
}

LinearRows Trajectory::input(std::size_t step) const {
  const Index m = past_input.rows();
  return view(inputs).middleRows(std::min(eigen_index(step) * m, view(inputs).rows() - m), m);
}

LinearRows Trajectory::previous_input(std::size_t step) const {
  if (step == 0) return past_input;
  return input(step - 1);
}

LinearRows Trajectory::output(std::size_t step) const {
  if (step == 0) return first_output;
  return view(outputs).middleRows(eigen_index(step - 1) * first_output.rows(), first_output.rows());
}

}  // namespace dfgm::mpc
