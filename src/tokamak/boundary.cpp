// The separatrix of an equilibrium, and its gaps to the first wall.
#include <algorithm>
#include <numbers>

#include "io/errors.hpp"
#include "tokamak/equilibrium.hpp"

namespace dfgm::tokamak {
namespace {

constexpr int outline_points = 180;

/// Where the ray from a point inside the plasma first meets the separatrix.
Point boundary_point(const Grid& grid, const Plasma& plasma, Point from, double angle) {
  const auto is_inside = [&](Point point) {
    return plasma.on_axis_side(point) && grid.stencil(point).of(plasma.flux) > plasma.x_flux;
  };
  if (!is_inside(from)) io::fail("the centre of the gap rays lies outside the plasma");
  Point step = grid.spacing() / 4 * Point{std::cos(angle), std::sin(angle)};
  while (is_inside(from + step)) from = from + step;
  for (int halving = 0; halving < 30; ++halving) {
    step = 0.5 * step;
    if (is_inside(from + step)) from = from + step;
  }
  return from;
}

/// From inside a polygon, a ray crosses it an odd number of times.
double distance_to_wall(const std::vector<Point>& wall, Point from, Point direction) {
  Vector distances;
  for (std::size_t i = 0; i < wall.size(); ++i) {
    const Point a = wall[i] - from;
    const Point b = wall[(i + 1) % wall.size()] - from;
    if ((cross(direction, a) > 0) == (cross(direction, b) > 0)) continue;
    const double distance = cross(a, b) / cross(direction, b - a);
    if (distance > 0) distances.push_back(distance);
  }
  if (distances.size() % 2 == 0) {
    io::fail("the plasma crosses the first wall at R = {:.3g}, Z = {:.3g}", from.R, from.Z);
  }
  return std::ranges::min(distances);
}

std::vector<Gap> gaps_of(const Machine& machine, const Grid& grid, const Plasma& plasma) {
  const GapRays& rays = machine.gaps;
  std::vector<Gap> gaps;
  for (std::size_t k = 0; k < rays.count; ++k) {
    const double degrees = std::lerp(rays.first_angle, rays.last_angle,
                                     static_cast<double>(k) / static_cast<double>(rays.count - 1));
    const Point point = boundary_point(grid, plasma, rays.centre, degrees * std::numbers::pi / 180);
    const Point slope = grid.gradient(plasma.flux, point);
    const Point normal = -1 / length(slope) * slope;
    gaps.push_back(
        {point, point + distance_to_wall(machine.first_wall, point, normal) * normal, normal});
  }
  return gaps;
}

std::vector<Point> outline_of(const Grid& grid, const Plasma& plasma) {
  const Point down = plasma.x_point - plasma.axis;
  std::vector<Point> outline{plasma.x_point};
  for (int k = 1; k < outline_points; ++k) {
    const double angle = std::atan2(down.Z, down.R) + 2 * std::numbers::pi * k / outline_points;
    outline.push_back(boundary_point(grid, plasma, plasma.axis, angle));
  }
  return outline;
}

}  // namespace

CrossSection cross_section_of(const Machine& machine, const Grid& grid, const Plasma& plasma) {
  std::vector<Coil> coils;
  const auto add = [&coils](const Circuit& circuit) {
    coils.insert(coils.end(), circuit.coils.begin(), circuit.coils.end());
  };
  std::ranges::for_each(machine.circuits, add);
  add(machine.stabilisation.circuit);
  return {.coils = coils,
          .shells = machine.shells,
          .first_wall = machine.first_wall,
          .boundary = outline_of(grid, plasma),
          .axis = plasma.axis,
          .x_point = plasma.x_point,
          .gaps = gaps_of(machine, grid, plasma)};
}

}  // namespace dfgm::tokamak
