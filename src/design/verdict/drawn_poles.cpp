#include "design/verdict/drawn_poles.hpp"

#include <algorithm>

#include "mpc/linalg.hpp"
#include "mpc/modes.hpp"

namespace dfgm::design {
namespace {

using mpc::Index;
using mpc::MatrixXd;

/// A state that nothing reads is a pole at 0, as is all of a measured state's prior.
MismatchLoop without_unread_states(const MismatchLoop& loop) {
  std::vector<Index> read;
  for (Index i = 0; i < eigen_index(loop.A.cols()); ++i) {
    if (!view(loop.A).col(i).isZero(0) || !view(loop.C).col(i).isZero(0)) read.push_back(i);
  }
  return {to_matrix(view(loop.A)(read, read)), to_matrix(view(loop.B)(read, Eigen::all)),
          to_matrix(view(loop.C)(Eigen::all, read)), loop.D};
}

/// The step of (ξ, w), where w is the state of the lags: see sim/linear_plant.hpp.
MatrixXd drawn_step(const MismatchLoop& loop, const Draw& draw) {
  const Index n = eigen_index(loop.A.rows());
  const Index m = eigen_index(draw.lag.size());
  const Index p = eigen_index(draw.output_gain.size());
  const MatrixXd signals = mpc::beside(view(loop.C), mpc::zeros(m + p, m));
  const MatrixXd y = signals.bottomRows(p);
  const MatrixXd at_output = view(draw.output_gain).asDiagonal() * y - y;
  const MatrixXd u = signals.topRows(m) + mpc::times(view(loop.D).topRightCorner(m, p), at_output);
  const MatrixXd last_w = mpc::beside(mpc::zeros(m, n), mpc::identity(m));
  const MatrixXd w = u + view(draw.lag).asDiagonal() * (last_w - u);
  const MatrixXd at_input = view(draw.input_gain).asDiagonal() * w - u;
  return mpc::above(mpc::beside(view(loop.A), mpc::zeros(n, m)) +
                        mpc::times(view(loop.B), mpc::above(at_input, at_output)),
                    w);
}

}  // namespace

DrawnPoles::DrawnPoles(const mpc::Blueprint& blueprint, const Testbed& testbed)
    : loop_(without_unread_states(mismatch_loop(blueprint, testbed))),
      nominal_(mpc::eigenvalues(view(loop_.A))) {
  const Index states = eigen_index(testbed.states());
  const MatrixXd A = view(testbed.advance).leftCols(states);
  MatrixXd B = view(testbed.advance).middleCols(states, eigen_index(testbed.inputs()));
  const std::vector<Pole> poles = mpc::eigenvalues(A);
  for (const Pole pole : poles) plant_radius_ = std::max(plant_radius_, std::abs(pole));
  if (growing_poles(poles).empty()) return;
  for (auto column : B.colwise()) column.normalize();
  beyond_reach_ = mpc::unreachable_mode(A, B, 1 + circle_width).has_value();
}

std::optional<Pole> DrawnPoles::growing(const Draw& draw) const {
  const bool is_nominal = view(draw.input_gain).isOnes(0) && view(draw.output_gain).isOnes(0) &&
                          view(draw.lag).isZero(0);
  const std::vector<Pole> poles =
      growing_poles(is_nominal ? nominal_ : mpc::eigenvalues(drawn_step(loop_, draw)));
  if (poles.empty()) return {};
  return std::ranges::max(poles, {}, [](Pole pole) { return std::abs(pole); });
}

}  // namespace dfgm::design
