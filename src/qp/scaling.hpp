#pragma once

#include "qp/aligned.hpp"

namespace dfgm::qp {

/// Multiplies each row of G by a scale such that λmax(GG') ≤ 1, and returns the scales. The rows
/// first get one length. Then row i is divided by √Σ_j |cos ∠(Gᵢ, Gⱼ)|, so that many nearly
/// parallel rows shorten only their own steps. A zero row gets scale 0. `gram`, if given, becomes
/// GG'.
Aligned<double> scale_rows(PaddedMatrix<double>& G, PaddedMatrix<double>* gram = nullptr);

/// A proven upper bound on λmax(GG'), which is positive even for G = 0. `gram` is null, or GG' if G
/// has no more rows than columns.
double lipschitz_constant(const PaddedMatrix<double>& G,
                          const PaddedMatrix<double>* gram = nullptr);

}  // namespace dfgm::qp
