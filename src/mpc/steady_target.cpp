#include "mpc/steady_target.hpp"

#include <algorithm>
#include <cmath>

#include "mpc/bounds.hpp"
#include "qp/entries.hpp"

namespace dfgm::mpc {
namespace {

using Limited = SteadyTarget::Limited;

/// Beside 1, in units in which all that matters is of that size.
constexpr double target_rounding = 1e-10;

std::vector<Limited> hard_limited(const Design& design, const Predictor& p) {
  const Model& model = design.model;
  const Index states = p.A.rows();
  const MatrixXd all = identity(states + p.B.cols() + p.C.rows());
  const MatrixXd u = view(model.inputs.scale).asDiagonal() * all.middleRows(states, p.B.cols());
  const MatrixXd y =
      view(model.outputs.scale).asDiagonal() * beside(beside(p.C, p.D), identity(p.C.rows()));
  std::vector<Limited> limited;
  for (std::size_t group = 0; group < group_count(design.limits); ++group) {
    if (group == rate_group) continue;  // a rate is 0 at rest
    const Limit& limit = limit_of(design.limits, group);
    const Combination combination = as_combination(design, group);
    MatrixXd sum = zeros(eigen_index(limit.min.cols()), all.cols() + 1);
    const auto add = [&sum](const Matrix& coefficients, const MatrixXd& gain, const Vector& usual) {
      if (!coefficients.empty()) sum += times(view(coefficients), beside(gain, view(usual)));
    };
    add(combination.input, u, model.inputs.operating_point);
    add(combination.output, y, model.outputs.operating_point);
    if (!combination.state.empty()) {
      const MatrixXd& right = p.projection.right;
      add(combination.state, times(right, all.topRows(right.cols())), model.state_operating_point);
    }
    for (std::size_t i = 0; i < limit.min.cols(); ++i) {
      if (!has_bound(limit, i) || !is_hard(limit, i)) continue;
      const Index row = eigen_index(i);
      limited.push_back({group, i, sum(row, all.cols()), sum.row(row).head(all.cols())});
    }
  }
  return limited;
}

/// Units for (x, u) in which each state is as easy to reach as to see, and each input moves the
/// `weighted` signals by 1, near z = 1. They convert with the model's, so that no rank depends on
/// those. A state that neither these signals nor the `watched` ones see gets the unit 0.
VectorXd natural_units(const Predictor& p, const MatrixXd& R_root, const MatrixXd& weighted,
                       const MatrixXd& watched) {
  const Index states = p.A.rows();
  // How near is about 300 samples, or the time of the fastest mode if that is longer.
  const Index own = states - eigen_index(p.past.size());
  const double fastest = spectral_radius(identity(own) - p.A.topLeftCorner(own, own));
  const double nearness = fastest > 1e-7 ? std::min(fastest / 3.17, 1.0 / 317) : 1.0 / 317;
  const MatrixXd shifted = (1 + nearness) * identity(states) - p.A;
  MatrixXd response = above(solve(shifted, p.B), identity(p.B.cols()));
  VectorXd effect = times(weighted, response).colwise().norm().transpose();
  effect = (effect.array() > 0).select(effect, R_root.colwise().norm().transpose());
  const VectorXd inputs = (effect.array() > 0).select(effect.cwiseInverse(), 1);
  response = response * inputs.asDiagonal();

  const MatrixXd seen = above(
      weighted, reciprocals(times(watched, response).rowwise().norm()).asDiagonal() * watched);
  const VectorXd sight =
      solve(shifted.transpose(), seen.leftCols(states).transpose()).rowwise().norm();
  const VectorXd part = response.topRows(states).rowwise().norm().cwiseProduct(sight).cwiseSqrt();
  const double largest = part.maxCoeff() > 0 ? part.maxCoeff() : 1;
  // A state that only round-off reaches must not have its row of B blown up.
  const VectorXd size = (part.array() > 1e-4 * largest).select(part, largest);
  return above(size.cwiseProduct(reciprocals(sight)), inputs);
}

/// An orthonormal basis of what is orthogonal to these orthonormal columns.
MatrixXd complement_of(const MatrixXd& basis) {
  const Index size = basis.rows();
  if (basis.cols() == size) return zeros(size, 0);
  if (basis.cols() == 0) return identity(size);
  return triangular_factor(beside(basis, identity(size)))
      .bottomRightCorner(size - basis.cols(), size)
      .transpose();
}

/// A family of (x, u) in natural units: map·(the given values, the levels so far) + freedom·any.
struct SteadyFamily {
  MatrixXd map, freedom;
};

// A direction that neither I − A nor B reaches is constant. Once it is set aside another may show,
// as with a ramp.
SteadyFamily steady_states(const MatrixXd& A, const MatrixXd& B, const MatrixXd& f,
                           const MatrixXd& present, MatrixXd moving) {
  const MatrixXd gap = identity(A.rows()) - A;
  Svd parts{zeros(0, 0), VectorXd(0), zeros(B.cols(), 0)};
  while (moving.cols() > 0) {
    const Svd found = svd(inner(moving, beside(times(gap, moving), -B)));
    const Index rank = found.rank(target_rounding);
    if (rank == moving.cols()) {
      parts = found;
      break;
    }
    moving = times(moving, found.U.leftCols(rank));
  }
  const MatrixXd constant = present - times(moving, inner(moving, present));
  const MatrixXd lift = above(beside(moving, zeros(A.rows(), B.cols())),
                              beside(zeros(B.cols(), moving.cols()), identity(B.cols())));
  const MatrixXd least = parts.values.cwiseInverse().asDiagonal() *
                         inner(parts.U, inner(moving, f - times(gap, constant)));
  return {above(constant, zeros(B.cols(), f.cols())) + times(lift, times(parts.V, least)),
          times(lift, complement_of(parts.V))};
}

// Uses the freedom to make |M·(x, u) − wanted| least. The directions that it used become a level:
// new columns of the map, along which the square of that error grows as their own. Returns their
// count.
Index pursue(const MatrixXd& M, const MatrixXd& wanted, SteadyFamily& family) {
  if (family.freedom.cols() == 0) return 0;
  MatrixXd reach = times(M, family.freedom);
  const VectorXd lengths = reach.rowwise().norm();
  const VectorXd kept =
      (lengths.array() > target_rounding * M.rowwise().norm().array()).cast<double>();
  reach = kept.asDiagonal() * reach;
  const Svd parts = svd(reciprocals(M.rowwise().norm()).asDiagonal() * reach);
  const Index rank = parts.rank(target_rounding);
  if (rank == 0) return 0;
  const MatrixXd used = parts.V.leftCols(rank);
  const MatrixXd U =
      triangular_factor(beside(times(reach, used), identity(M.rows()))).topRows(rank);
  const MatrixXd level =
      times(family.freedom, times(used, solve(U.leftCols(rank), identity(rank))));
  MatrixXd error = times(M, family.map);
  error.leftCols(wanted.cols()) -= wanted;
  family.map = beside(family.map - times(level, times(U.rightCols(M.rows()), error)),
                      level / level.colwise().norm().maxCoeff());
  family.freedom = times(family.freedom, complement_of(used));
  return rank;
}

}  // namespace

SteadyTarget::SteadyTarget(const Design& design, const Predictor& p) {
  const Index n = p.A.rows();
  const Index m = p.B.cols();
  const Index outputs = p.C.rows();
  const MatrixXd given = identity(2 * n + 2 * outputs + m);
  const MatrixXd g = given.middleRows(n, outputs);
  const MatrixXd Q_root = square_root(symmetrised(view(design.weights.output)));
  const MatrixXd R_root = square_root(symmetrised(view(design.weights.input)));
  const MatrixXd weighted = times(Q_root, beside(p.C, p.D));
  const std::vector<Limited> candidates = hard_limited(design, p);
  MatrixXd watched = zeros(0, n + m);
  for (const Limited& each : candidates) watched = above(watched, each.gain.leftCols(n + m));

  const VectorXd units = natural_units(p, R_root, weighted, watched);
  const VectorXd per_unit = reciprocals(units.head(n));
  const MatrixXd seen = selection(per_unit.array() > 0);
  SteadyFamily family = steady_states(per_unit.asDiagonal() * p.A * units.head(n).asDiagonal(),
                                      per_unit.asDiagonal() * p.B * units.tail(m).asDiagonal(),
                                      per_unit.asDiagonal() * given.topRows(n),
                                      per_unit.asDiagonal() * given.bottomRows(n), seen);
  const Index errors = pursue(weighted * units.asDiagonal(),
                              times(Q_root, given.middleRows(n + outputs, outputs) - g), family);
  const Index costs = pursue(beside(zeros(m, n), R_root) * units.asDiagonal(),
                             times(R_root, given.middleRows(n + 2 * outputs, m)), family);
  MatrixXd steady = units.asDiagonal() * family.map.leftCols(given.cols());
  // Where the states that no input moves drift, so does the steady state: that takes a part of f.
  const MatrixXd change = given.topRows(n) + times(p.A - identity(n), given.bottomRows(n));
  steady -= times(steady.leftCols(n), times(steady.topRightCorner(n, n), change));
  input_ = steady.bottomRows(m);

  const MatrixXd directions = beside(family.map.rightCols(errors + costs), family.freedom);
  MatrixXd A = zeros(0, 2 + m);
  values_ = zeros(0, given.cols());
  for (const Limited& each : candidates) {
    const MatrixXd gain = each.gain.leftCols(n + m) * units.asDiagonal();
    MatrixXd normal = times(gain, directions);
    const MatrixXd noise = target_rounding * gain.norm() * directions.colwise().norm();
    normal = (normal.array().abs() > noise.array()).select(normal, 0);
    const double length = normal.norm();
    if (length == 0) continue;  // every steady state has the same value
    const MatrixXd slack = -identity(2).row(each.group == input_group ? 0 : 1);
    A = above(A, above(beside(slack, normal / length), beside(slack, -normal / length)));
    values_ = above(values_, times(each.gain, above(steady, g)) / length);
    limits_.target_units.push_back({each.offset, length, 0});
    limited_.push_back(each);
  }
  limits_.target_normals = copy_of(entries(to_matrix(A)));
  limits_.target_ends = {1, 2, static_cast<std::int32_t>(2 + errors),
                         static_cast<std::int32_t>(2 + errors + costs)};
  limits_.target_shift = copy_of(entries(
      to_matrix(beside(zeros(m, 2), units.tail(m).asDiagonal() * directions.bottomRows(m)))));
}

control::TargetLimits SteadyTarget::limits(const std::vector<Row>& rows) const {
  control::TargetLimits limits = limits_;
  for (const Limited& each : limited_) {
    const auto last = std::find_if(rows.rbegin(), rows.rend(), [&](const Row& row) {
      return row.group == each.group && row.signal == each.signal;
    });
    limits.target_limit_rows.push_back(static_cast<std::int32_t>(rows.rend() - last - 1));
  }
  return limits;
}

}  // namespace dfgm::mpc
