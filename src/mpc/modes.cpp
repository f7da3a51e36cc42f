#include "mpc/modes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace dfgm::mpc {
namespace {

constexpr double outer_radius = 1 - 1e-4;

/// The projector onto the modes outside the circle of this radius, along the others: (I + sign Z)/2
/// for Z = (A + ρI)⁻¹(A − ρI), by Newton's iteration.
std::optional<MatrixXd> outer_projector(const MatrixXd& A, double radius) {
  const MatrixXd I = identity(A.rows());
  MatrixXd Z = solve_balanced(A + radius * I, A - radius * I);
  double change = 1;
  for (int step = 0; step < 100 && change > 1e-9; ++step) {
    const MatrixXd next = (Z + solve_balanced(Z, I)) / 2;
    change = (next - Z).norm() / next.norm();
    Z = next;
  }
  if (!(change < 1e-6)) return {};
  return (I + (Z + solve_balanced(Z, I)) / 2) / 2;
}

/// Coordinates on the range of a projector of known rank. Another basis, or even other rounding,
/// would turn the signs of reduced states, on which stored learned starts depend.
Coordinates coordinates_of(const MatrixXd& projector, Index rank) {
  const MatrixXd basis = svd(projector).U.leftCols(rank);
  return {.left = inner(basis, projector), .right = basis};
}

/// The states that have a unit, measured in it.
Coordinates in_units(const VectorXd& units) {
  const MatrixXd kept = selection(units.array() > 0);
  return {.left = inner(kept, reciprocals(units).asDiagonal()), .right = units.asDiagonal() * kept};
}

MatrixXd restricted(const MatrixXd& A, const Coordinates& part) {
  return times(part.left, times(A, part.right));
}

/// An orthonormal basis of what is left of `columns` outside the span of `basis`.
MatrixXd new_directions(const MatrixXd& basis, MatrixXd columns, double threshold) {
  for (int pass = 0; pass < 2; ++pass) columns -= times(basis, inner(basis, columns));
  const Svd parts = svd(columns);
  return parts.U.leftCols(parts.rank(threshold));
}

/// A part of a part.
Coordinates within(const Coordinates& whole, const Coordinates& part) {
  return {.left = times(part.left, whole.left), .right = times(whole.right, part.right)};
}

/// Each Krylov step below magnifies rounding, so the stable modes go first.
Coordinates outer_part(const MatrixXd& A, const Coordinates& scaled) {
  const std::optional<ModeSplit> modes = split_modes(restricted(A, scaled));
  return modes ? within(scaled, modes->outer) : scaled;
}

/// What B, of this size, reaches of `part` by less than `share`. The reachable subspace grows by
/// orthogonal Krylov steps.
Coordinates unreached(const MatrixXd& A, const MatrixXd& B, double size, const Coordinates& part,
                      double share) {
  const MatrixXd step = restricted(A, part);
  MatrixXd basis = zeros(step.rows(), 0);
  MatrixXd fresh = new_directions(basis, times(part.left, B), share * size);
  while (fresh.cols() > 0 && basis.cols() < step.rows()) {
    basis = beside(basis, fresh);
    fresh = new_directions(basis, times(step, fresh), share * step.norm());
  }
  const MatrixXd rest = new_directions(basis, identity(step.rows()), 0.5);
  return within(part, {rest.transpose(), rest});
}

/// The largest eigenvalue of these parts, if its size is at least `radius`.
std::optional<std::complex<double>> largest_mode(const MatrixXd& A,
                                                 std::initializer_list<Coordinates> parts,
                                                 double radius) {
  std::complex<double> largest = 0;
  for (const Coordinates& part : parts) {
    for (const std::complex<double> value : eigenvalues(restricted(A, part))) {
      if (std::abs(value) > std::abs(largest)) largest = value;
    }
  }
  if (std::abs(largest) < radius) return {};
  return largest;
}

/// The outer modes that B does not reach, in these coordinates.
Coordinates unreached_in(const MatrixXd& A, const MatrixXd& B, const VectorXd& units,
                         double share) {
  const Coordinates scaled = in_units(units);
  return unreached(A, B, times(scaled.left, B).norm(), outer_part(A, scaled), share);
}

}  // namespace

std::optional<ModeSplit> split_modes(const MatrixXd& A, double usual) {
  const Index n = A.rows();
  Index outer = 0;
  double slowest_stable = 0;
  for (const std::complex<double> value : eigenvalues(A, usual)) {
    if (std::abs(value) > outer_radius) {
      ++outer;
    } else {
      slowest_stable = std::max(slowest_stable, std::abs(value));
    }
  }
  const Coordinates all{identity(n), identity(n)};
  const Coordinates none{zeros(0, n), zeros(n, 0)};
  if (outer == 0) return ModeSplit{none, all};
  if (outer == n) return ModeSplit{all, none};
  const auto projector = outer_projector(A, (slowest_stable + outer_radius) / 2);
  if (!projector) return {};
  return ModeSplit{coordinates_of(*projector, outer),
                   coordinates_of(identity(n) - *projector, n - outer)};
}

MatrixXd short_gramian(const MatrixXd& A, const MatrixXd& Q) {
  MatrixXd power = A / std::max(1.0, spectral_radius(A));
  MatrixXd sum = Q;
  for (Index steps = 1; steps < std::max<Index>(16, A.rows()); steps *= 2) {
    sum += inner(power, times(sum, power));
    power = times(power, power);
  }
  return sum;
}

VectorXd visibility(const MatrixXd& A, const MatrixXd& C) {
  // The resolvent just off z = 1 shows the far end of a slow chain, as in a heated rod.
  constexpr double gap = 0x1p-10;
  const MatrixXd late = gap * solve((1 + gap) * identity(A.rows()) - A.transpose(), C.transpose());
  const VectorXd soon = short_gramian(A, inner(C, C)).diagonal().cwiseMax(0).cwiseSqrt();
  return (soon.array() > 0).select(soon.cwiseMax(late.rowwise().norm()), 0);
}

std::optional<std::complex<double>> unreachable_mode(const MatrixXd& A, const MatrixXd& B,
                                                     double radius) {
  if (spectral_radius(A) < radius) return {};
  const VectorXd reach = visibility(A.transpose(), B.transpose());
  const MatrixXd idle = selection(reach.array() == 0);
  return largest_mode(A, {{idle.transpose(), idle}, unreached_in(A, B, reach, 1e-11)}, radius);
}

std::optional<std::complex<double>> faint_mode(const MatrixXd& A, const MatrixXd& B,
                                               const VectorXd& sight, double radius) {
  if (spectral_radius(A) < radius) return {};
  return largest_mode(A, {unreached_in(A, B, reciprocals(sight), 1e-13)}, radius);
}

Coordinates conserved_modes(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C) {
  Coordinates none{zeros(0, A.rows()), zeros(A.rows(), 0)};
  if (spectral_radius(A) < 1 - circle_margin) return none;
  const Coordinates seen = in_units(reciprocals(visibility(A, C)));
  const Coordinates outer = outer_part(A, seen);
  // Where the Gramian is I, nothing is left of the model's own coordinates.
  const Svd gramian = svd(inner(outer.right, times(short_gramian(A, inner(C, C)), outer.right)));
  const MatrixXd axes = gramian.U.leftCols(gramian.rank(1e-12));
  const VectorXd lengths = gramian.values.head(axes.cols()).cwiseSqrt();
  const Coordinates even = within(
      outer, {lengths.asDiagonal() * axes.transpose(), axes * lengths.cwiseInverse().asDiagonal()});
  Coordinates part = unreached(A, B, times(seen.left, B).norm(), even, 1e-9);
  for (const std::complex<double> value : eigenvalues(restricted(A, part))) {
    if (std::abs(std::abs(value) - 1) <= circle_margin) return part;
  }
  return none;
}

std::string describe_mode(std::complex<double> value) {
  if (std::abs(value.imag()) < 1e-6) return fmt::format("z = {:.6g}", value.real());
  return fmt::format("z = {:.6g} +- {:.6g}i", value.real(), std::abs(value.imag()));
}

}  // namespace dfgm::mpc
