#pragma once

#include <optional>

#include "dfgm/matrix.hpp"
#include "qp/elimination.hpp"
#include "qp/variable_units.hpp"

namespace dfgm::qp {

struct Factor {
  dense::Padded V;  ///< triangular, with V'Z'PZV = I
  dense::Padded W;  ///< ZV
  dense::Padded H;  ///< WW'
  /// max_j P_jj·H_jj: within a factor n² of the condition number of P in the best units for x.
  double condition = 1;
  /// If P is singular, the above are those of P + proximal_weight·D², D = diag(scales).
  double proximal_weight = 0;
};

/// Of P, the problem's in full, if it is definite where the equalities leave x free.
std::optional<Factor> definite_factor(const dense::Padded& P, const Elimination& elimination,
                                      const VariableUnits& units);
/// Of P + ρD². Throws `Error` unless P is convex there. It may raise a scale that came from a
/// rounding error.
Factor proximal_factor(const dense::Padded& P, const Elimination& elimination, Vector& scales);

}  // namespace dfgm::qp
