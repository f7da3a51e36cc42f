#include <fmt/core.h>

#include <algorithm>

#include "mpc/field_error.hpp"
#include "mpc/modes.hpp"
#include "mpc/predictor.hpp"
#include "mpc/riccati.hpp"

namespace dfgm::mpc {
namespace {

/// Steps over which a controller that takes over matches the other's predicted outputs.
constexpr std::size_t matched_steps = 32;
/// A mode of this size or more does not decay.
constexpr double lasting = 1 - 1e-6;

/// A root of the covariance of the process noise of the model's states and the delay line.
MatrixXd process_noise_root(const Design& design, const Predictor& predictor) {
  const Estimator& given = *design.estimator;
  VectorXd at_inputs = predictor.noise.input;
  if (!given.input_noise.empty()) {
    at_inputs = view(given.input_noise).cwiseQuotient(view(design.model.inputs.scale));
  } else if (!given.process_noise.empty()) {
    at_inputs.setZero();
  }
  MatrixXd root = predictor.B_at_once * at_inputs.asDiagonal();
  if (given.process_noise.empty()) return root;
  const MatrixXd own = predictor.projection.left * view(given.process_noise).asDiagonal();
  return beside(root, above(own, zeros(root.rows() - own.rows(), own.cols())));
}

MatrixXd gain_of(const RiccatiSolution& dual, const MatrixXd& C) {
  const MatrixXd CX = times(C, dual.X);
  return solve_definite(times(CX, C.transpose()) + identity(C.rows()), CX).transpose();
}

[[noreturn]] void refuse_mode(const MatrixXd& A, const char* cause) {
  const std::complex<double> nearest = std::ranges::min(
      eigenvalues(A), {}, [](std::complex<double> z) { return std::abs(std::abs(z) - 1); });
  throw FieldError("estimator", fmt::format("has no stable filter: the mode at {} {}",
                                            describe_mode(nearest), cause));
}

/// For outputs C whose noise is 1.
[[noreturn]] void refuse_filter(const MatrixXd& A, const MatrixXd& C) {
  if (const auto mode = unreachable_mode(A.transpose(), C.transpose(), lasting)) {
    throw FieldError("estimator",
                     fmt::format("is not detectable: the outputs do not show the mode at {}{}",
                                 describe_mode(*mode),
                                 std::abs(*mode - 1.0) > circle_margin
                                     ? ""
                                     : "; take at most one disturbance an output, and none at an "
                                       "output that integrates"));
  }
  refuse_mode(A, "gets too little process noise, or the outputs hardly show it");
}

/// The steady-state Kalman gain M of x̂(k|k) = x̂(k|k−1) + M·(y − Cx̂(k|k−1)).
MatrixXd filter_gain(const Design& design, const Predictor& p, const System& system) {
  const VectorXd per_noise = p.noise.measurement.cwiseInverse();
  const MatrixXd C = per_noise.asDiagonal() * system.C;
  const MatrixXd own_C = C.leftCols(p.A.rows());
  MatrixXd own = process_noise_root(design, p);
  // What nothing moves must drift as a disturbance does, or its estimate would never be corrected.
  const MatrixXd causes = beside(p.B_at_once * p.noise.input.asDiagonal(), own);
  own = beside(own, conserved_modes(p.A, causes, own_C).right);
  const Index count = p.drift.size();
  const MatrixXd root = above(beside(own, zeros(own.rows(), count)),
                              beside(zeros(count, own.cols()), p.drift.asDiagonal()));
  if (const auto [left, right] = conserved_modes(system.A, root, C); left.rows() > 0) {
    refuse_mode(times(left, times(system.A, right)), "gets no process noise");
  }

  const Regulator dual{system.A.transpose(), C.transpose(), times(root, root.transpose()),
                       identity(C.rows()), zeros(C.cols(), C.rows())};
  std::optional<RiccatiSolution> solution = solve_riccati(dual);
  if (!solution && unreachable_mode(p.A, causes, lasting) &&
      unreachable_mode(p.A.transpose(), own_C.transpose(), lasting)) {
    solution = solve_discounted_riccati(dual);  // a constant that no output shows does no harm
  }
  if (!solution) refuse_filter(system.A, C);
  return gain_of(*solution, C) * per_noise.asDiagonal();
}

/// What (u, v, 1) adds to x⁺.
MatrixXd forcing_of(const System& system) {
  return beside(beside(system.B, system.E), system.offset);
}

/// The outputs over the next steps with u and v held, as a map of (x, d, u, v, 1).
MatrixXd free_response(const System& system) {
  const Index states = system.A.rows();
  const Index outputs = system.C.rows();
  const MatrixXd forcing = beside(zeros(states, states), forcing_of(system));
  const MatrixXd direct =
      beside(beside(zeros(outputs, states), system.D), beside(system.F, zeros(outputs, 1)));
  MatrixXd state = beside(identity(states), zeros(states, forcing.cols() - states));
  MatrixXd response(eigen_index(matched_steps) * outputs, forcing.cols());
  for (Index top = 0; top < response.rows(); top += outputs) {
    state = times(system.A, state) + forcing;
    response.middleRows(top, outputs) = times(system.C, state) + direct;
  }
  return response;
}

/// The least-squares change of (x, d) that makes up a difference in the free response. Each step
/// weighs the same however an unstable mode grows, a small ridge keeps barely visible states still,
/// and the delay line stays as it is.
MatrixXd matching_gain(const MatrixXd& response, const Predictor& predictor) {
  const Index outputs = predictor.C.rows();
  const Index states = predictor.A.rows() + predictor.Bd.cols();
  MatrixXd O = response.leftCols(states);
  O.middleCols(predictor.projection.left.rows(), eigen_index(predictor.past.size())).setZero();
  VectorXd weight = predictor.sizes.output.cwiseInverse().replicate(O.rows() / outputs, 1);
  const MatrixXd sized = weight.asDiagonal() * O;
  const VectorXd units = reciprocals(sized.topRows(outputs).colwise().norm().transpose());
  const double first = (sized.topRows(outputs) * units.asDiagonal()).norm();
  for (Index top = 0; top < O.rows(); top += outputs) {
    const double size = (sized.middleRows(top, outputs) * units.asDiagonal()).norm();
    if (size > first && first > 0) weight.segment(top, outputs) *= first / size;
  }
  O = weight.asDiagonal() * O;
  MatrixXd normal = inner(O, O);
  for (Index j = 0; j < states; ++j)
    normal(j, j) = normal(j, j) > 0 ? normal(j, j) * (1 + 1e-10) : 1;
  return solve_definite(normal, O.transpose() * weight.asDiagonal());
}

}  // namespace

control::Observer design_observer(const Design& design, const Predictor& predictor) {
  const System system = with_disturbance_states(predictor);
  const MatrixXd response = free_response(system);
  control::Observer matrices{.transition = to_matrix(beside(system.A, forcing_of(system))),
                             .output_map = to_matrix(beside(system.C, beside(system.D, system.F))),
                             .from_model = to_matrix(predictor.projection.left),
                             .to_model = to_matrix(predictor.projection.right),
                             .response = to_matrix(response),
                             .matching = to_matrix(matching_gain(response, predictor)),
                             .past = predictor.past};
  if (design.estimator) matrices.filter_gain = to_matrix(filter_gain(design, predictor, system));
  return matrices;
}

}  // namespace dfgm::mpc
