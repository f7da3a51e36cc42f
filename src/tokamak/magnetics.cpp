#include "tokamak/magnetics.hpp"

#include "tokamak/conductors.hpp"

namespace dfgm::tokamak {

Magnetics::Magnetics(const Machine& machine) : grid_(machine.mesh) {
  const std::vector<Conductor> conductors = conductors_of(machine);
  const Index count = eigen_index(conductors.size());
  resistances_.resize(count);
  M_cc_.resize(count, count);
  M_pc_.resize(grid_.size(), count);
  for (Index j = 0; j < count; ++j) {
    const Conductor& source = conductors[j];
    resistances_(j) = source.resistance;
    for (Index i = 0; i <= j; ++i) M_cc_(i, j) = M_cc_(j, i) = inductance(source, conductors[i]);
    for (Index node = 0; node < grid_.size(); ++node) {
      M_pc_(node, j) = inductance(source, grid_.place(node));
    }
  }
  tabulate_cells();
}

void Magnetics::tabulate_cells() {
  const Index rows = grid_.rows();
  M_pp_.resize(2 * rows - 1, grid_.columns() * grid_.columns());
  for (Index from = 0; from < grid_.columns(); ++from) {
    const Filament cell =
        rectangular_filament(grid_.place(from * rows), grid_.spacing(), grid_.spacing(), 1);
    for (Index node = 0; node < grid_.size(); ++node) {
      const Index pair = from * grid_.columns() + node / rows;
      M_pp_(rows - 1 + node % rows, pair) = M_pp_(rows - 1 - node % rows, pair) =
          inductance(cell, grid_.place(node));
    }
  }
}

const double* Magnetics::column_flux(Index column, Index cell) const {
  const Index rows = grid_.rows();
  return &M_pp_(rows - 1 - cell % rows, cell / rows * grid_.columns() + column);
}

VectorXd Magnetics::plasma_flux(const VectorXd& cell_currents) const {
  const Index rows = grid_.rows();
  VectorXd flux = VectorXd::Zero(grid_.size());
  for (Index cell = 0; cell < grid_.size(); ++cell) {
    const double current = cell_currents(cell);
    if (current == 0) continue;
    for (Index column = 0; column < grid_.columns(); ++column) {
      const double* const source = column_flux(column, cell);
      double* const sum = &flux(column * rows);
      for (Index row = 0; row < rows; ++row) sum[row] += current * source[row];
    }
  }
  return flux;
}

MatrixXd Magnetics::flux_map(const std::vector<Index>& nodes,
                             const std::vector<Index>& cells) const {
  MatrixXd map(nodes.size(), cells.size());
  for (Index j = 0; j < map.cols(); ++j) {
    for (Index i = 0; i < map.rows(); ++i)
      map(i, j) = column_flux(nodes[i] / grid_.rows(), cells[j])[nodes[i] % grid_.rows()];
  }
  return beside(map, M_pc_(nodes, Eigen::all));
}

RowVectorXd Magnetics::flux_map(const Stencil& stencil, const std::vector<Index>& cells) const {
  return inner(stencil.weights,
               flux_map(std::vector<Index>{stencil.nodes.begin(), stencil.nodes.end()}, cells));
}

}  // namespace dfgm::tokamak
