// Vector loops in float64 for the layers around the core, on the best instruction set of the
// machine. Unless said, every pointer is aligned and has room for a padded length.
#pragma once

#include <cstddef>

#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"

namespace dfgm::qp::simd {

/// out = base + sign·Mx. A null base is zero; x needs no alignment or padding.
void multiply(const PanelMatrix& M, const double* x, double sign, const double* base,
              double* out) noexcept;

/// v_i ← v_i·(factor·weights_i). No weights are all 1.
void scale(double* v, std::size_t count, double factor, const double* weights = nullptr) noexcept;

/// Σ |a_i·b_i|
double terms(const double* a, const double* b, std::size_t count) noexcept;
double dot(const double* a, const double* b, std::size_t count) noexcept;

/// The largest |v_i·weights_i|, or NaN if one is not finite. No weights are all 1.
double max_norm(const double* v, std::size_t count, const double* weights = nullptr) noexcept;

/// See core/ports/highway_factors-inl.hpp.
bool invert_cholesky_factor(const double* P, const double* shift, std::size_t n, double* V,
                            double* W) noexcept;

}  // namespace dfgm::qp::simd
