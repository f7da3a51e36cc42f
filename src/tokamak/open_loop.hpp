// The linear plant of an equilibrium, without supplies or feedback.
#pragma once

#include <filesystem>

#include "mpc/sampling.hpp"
#include "tokamak/equilibrium.hpp"

namespace dfgm::tokamak {

/// ẋ = Ax + Bu + Ew, y = Cx + Fw, in SI units and in deviations; D is zero. u holds the voltages of
/// the circuits and then of the stabilisation circuit, and w = (βp·Ip, li·Ip). y holds the currents
/// of the circuits, the rows named below, and the gaps.
struct OpenLoop : mpc::System {
  VectorXd currents;  ///< of the circuits, at the equilibrium
  /// From the circuits' currents to the gaps, at fixed Ip and w and with no other current. Empty if
  /// it is not known.
  MatrixXd gap_gain;

  [[nodiscard]] Index circuits() const { return currents.size(); }
  [[nodiscard]] Index vs_current_row() const { return circuits(); }
  [[nodiscard]] Index height_row() const { return circuits() + 1; }
  [[nodiscard]] Index plasma_current_row() const { return circuits() + 2; }
  [[nodiscard]] Index gap_count() const { return C.rows() - circuits() - 3; }
};

OpenLoop open_loop_of(const Magnetics& magnetics, const Response& response,
                      const VectorXd& circuit_currents);

/// The largest real part of an eigenvalue of A, in 1/s.
double growth_rate(const MatrixXd& A);

/// The state on the fastest growing mode in which the plasma is higher by `height`. Throws `Error`
/// if no mode grows.
VectorXd displaced_state(const OpenLoop& plant, double height);

/// A plant file holds the members of `OpenLoop` but D, and `format`. Without `currents` it takes
/// the given ones. Errors name the file.
OpenLoop read_plant(const std::filesystem::path& path, const Machine& machine,
                    const VectorXd& circuit_currents);
void write_plant(const std::filesystem::path& path, const OpenLoop& plant);

/// The plant behind the first-order lags of its supplies, whose states come last.
mpc::System with_supplies(const OpenLoop& plant, const Machine& machine);

/// That with the vertical stabilisation closed, as a linear continuous loop: a filtered derivative
/// and a first-order Padé delay. The inputs are the circuits' alone, and w is left out. Throws
/// `Error` if the loop is unstable.
mpc::System stabilised(const OpenLoop& plant, const Machine& machine);

}  // namespace dfgm::tokamak
