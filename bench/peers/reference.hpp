// The optima that every solver's error is measured against.
#pragma once

#include "contender.hpp"
#include "support/planted.hpp"

namespace dfgm::peers {

struct Reference {
  Matrix x{};               ///< a row a sample
  double largest_x = 0;     ///< max |x| over the sequence
  double kkt_residual = 0;  ///< the worst, worked out afresh in extended precision
  double active = 0;        ///< the mean number of active rows, without the equalities
  double entering = 0;      ///< the share of them that were not active in the sample before

  /// ‖answer − x*‖∞ / `largest_x`; infinite if the answer has a NaN.
  [[nodiscard]] double error(std::size_t sample, const double* answer) const;
};

/// Copies a sample into `qp`, which must already hold the sequence's problem.
void copy_sample(const Sequence& sequence, std::size_t sample, testing::Qp& qp);

/// Solves each sample cold and tightly. Throws `Error` if a KKT residual is above 1e-9.
Reference find_reference(const Sequence& sequence);

}  // namespace dfgm::peers
