#include "tokamak/grid.hpp"

#include "io/errors.hpp"

namespace dfgm::tokamak {
namespace {

/// The Catmull-Rom weights of the nodes at −1, 0, 1 and 2 for a derivative at t in [0, 1].
std::array<double, 4> cubic_weights(double t, int order) {
  if (order == 2) return {2 - 3 * t, 9 * t - 5, 4 - 9 * t, 3 * t - 1};
  if (order == 1) {
    return {(2 - 1.5 * t) * t - 0.5, (4.5 * t - 5) * t, (4 - 4.5 * t) * t + 0.5, (1.5 * t - 1) * t};
  }
  return {((1 - 0.5 * t) * t - 0.5) * t, (1.5 * t - 2.5) * t * t + 1, ((2 - 1.5 * t) * t + 0.5) * t,
          (0.5 * t - 0.5) * t * t};
}

Index node_count(double extent, double spacing) {
  return static_cast<Index>(extent / spacing + 1e-9) + 1;
}

}  // namespace

Grid::Grid(const Mesh& mesh)
    : low_(mesh.low),
      spacing_(mesh.cell),
      columns_(node_count(mesh.high.R - low_.R, spacing_)),
      rows_(node_count(mesh.high.Z - low_.Z, spacing_)) {}

Point Grid::place(Index node) const {
  const Index column = node / rows_;
  return low_ + spacing_ * Point{static_cast<double>(column), static_cast<double>(node % rows_)};
}

Index Grid::nearest(Point point) const {
  const Point at = 1 / spacing_ * (point - low_);
  return std::lround(at.R) * rows_ + std::lround(at.Z);
}

bool Grid::on_edge(Index node) const {
  return node < rows_ || node >= size() - rows_ || node % rows_ == 0 || (node + 1) % rows_ == 0;
}

Stencil Grid::stencil(Point point, int order_R, int order_Z) const {
  const Point at = 1 / spacing_ * (point - low_);
  const Point corner{std::floor(at.R), std::floor(at.Z)};
  if (!(corner.R >= 1 && corner.R + 2 < static_cast<double>(columns_) && corner.Z >= 1 &&
        corner.Z + 2 < static_cast<double>(rows_))) {
    io::fail("the plasma reaches the edge of the grid at R = {:.3g}, Z = {:.3g}", point.R, point.Z);
  }
  const double unit = std::pow(spacing_, -(order_R + order_Z));
  Stencil result{};
  Index count = 0;
  auto column = static_cast<Index>(corner.R) - 1;
  for (const double across : cubic_weights(at.R - corner.R, order_R)) {
    Index node = column++ * rows_ + static_cast<Index>(corner.Z) - 1;
    for (const double up : cubic_weights(at.Z - corner.Z, order_Z)) {
      result.nodes[count] = node++;
      result.weights(count++) = unit * across * up;
    }
  }
  return result;
}

Point Grid::gradient(const VectorXd& field, Point point) const {
  return {stencil(point, 1, 0).of(field), stencil(point, 0, 1).of(field)};
}

Grid::Stationary Grid::stationary_point(const VectorXd& field, Point guess) const {
  Point point = guess;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Point slope = gradient(field, point);
    const double RR = stencil(point, 2, 0).of(field);
    const double RZ = stencil(point, 1, 1).of(field);
    const double ZZ = stencil(point, 0, 2).of(field);
    const double determinant = RR * ZZ - RZ * RZ;
    const Point step =
        1 / determinant * Point{RZ * slope.Z - ZZ * slope.R, RZ * slope.R - RR * slope.Z};
    if (length(step) < 1e-8 * spacing_) return {point, stencil(point).of(field), determinant < 0};
    point = point + std::min(1.0, spacing_ / length(step)) * step;
  }
  io::fail("the flux has no axis or X-point near R = {:.3g}, Z = {:.3g}", guess.R, guess.Z);
}

}  // namespace dfgm::tokamak
