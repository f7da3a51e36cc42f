// Which modes of a discrete system are reached or seen. No answer depends on the states' units.
#pragma once

#include <complex>
#include <optional>
#include <string>

#include "mpc/linalg.hpp"

namespace dfgm::mpc {

/// A mode whose size is this near 1 neither grows nor decays. Rounding splits a triple integrator
/// by as much.
inline constexpr double circle_margin = 1e-5;

/// A part of the state is left·x, and adds right·(that part) to x, with left·right = I.
struct Coordinates {
  MatrixXd left, right;
};

/// The modes with |z| > 0.9999 and the others, decoupled. For a balanced A. Empty if rounding
/// hides the gap between them.
struct ModeSplit {
  Coordinates outer, stable;
};
std::optional<ModeSplit> split_modes(const MatrixXd& A, double usual = 1);

/// Σ A'ᵏQAᵏ over at least 16 steps and one a state, with any growth divided out of A.
MatrixXd short_gramian(const MatrixXd& A, const MatrixXd& Q);

/// How far a unit of each state moves y = Cx, soon or in the end; 0 if it never does. It is the
/// inverse of a unit for that state. For A' and B', how far the inputs move each state.
VectorXd visibility(const MatrixXd& A, const MatrixXd& C);

/// The largest eigenvalue of A whose mode B does not reach, if its size is at least `radius`, which
/// must be near 1. The columns of B must be for inputs of comparable size.
std::optional<std::complex<double>> unreachable_mode(const MatrixXd& A, const MatrixXd& B,
                                                     double radius);

/// Likewise for a mode that only round-off puts between B and outputs of this `visibility`. Whether
/// it is hardly reached or hardly seen is a matter of the states' units.
std::optional<std::complex<double>> faint_mode(const MatrixXd& A, const MatrixXd& B,
                                               const VectorXd& sight, double radius);

/// The lasting modes that C shows but B does not reach, such as gravity or a conserved flux; none
/// unless one is on the unit circle. A unit of each moves Cx by about 1.
Coordinates conserved_modes(const MatrixXd& A, const MatrixXd& B, const MatrixXd& C);

/// "z = 1.02", "z = 0.9 +- 0.5i"
std::string describe_mode(std::complex<double> value);

}  // namespace dfgm::mpc
