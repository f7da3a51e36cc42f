// Free-boundary equilibria, by relaxed fixed-point iteration on the cell currents.
#pragma once

#include <functional>

#include "tokamak/magnetics.hpp"
#include "tokamak/plasma.hpp"

namespace dfgm::tokamak {

struct Equilibrium {
  Plasma plasma;
  VectorXd currents;  ///< in every conductor
};

/// The currents of every conductor, from the flux of the plasma's own current and the last iterate.
using CurrentRule = std::function<VectorXd(const VectorXd& plasma_flux, const Plasma& last)>;

/// Throws `Error` if the iteration does not settle.
Equilibrium settle(const Magnetics& magnetics, const Shape& shape, const Moment& moment,
                   Plasma start, const CurrentRule& rule);

/// With the circuits' currents fitted to the machine's target shape, and none in other conductors.
Equilibrium shaped_equilibrium(const Machine& machine, const Magnetics& magnetics,
                               const Moment& moment);

/// The plasma's current at every node.
VectorXd node_currents(const Plasma& plasma, const Grid& grid);

/// The separatrix, and its gaps to the first wall. Throws `Error` if the plasma leaves the grid or
/// crosses the first wall at a gap.
CrossSection cross_section_of(const Machine& machine, const Grid& grid, const Plasma& plasma);

/// An equilibrium, linearised. Each matrix has a column for a change in each conductor's current,
/// then in Ip, βp·Ip and li·Ip.
struct Response {
  /// The flux of each conductor, then the plasma's mean flux, weighted by its current: [L L_w].
  MatrixXd flux;
  MatrixXd height;  ///< of the current's centroid
  MatrixXd gaps;
};

Response linearise(const Magnetics& magnetics, const Shape& shape, const Moment& moment,
                   const Plasma& plasma, const std::vector<Gap>& gaps);

}  // namespace dfgm::tokamak
