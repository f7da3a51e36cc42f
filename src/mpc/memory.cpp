#include "mpc/memory.hpp"

#include "dfgm/error.hpp"
#include "mpc/predictor.hpp"

namespace dfgm::mpc {
namespace {

/// The releases 3ea2d50 and 23ae44e took every missing scale for 1, as a completed design has it.
/// No filter is needed.
control::Observer released_observer(Design design) {
  const Predictor predictor = make_predictor(design, GivenScales(design.model), true);
  design.estimator.reset();
  return design_observer(design, predictor);
}

/// The estimate of `to` that predicts the same outputs as `known`, which is (s, u, v, 1) of `from`.
VectorXd equivalent(const control::Observer& from, const control::Observer& to, VectorXd known) {
  const Index size = eigen_index(to.transition.rows());
  const Index own = eigen_index(from.to_model.cols());
  const Index past = eigen_index(to.past.size());
  if (from.transition == to.transition && from.output_map == to.output_map) return known.head(size);
  const MatrixXd wanted = times(view(from.response), known);
  const MatrixXd states =
      above(times(view(to.from_model), times(view(from.to_model), known.head(own))),
            known.segment(own, past));
  known = above(above(states, zeros(size - states.rows(), 1)),
                known.tail(eigen_index(to.transition.cols()) - size));
  for (int pass = 0; pass < 2; ++pass) {
    known.head(size) += times(view(to.matching), wanted - times(view(to.response), known));
  }
  return known.head(size);
}

void replace(Vector& values, std::size_t first, Index count, const VectorXd& others) {
  const auto place = values.begin() + eigen_index(first);
  values.insert(values.erase(place, place + count), others.begin(), others.end());
}

}  // namespace

Memory carried_into(const Blueprint& blueprint, Memory saved) {
  const Design& design = blueprint.design;
  const Layout& layout = blueprint.condensed.layout;
  // Those releases may have chosen other reduced states, and other places for the disturbances.
  const bool is_old = saved.origins.empty() || (design.reduce_to && saved.to_model.empty());
  const control::Observer old = is_old && (design.reduce_to || design.estimator)
                                    ? released_observer(design)
                                    : blueprint.observer;
  const Matrix& to_model = old.to_model;
  const Index own = eigen_index(to_model.cols());
  const Index rest = eigen_index(old.transition.cols()) - own;
  const Index order = std::ssize(saved.observer) - rest;
  const Index size = order + eigen_index(old.transition.rows()) - own;
  const std::size_t others = layout.estimate + layout.target_shifts - layout.references + 1;
  if (order < 1 || (!design.reduce_to && order != own) ||
      saved.move.size() != design.model.B.cols() ||
      std::ssize(saved.zeta) != size + eigen_index(others) ||
      (!saved.to_model.empty() &&
       (saved.to_model.rows() != to_model.rows() || eigen_index(saved.to_model.cols()) != order))) {
    throw Error("the saved state is that of a controller of other sizes");
  }

  // The oldest pickles lack their basis, which is the one just found.
  VectorXd states = view(saved.observer).head(order);
  if (!saved.to_model.empty() && saved.to_model != to_model)
    states = times(view(old.from_model), times(view(saved.to_model), states));
  states.conservativeResizeLike(VectorXd::Zero(own));
  VectorXd known = above(states, view(saved.observer).tail(rest));
  known.tail(1).setOnes();
  const VectorXd estimate = equivalent(old, blueprint.observer, known);
  replace(saved.observer, 0, size, estimate);
  replace(saved.zeta, layout.estimate, size, estimate);
  return saved;
}

}  // namespace dfgm::mpc
