// The plasma's grid, and bicubic interpolation on it.
#pragma once

#include <array>
#include <numeric>

#include "tokamak/algebra.hpp"
#include "tokamak/machine.hpp"

namespace dfgm::tokamak {

/// A value or a derivative at a point, as a weighted sum over the 16 nodes around it.
struct Stencil {
  std::array<Index, 16> nodes;
  Eigen::Vector<double, 16> weights;

  [[nodiscard]] double of(const VectorXd& field) const {
    return std::inner_product(weights.begin(), weights.end(), field(nodes).begin(), 0.0);
  }
};

/// Nodes are numbered up each column in turn. A node is the centre of a square cell.
class Grid {
 public:
  explicit Grid(const Mesh& mesh);

  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index size() const { return columns_ * rows_; }
  [[nodiscard]] double spacing() const { return spacing_; }
  [[nodiscard]] Point place(Index node) const;
  [[nodiscard]] Index nearest(Point point) const;
  [[nodiscard]] bool on_edge(Index node) const;

  /// For the derivative of these orders in R and Z. Throws `Error` within a cell of the edge.
  [[nodiscard]] Stencil stencil(Point point, int order_R = 0, int order_Z = 0) const;
  [[nodiscard]] Point gradient(const VectorXd& field, Point point) const;

  struct Stationary {
    Point place;
    double value;
    bool is_saddle;
  };
  /// Where the gradient vanishes, by Newton's method. Throws `Error` if it finds no such point.
  [[nodiscard]] Stationary stationary_point(const VectorXd& field, Point guess) const;

 private:
  Point low_;
  double spacing_;
  Index columns_, rows_;
};

}  // namespace dfgm::tokamak
