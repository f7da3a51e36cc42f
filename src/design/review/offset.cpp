#include <fmt/core.h>

#include <algorithm>

#include "design/review/checks.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::design {
namespace {

using mpc::MatrixXd;
using mpc::times;

/// Of a step, both being scaled. Less is no offset, and more than `large_offset` is a warning.
constexpr double least_offset = 1e-3;
constexpr double large_offset = 0.05;

/// The part of an error in y that the weights see and some steady input would remove.
struct Avoidable {
  MatrixXd map;
  Eigen::Index weighed = 0, reachable = 0;  // directions of y
};

// The loop's own gain from r to y spans the outputs that a steady input can hold. Ranks are taken
// of W·y, with W² the diagonal of Q, so that no choice of units changes them.
Avoidable avoidable_part(const Evidence& evidence) {
  const Matrix& weights = evidence.blueprint.design.weights.output;
  const MatrixXd W = view(weights).diagonal().cwiseSqrt().asDiagonal();
  const MatrixXd inverse = mpc::reciprocals(W.diagonal()).asDiagonal();
  const MatrixXd nothing = mpc::zeros(W.rows(), W.cols());
  const mpc::Svd Q = mpc::svd(times(inverse, times(view(weights), inverse)));
  const Eigen::Index weighed = Q.rank(1e-12);
  if (weighed == 0) return {nothing};
  const MatrixXd roots = Q.values.head(weighed).cwiseSqrt().asDiagonal();
  const MatrixXd basis = Q.U.leftCols(weighed);
  const mpc::Svd gain =
      mpc::svd(mpc::inner(basis, times(W, times(view(evidence.loop.reference.y), inverse))));
  const Eigen::Index reachable = gain.rank(1e-6 * std::max(1.0, gain.values(0)));
  if (reachable == 0) return {nothing, weighed};
  // With Q = F'F, the least-squares fit of F·e by the reachable directions D is D(FD)⁺F·e.
  const MatrixXd D = gain.U.leftCols(reachable);
  const MatrixXd fit = times(mpc::pseudo_inverse(times(roots, D)), roots);
  return {times(times(inverse, times(basis, D)), times(fit, mpc::inner(basis, W))), weighed,
          reachable};
}

/// A column an output: a step of 1 in it, with what the others must do for it to be held. It is 0
/// for an output that is hardly held, and stays plain for one without a weight.
MatrixXd holdable_steps(const Avoidable& avoidable, const Matrix& weights) {
  MatrixXd steps = avoidable.map;
  for (Eigen::Index j = 0; j < steps.cols(); ++j) {
    const double share = steps(j, j);
    steps.col(j) *= share > 0.1 / static_cast<double>(steps.cols()) ? 1 / share : 0;
    if (view(weights)(j, j) == 0) steps(j, j) = 1;
  }
  return steps;
}

std::string amount_of(const Signals& signals, std::size_t i, double scales) {
  return fmt::format("{:.3g}{}{}", scales * signals.scale[i], signals.units[i].empty() ? "" : " ",
                     signals.units[i]);
}

std::string offset_advice(const Evidence& evidence, bool unmeasured) {
  const Design& design = evidence.blueprint.design;
  const bool pulled =
      design.weights.target != Target::steady_state && !view(design.weights.input).isZero(0);
  if (unmeasured && !design.estimator) {
    return fmt::format("Add an [estimator] table{}: its disturbance states remove such offsets.",
                       pulled ? ", with weights.target = \"steady_state\"" : "");
  }
  if (pulled) {
    return "Set weights.target = \"steady_state\", or weigh the rate in place of the input.";
  }
  if (!design.estimator && (evidence.spec.scenario.plant || design.reduce_to)) {
    return "The plant differs from the controller's model: add an [estimator] table.";
  }
  if (!design.estimator) return "Set weights.terminal = \"lqr\", or lengthen the horizon.";
  return "Give the estimator a disturbance state for each output that is to be held, and lengthen "
         "the horizon if the offset stays.";
}

Finding fewer_directions(const Avoidable& avoidable) {
  return {"offset", Level::note,
          avoidable.reachable == 0
              ? "In the steady state, no output follows its reference."
              : fmt::format("The weights cover {} directions of the outputs, and steady inputs can "
                            "hold {} of them.",
                            avoidable.weighed, avoidable.reachable),
          "Keep the references to a steady state of the plant: others end in a compromise, which "
          "the offsets here leave out."};
}

/// One kind of step, with the errors that it leaves.
struct Cause {
  MatrixXd errors;
  const Signals* signals;  // null: one column, which `words` name
  const char* words;
  bool unmeasured = false;
  bool is_reference = false;
};

std::vector<Cause> causes_of(const Evidence& evidence, const Avoidable& avoidable) {
  const LinearLoop& loop = evidence.loop;
  const Design& design = evidence.blueprint.design;
  const Model& model = design.model;
  const MatrixXd steps = holdable_steps(avoidable, design.weights.output);
  const bool targeted = design.weights.input_target != model.inputs.operating_point &&
                        !view(design.weights.input).isZero(0);
  const bool drifts = !view(model.offset).isZero(0);
  const char* bias = drifts ? "model.offset" : "The plant's own operating point";
  std::vector<Cause> causes{
      {times(view(loop.reference.y), steps) - steps, &model.outputs, "in the reference of", false,
       true},
      {view(loop.bias.y), nullptr, targeted ? "weights.input_target" : bias, !targeted && !drifts},
      {view(loop.disturbance.y), &model.disturbances, "in the measured disturbance"},
      {view(loop.input_disturbance.y), &model.inputs, "added unmeasured to", true}};
  if (design.estimator) {
    causes.push_back({times(view(loop.output_disturbance.y), steps), &model.outputs,
                      "added unmeasured to", true});
  }
  return causes;
}

// Only an output's own reference gives a ratio that no choice of units changes, and so a warning.
void find_offset(const Evidence& evidence, const Avoidable& avoidable, const Cause& cause,
                 Findings& findings) {
  MatrixXd offsets = times(avoidable.map, cause.errors).cwiseAbs();
  const bool grave = cause.is_reference && offsets.diagonal().maxCoeff() > large_offset;
  if (grave) offsets = MatrixXd(offsets.diagonal().asDiagonal());
  std::size_t output = 0, signal = 0;
  if (offsets.size() == 0 ||
      !(offsets.transpose().eval().maxCoeff(&signal, &output) >= least_offset))
    return;
  const Signals& outputs = evidence.blueprint.design.model.outputs;
  const std::string step =
      cause.signals == nullptr
          ? cause.words
          : fmt::format("A step of {} {} {}", amount_of(*cause.signals, signal, 1), cause.words,
                        cause.signals->names[signal]);
  findings.push_back({"offset", grave ? Level::warning : Level::note,
                      fmt::format("{} leaves {} off by {}.", step, outputs.names[output],
                                  amount_of(outputs, output, offsets.maxCoeff())),
                      offset_advice(evidence, cause.unmeasured)});
}

}  // namespace

Findings check_offset(const Evidence& evidence) {
  if (is_unstable(evidence.loop)) {
    return {{"offset", Level::note, "An unstable loop has no steady state."}};
  }
  const Avoidable avoidable = avoidable_part(evidence);
  if (avoidable.weighed == 0) {
    return {{"offset", Level::note, "No output has a weight, so none follows a reference."}};
  }
  if (avoidable.reachable == 0) return {fewer_directions(avoidable)};
  Findings findings;
  for (const Cause& cause : causes_of(evidence, avoidable)) {
    find_offset(evidence, avoidable, cause, findings);
  }
  if (findings.empty()) {
    findings.push_back({"offset", Level::ok,
                        "No step in a reference or a disturbance leaves an offset of 0.1 % while "
                        "no limit binds."});
  }
  if (avoidable.reachable < avoidable.weighed) {
    findings.insert(findings.begin(), fewer_directions(avoidable));
  }
  return findings;
}

}  // namespace dfgm::design
