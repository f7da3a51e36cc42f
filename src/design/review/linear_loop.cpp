#include "design/review/linear_loop.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "mpc/engines.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::design {
namespace {

using mpc::above;
using mpc::Index;
using mpc::MatrixXd;
using mpc::times;

/// The first move from (θ, 1), for z = −P⁻¹q.
MatrixXd control_law(const mpc::Blueprint& blueprint) {
  const Problem& problem = blueprint.condensed.problem;
  MatrixXd P = view(problem.P);
  if (mpc::plans_of(blueprint).own->singular)
    P.diagonal().array() += 1e-10 * std::max(P.diagonal().maxCoeff(), 1e-100);
  const AffineMap& q = problem.parameters->q;
  const MatrixXd z = -mpc::solve(P, mpc::beside(view(q.gain), view(q.offset)));
  const MatrixXd first =
      view(blueprint.condensed.inputs).topRows(eigen_index(blueprint.design.model.B.cols()));
  return times(first, above(z, mpc::identity(z.cols())));
}

/// Each is a map of (ξ, w). The state ξ is the plant's, the estimator's prior and the previous
/// input; w is the causes of `LinearLoop`, in their order, and then the input disturbance of the
/// step before, which feed-through shows.
struct LoopStep {
  MatrixXd next, y, u;
};

LoopStep one_step(const mpc::Blueprint& blueprint, const Testbed& testbed) {
  const control::Observer& observer = blueprint.observer;
  const mpc::Layout& layout = blueprint.condensed.layout;
  const Index states = eigen_index(testbed.states());
  const Index inputs = eigen_index(testbed.inputs());
  const Index outputs = eigen_index(testbed.outputs());
  const Index disturbances = eigen_index(testbed.disturbances());
  const Index estimated = eigen_index(observer.transition.rows());
  const MatrixXd all =
      mpc::identity(states + estimated + 3 * inputs + 2 * outputs + disturbances + 1);
  Index used = 0;
  const auto next = [&](Index count) {
    return all.middleRows(std::exchange(used, used + count), count);
  };
  const MatrixXd x = next(states);
  const MatrixXd prior = next(estimated);
  const MatrixXd previous = next(inputs);
  const MatrixXd r = next(outputs);
  const MatrixXd at_input = next(inputs);
  const MatrixXd at_output = next(outputs);
  const MatrixXd v = next(disturbances);
  const MatrixXd one = next(1);
  const MatrixXd earlier_at_input = next(inputs);

  const auto of_plant = [&](const Matrix& map, const MatrixXd& input) {
    return times(view(map), above(above(x, input), above(v, one)));
  };
  const MatrixXd y = of_plant(testbed.output, previous + earlier_at_input) + at_output;

  MatrixXd estimate = prior;
  if (observer.filter_gain.empty()) {
    const MatrixXd offset = view(testbed.state_offset);
    estimate.topRows(eigen_index(observer.from_model.rows())) =
        times(view(observer.from_model), x.topRows(offset.rows()) + times(offset, one));
  } else {
    const MatrixXd expected = times(view(observer.output_map), above(prior, above(previous, v)));
    estimate += times(view(observer.filter_gain), y - expected);
  }
  const MatrixXd theta =
      above(above(estimate, r.replicate(eigen_index(layout.reference_steps), 1)),
            above(previous, v.replicate(eigen_index(layout.disturbance_steps), 1)));
  const MatrixXd no_shifts = mpc::zeros(eigen_index(layout.one - layout.target_shifts), one.cols());
  const MatrixXd u = times(control_law(blueprint), above(above(theta, no_shifts), one));

  const MatrixXd next_prior =
      times(view(observer.transition), above(above(estimate, u), above(v, one)));
  return {above(of_plant(testbed.advance, u + at_input), above(next_prior, u)), y, u};
}

/// Rounding turns k poles at 1 into a ring of radius ε^(1/k), whose centre stays at 1.
std::vector<std::complex<double>> gathered(std::vector<std::complex<double>> poles) {
  for (const std::complex<double> pole : poles) {
    if (std::abs(pole) <= 1 + circle_width) continue;
    const double radius = std::abs(pole - 1.0);
    const auto in_ring = [&](std::complex<double> other) {
      return std::abs(other - 1.0) <= 2 * radius;
    };
    std::complex<double> shift = 0;
    int count = 0;
    for (const std::complex<double> other : poles) {
      if (!in_ring(other)) continue;
      shift += other - 1.0;
      count += std::abs(other - 1.0) >= radius / 2 ? 1 : 0;
    }
    if (radius < 0.01 && std::pow(radius, count) < 1e-11 && std::abs(shift) < 1e-3 * radius) {
      std::ranges::replace_if(poles, in_ring, 1.0);
    }
  }
  return poles;
}

}  // namespace

LinearLoop linear_loop(const mpc::Blueprint& blueprint, const Testbed& testbed) {
  LoopStep step = one_step(blueprint, testbed);
  const Index states = step.next.rows();
  const Index inputs = eigen_index(testbed.inputs());
  for (MatrixXd* map : {&step.next, &step.y, &step.u}) {  // a constant is what it was before
    map->middleCols(states + eigen_index(testbed.outputs()), inputs) += map->rightCols(inputs);
  }
  const Index causes = step.next.cols() - states;
  const MatrixXd A = step.next.leftCols(states);
  LinearLoop loop{.poles = gathered(mpc::eigenvalues(A))};
  std::ranges::stable_sort(loop.poles, std::greater{}, [](auto pole) { return std::abs(pole); });

  // The final value theorem just off z = 1, where a mode that nothing excites may lie.
  const MatrixXd xi =
      mpc::solve((1 + 1e-10) * mpc::identity(states) - A, step.next.rightCols(causes));
  const MatrixXd whole = above(xi, mpc::identity(causes));
  const MatrixXd y = times(step.y, whole);
  const MatrixXd u = times(step.u, whole);
  Index column = 0;
  const auto take = [&](std::size_t count) {
    const Index first = std::exchange(column, column + eigen_index(count));
    return Settled{to_matrix(y.middleCols(first, column - first)),
                   to_matrix(u.middleCols(first, column - first))};
  };
  loop.reference = take(testbed.outputs());
  loop.input_disturbance = take(testbed.inputs());
  loop.output_disturbance = take(testbed.outputs());
  loop.disturbance = take(testbed.disturbances());
  loop.bias = take(1);
  return loop;
}

// The state also holds the last p at the inputs.
MismatchLoop mismatch_loop(const mpc::Blueprint& blueprint, const Testbed& testbed) {
  const LoopStep step = one_step(blueprint, testbed);
  const Index states = step.next.rows();
  const Index inputs = eigen_index(testbed.inputs());
  const Index outputs = eigen_index(testbed.outputs());
  const MatrixXd added =
      mpc::identity(step.next.cols()).middleRows(states + outputs, inputs + outputs);
  const MatrixXd next = above(step.next, added.topRows(inputs));
  const MatrixXd signals = above(step.u, step.y - added.bottomRows(outputs));
  const auto of_state = [&](const MatrixXd& map) {
    return to_matrix(mpc::beside(map.leftCols(states), map.rightCols(inputs)));
  };
  const auto of_added = [&](const MatrixXd& map) {
    return to_matrix(map.middleCols(states + outputs, inputs + outputs));
  };
  return {of_state(next), of_added(next), of_state(signals), of_added(signals)};
}

std::vector<std::complex<double>> growing_poles(std::vector<std::complex<double>> poles) {
  poles = gathered(std::move(poles));
  std::erase_if(poles,
                [](std::complex<double> pole) { return std::abs(pole) <= 1 + circle_width; });
  return poles;
}

double damping_of(std::complex<double> pole) noexcept {
  const std::complex<double> s = std::log(pole);
  return -s.real() / std::abs(s);
}

double time_constant_of(std::complex<double> pole) noexcept {
  return -1 / std::log(std::abs(pole));
}

bool is_unstable(const LinearLoop& loop) noexcept {
  return std::abs(loop.poles.front()) > 1 + circle_width;
}

}  // namespace dfgm::design
