#include "tokamak/plasma.hpp"

#include <algorithm>
#include <cmath>

#include "io/errors.hpp"
#include "tokamak/conductors.hpp"

namespace dfgm::tokamak {
namespace {

/// The nodes inside the separatrix, by flooding from the axis.
std::vector<Index> confined_nodes(const Plasma& plasma, const Grid& grid) {
  std::vector<Index> nodes;
  std::vector<bool> seen(grid.size());
  for (std::vector<Index> open{grid.nearest(plasma.axis)}; !open.empty();) {
    const Index node = open.back();
    open.pop_back();
    if (seen[node] || grid.on_edge(node)) continue;
    seen[node] = true;
    if (plasma.flux(node) <= plasma.x_flux || !plasma.on_axis_side(grid.place(node))) continue;
    nodes.push_back(node);
    open.insert(open.end(), {node - 1, node + 1, node - grid.rows(), node + grid.rows()});
  }
  if (nodes.size() < 20) io::fail("the plasma covers {} cells, but needs 20", nodes.size());
  std::ranges::sort(nodes);
  return nodes;
}

void find_cells(Plasma& plasma, const Grid& grid) {
  plasma.cells = confined_nodes(plasma, grid);
  const Index count = eigen_index(plasma.cells.size());
  plasma.s = plasma.R = plasma.Z = VectorXd::Zero(count);
  for (Index j = 0; j < count; ++j) {
    const Index node = plasma.cells[j];
    // For t₃ < 1 the profile's slope is infinite on the axis itself.
    plasma.s(j) = std::max(1e-6, (plasma.axis_flux - plasma.flux(node)) / plasma.flux_depth());
    plasma.R(j) = grid.place(node).R;
    plasma.Z(j) = grid.place(node).Z;
  }
}

/// Sets t₁, t₂ and i for Ip and βp, and returns the li that results.
double fill_cells(Plasma& plasma, double t3, const Grid& grid, const Shape& shape,
                  const Moment& moment) {
  const double Ip = moment.plasma_current;
  const ProfileTerms terms = profile_terms(plasma, t3, grid, shape);
  plasma.t3 = t3;
  plasma.t1 = moment.beta_p * Ip * Ip / terms.pressure;
  plasma.t2 = (Ip - plasma.t1 * terms.first.sum()) / terms.second.sum();
  plasma.i = plasma.t1 * terms.first + plasma.t2 * terms.second;
  return 2 * plasma.flux_depth() * (Ip - plasma.i.dot(plasma.s)) /
         (mu0 * shape.major_radius * Ip * Ip);
}

}  // namespace

ProfileTerms profile_terms(const Plasma& plasma, double t3, const Grid& grid, const Shape& shape) {
  const Profile profile(t3, shape.profile_exponent);
  const double R0 = shape.major_radius;
  const double area = grid.spacing() * grid.spacing();
  ProfileTerms terms{plasma.s, plasma.s};
  for (Index j = 0; j < plasma.s.size(); ++j) {
    const double f = profile.value(plasma.s(j));
    terms.first(j) = area * f * plasma.R(j) / R0;
    terms.second(j) = area * f * R0 / plasma.R(j);
    terms.pressure += area * plasma.R(j) * profile.integral(plasma.s(j));
  }
  terms.pressure *= 4 * plasma.flux_depth() / (mu0 * R0 * R0);
  return terms;
}

Plasma plasma_in(VectorXd flux, const Grid& grid, const Shape& shape, const Moment& moment,
                 const Plasma& previous) {
  const Grid::Stationary axis = grid.stationary_point(flux, previous.axis);
  const Grid::Stationary x_point = grid.stationary_point(flux, previous.x_point);
  if (axis.is_saddle || !x_point.is_saddle || !(axis.value > x_point.value)) {
    io::fail("the flux has no closed surfaces between an axis and an X-point");
  }
  Plasma plasma{std::move(flux), axis.place, x_point.place, axis.value, x_point.value};
  find_cells(plasma, grid);
  // The step is in ln t₃, and short: the flux has yet to follow the current.
  constexpr double probe = 1e-3;
  const double li = fill_cells(plasma, previous.t3, grid, shape, moment);
  const double slope =
      (fill_cells(plasma, previous.t3 * std::exp(probe), grid, shape, moment) - li) / probe;
  const double step = std::clamp(0.5 * (moment.li - li) / slope, -0.2, 0.2);
  const double t3 = previous.t3 * std::exp(step);
  if (!(t3 > 0.05 && t3 < 100)) io::fail("no current profile has li = {}", moment.li);
  fill_cells(plasma, t3, grid, shape, moment);
  return plasma;
}

Profile::Profile(double width, double exponent) : width_(width), exponent_(exponent) {
  for (int i = intervals - 1; i >= 0; --i) {
    integrals_[i] = integrals_[i + 1] + value((i + 0.5) / intervals) / intervals;
  }
}

double Profile::value(double s) const { return std::pow(1 - std::pow(s, width_), exponent_); }

double Profile::slope(double s) const {
  const double power = std::pow(s, width_);
  return -exponent_ * width_ * power / s * std::pow(1 - power, exponent_ - 1);
}

double Profile::integral(double s) const {
  const int i = std::min(static_cast<int>(s * intervals), intervals - 1);
  return std::lerp(integrals_[i], integrals_[i + 1], s * intervals - i);
}

}  // namespace dfgm::tokamak
