#pragma once

#include "dfgm/matrix.hpp"
#include "qp/aligned.hpp"

namespace dfgm::gpu::large {

/// Checks a product y = Mx in linear time: w'y must equal (M'w)'x, for a fixed random w.
class Checksum {
 public:
  /// For M = `matrix`, or its transpose.
  Checksum(const qp::PaddedMatrix<double>& matrix, bool transposed);

  /// Whether they agree to within rounding. False if a number is not finite.
  [[nodiscard]] bool holds(const double* x, const double* y) const noexcept;

 private:
  Vector w_;      // ±(1 to 2)/‖Mᵢ‖₂, so that the units of a row hide nothing
  Vector sums_;   // M'w
  Vector sizes_;  // the length of each column of diag(w)·M
};

}  // namespace dfgm::gpu::large
