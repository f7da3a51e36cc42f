#include "mpc/blueprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/complete.hpp"
#include "mpc/cost.hpp"
#include "mpc/field_error.hpp"
#include "mpc/limit_rows.hpp"
#include "mpc/reweigher.hpp"
#include "qp/dense.hpp"

namespace dfgm::mpc {
namespace {

Condensed condense(const Design& design, const Predictor& predictor, const Cost& cost,
                   const std::vector<MatrixXd>& feedback) {
  Condensed condensed;
  std::optional<SteadyTarget> steady;
  if (design.weights.target == Target::steady_state && !view(design.weights.input).isZero(0)) {
    steady.emplace(design, predictor);
  }
  const Layout& layout = condensed.layout =
      make_layout(design, predictor, steady && steady->is_limited());
  const Index inputs = predictor.B.cols();
  condensed.prestabilised = !feedback.empty();
  if (!feedback.empty()) {
    condensed.feedback = Matrix(layout.estimate, layout.references - layout.estimate + inputs);
  }
  for (std::size_t b = 0; b < feedback.size(); ++b) {
    auto law = view(condensed.feedback).middleRows(eigen_index(b) * inputs, inputs);
    law.leftCols(predictor.A.rows()) = feedback[b].leftCols(predictor.A.rows());
    law.rightCols(inputs) = feedback[b].rightCols(inputs);
  }
  const Surroundings given(design, predictor, layout, steady ? &*steady : nullptr);
  condensed.rows = limit_rows(design, predictor);
  Trajectory path(design, predictor, given, feedback);
  cost.condense(given, feedback, path, condensed.problem);
  condense_rows(design, predictor, path, condensed);
  condensed.inputs = std::move(path.inputs);
  condensed.outputs = std::move(path.outputs);
  if (steady && steady->is_limited()) {
    condensed.target = steady->limits(condensed.rows);
    MatrixXd values = zeros(0, eigen_index(layout.one + 1 - layout.estimate));
    for (std::size_t k = 0; k < layout.target_steps; ++k) {
      values = above(values, times(steady->limited_values(), given.steady_causes(k)));
    }
    condensed.target.target_values = to_matrix(values);
  }
  return condensed;
}

/// Whether each pivot of Cholesky's factor of S, repeated down P's diagonal, is a fair part of
/// that.
bool has_fair_pivots(const Matrix& S, const Matrix& P) {
  const std::optional<Matrix> L = qp::dense::cholesky(S);
  for (std::size_t j = 0; L && j < P.rows(); ++j) {
    if (!(std::pow((*L)(j % S.rows(), j % S.rows()), 2) > 1e-5 * P(j, j))) return false;
  }
  return L.has_value();
}

/// Feedback cannot act within a block, and the digits that the growth there cancels are lost.
void check_growth(const Design& design, double radius) {
  const std::size_t longest = std::ranges::max(design.horizon.blocks);
  const double growth = std::pow(radius, static_cast<double>(longest));
  if (growth <= 1e9) return;
  throw FieldError("horizon.blocks",
                   fmt::format("holds the input for {} steps, in which an unstable mode grows "
                               "{:.2g} times; float64 allows 1e9",
                               longest, growth));
}

/// Feedback tames only the modes that the weights show.
void check_size(const Condensed& condensed) {
  const Problem& problem = condensed.problem;
  if (std::isfinite(view(problem.P).sum() + view(problem.A).sum() + view(condensed.outputs).sum()))
    return;
  throw FieldError("horizon.steps",
                   "is too long: an unstable mode that no weight shows overflows the predictions");
}

bool is_boxed(const Limit& limit, Index signal) {
  return !limit.min.empty() && !limit.max.empty() &&
         (view(limit.max) - view(limit.min)).col(signal).maxCoeff() < 0.99e30;
}

// Inputs that cost nothing can spoil the optimal feedback. It may cancel a zero outside the unit
// circle by an input that explodes, or cancel one input by another but for rounding. Any feedback
// gives the same controller, so such inputs then get a price in it. But where an exploding input
// has no limits, the optimum itself explodes, and only the optimal feedback can express it.
Condensed prestabilised(const Design& design, const Predictor& predictor, const Cost& cost,
                        bool needs_feedback) {
  const Index m = predictor.B.cols();
  Condensed condensed = condense(design, predictor, cost, cost.feedback(VectorXd::Zero(m)));
  const auto explodes = [&](Index j) {  // in answer to its own moves, so that no unit counts
    const auto all = view(condensed.inputs);
    const auto moves = Eigen::seq(j, eigen_index(condensed.layout.estimate) - 1, m);
    return !(all(Eigen::seq(j, Eigen::last, m), moves).array().abs() < 1e4).all();
  };
  const VectorXd effect = cost.early_effect();
  VectorXd price = VectorXd::Zero(m);
  for (Index j = 0; j < m; ++j) {
    const bool is_held = is_boxed(design.limits.input, j) || is_boxed(design.limits.rate, j);
    if (is_held && explodes(j)) price(j) = 1e-2 * effect(j);
    const Eigen::ArrayXd own =
        view(condensed.problem.P).diagonal()(Eigen::seq(j, Eigen::last, m)).cwiseAbs();
    if (!(own > 0 && own <= 1e-24 * effect(j)).any()) continue;
    if (!needs_feedback) return condense(design, predictor, cost, {});
    price = 1e-2 * effect;
    break;
  }
  if (!price.isZero(0)) condensed = condense(design, predictor, cost, cost.feedback(price));
  const auto P = view(condensed.problem.P);
  for (Index j = 0; j < m; ++j) {
    // Under the optimal feedback, P is block diagonal until rounding takes over.
    const double coupling = P.col(j)(Eigen::seq(j + m, Eigen::last, m)).norm();
    if (!explodes(j) || coupling <= 1e-7 * P(j, j)) continue;
    throw FieldError("weights", fmt::format("leave input {} free to grow without bound, against a "
                                            "zero outside the unit circle; weigh or limit it",
                                            j + 1));
  }
  return condensed;
}

Condensed condense_best(const Design& complete, const Predictor& predictor, double radius,
                        Prestabilise choice) {
  const Cost cost(complete, predictor);
  const bool explodes = std::pow(radius, static_cast<double>(complete.horizon.steps)) > 100;
  bool plain = choice == Prestabilise::never || (choice == Prestabilise::automatic && !explodes);
  Condensed condensed;
  if (plain) {
    condensed = condense(complete, predictor, cost, {});
    // No pivot of P is less than that of the input weight, which mostly saves factoring P.
    const Matrix& P = condensed.problem.P;
    plain = choice == Prestabilise::never || has_fair_pivots(complete.weights.input, P) ||
            has_fair_pivots(P, P);
  }
  if (!plain) condensed = prestabilised(complete, predictor, cost, explodes);
  check_size(condensed);
  condensed.explodes = explodes;
  return condensed;
}

/// The network for new first entries of its input, from which `map` gives the old ones.
LearnedStart composed(LearnedStart start, const Matrix& map) {
  Matrix& gain = start.layers.front().gain;
  const Index count = eigen_index(map.rows());
  gain = to_matrix(beside(times(view(gain).leftCols(count), view(map)),
                          view(gain).rightCols(eigen_index(gain.cols()) - count)));
  return start;
}

bool is_reduced(const Blueprint& blueprint) {
  return blueprint.observer.to_model.cols() < blueprint.observer.to_model.rows();
}

}  // namespace

LearnedStart for_model_states(const Blueprint& blueprint, LearnedStart start) {
  if (!is_reduced(blueprint)) return start;
  return composed(std::move(start), blueprint.observer.from_model);
}

LearnedStart start_of(const Blueprint& blueprint) {
  const LearnedStart& start = blueprint.design.learned_start;
  if (start.layers.empty() || !is_reduced(blueprint)) return start;
  const Matrix& to_model = blueprint.observer.to_model;
  const Layout& layout = blueprint.condensed.layout;
  // What the network takes beside the rest of θ, in which the shifts of the target are optional.
  const std::size_t states =
      start.layers.front().gain.cols() - (layout.target_shifts - layout.estimate - to_model.cols());
  if (states == to_model.rows() || states == to_model.rows() + layout.one - layout.target_shifts) {
    return composed(start, to_model);
  }
  // The networks of the releases 3ea2d50 and 23ae44e take the reduced states that those chose.
  const Design& design = blueprint.design;
  const MatrixXd left = make_predictor(design, GivenScales(design.model), true).projection.left;
  if (eigen_index(states) != left.rows()) return start;
  return composed(start, to_matrix(times(left, view(to_model))));
}

Blueprint make_blueprint(const Design& design, Prestabilise choice) {
  Blueprint blueprint{.design = completed(design), .condensed = {}, .observer = {}};
  const Design& complete = blueprint.design;
  const Predictor predictor = make_predictor(complete, GivenScales(design.model));
  const double radius = spectral_radius(predictor.A);
  check_growth(complete, radius);
  blueprint.observer = design_observer(complete, predictor);
  blueprint.condensed = condense_best(complete, predictor, radius, choice);
  return blueprint;
}

Design with_limits(Design design, Limits limits) {
  const Limit& before = design.limits.input;
  if (design.estimator == Estimator{} && design.model.inputs.scale.empty() &&
      design.model.B.cols() > 1 &&
      (limits.input.min != before.min || limits.input.max != before.max)) {
    const VectorXd noise = make_predictor(completed(design), GivenScales(design.model)).noise.input;
    design.estimator = {.input_noise = {noise.begin(), noise.end()}};
  }
  design.limits = std::move(limits);
  return design;
}

Reweigher::Reweigher(const Design& design) {
  const Design complete = completed(design);
  predictor_ =
      std::make_shared<const Predictor>(make_predictor(complete, GivenScales(design.model)));
  if ((design.estimator || design.reduce_to) && design.model.outputs.scale.empty() &&
      design.model.C.rows() > 1) {
    output_weight_ = design.weights.output;
  }
  radius_ = spectral_radius(predictor_->A);
  check_growth(complete, radius_);
  observer_ = design_observer(complete, *predictor_);
}

Blueprint Reweigher::blueprint(const Design& design) const {
  Blueprint made{.design = completed(design), .condensed = {}, .observer = observer_};
  if ((output_weight_ && *output_weight_ != design.weights.output) ||
      response_window(made.design, predictor_->unreduced, GivenScales(design.model)) !=
          predictor_->window) {
    return make_blueprint(design);
  }
  made.condensed = condense_best(made.design, *predictor_, radius_, Prestabilise::automatic);
  return made;
}

}  // namespace dfgm::mpc
