// The plan: all that set-up derives from P and A. core/data.h has the notation.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dfgm/problem.hpp"
#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"

namespace dfgm::qp {

/// From this condition on, one product with H leaves x₀ short of the default tolerance.
inline constexpr double refinement_condition = 1e4;

/// A plan with no more rows than this always holds GG'.
inline constexpr std::size_t rows_with_gram = 256;

/// An entry a row of A, padded.
struct RowData {
  Aligned<double> norm;            ///< ‖Aᵢ‖₂
  Aligned<double> even_norm;       ///< ‖AᵢD⁻¹‖₂, the same in the solver's units
  Aligned<double> scale;           ///< e, the diagonal of E; 0 on a row outside the iteration
  Aligned<double> soft_linear;     ///< w; ∞ on a hard row
  Aligned<double> soft_quadratic;  ///< W; 0 on a hard row
  /// The soft clip |λ| ≤ cap_offset + cap_slope·|δ|: s/(1 + c) and c/(1 + c) with s = w/e and
  /// c = W/e²; 0 and 1 on a hard row.
  Aligned<double> cap_offset;
  Aligned<double> cap_slope;
  /// 1/(e‖Aᵢ‖₂), which turns a scaled residual into units of x; 0 outside the iteration.
  Aligned<double> residual_weight;
  Aligned<double> kink;            ///< s = w/e; ∞ on a hard row
  Aligned<double> compliance;      ///< 1/c = e²/W; ∞ where W = 0
  Aligned<double> length2;         ///< ‖Gᵢ‖₂²
  Aligned<double> inverse_length;  ///< 1/‖Gᵢ‖₂; 0 outside the iteration
  /// What a unit of λ_i can add to ‖D⁻¹(Px + q + A'y)‖∞. Empty if `Plan::x0_error` is infinite.
  Aligned<double> recovery_error;
  std::vector<Extent> extent;
  std::vector<std::int32_t> bounded_variable;  ///< of a hard row with one entry; else −1
  /// A warm start takes λ_i from warm_gain_i·λ[warm_source_i] of the sample before.
  std::vector<std::int32_t> warm_source;
  Aligned<double> warm_gain;
  bool shifts = false;  ///< some row's source is another row
};

/// The declared equalities A_e x = b.
struct Equalities {
  std::vector<std::uint32_t> declared;      ///< rows of A
  std::vector<std::uint32_t> basis;         ///< an independent subset; the others are only checked
  PanelMatrix particular;                   ///< x₀ = −Hq + particular·b, with b over the basis
  PaddedMatrix<double> particular_columns;  ///< its transpose
  PanelMatrix multipliers;  ///< y_basis = −multipliers·(Px + q + A'y of the other rows)
};

/// q, l and u as affine maps of θ.
struct Parameters {
  bool given = false;
  std::size_t count = 0;
  Aligned<double> q, l, u;  ///< the offsets
  PanelMatrix q_gain, l_gain, u_gain;
  bool shared_gain = false;  ///< l and u both use l_gain
};

struct Plan {
  std::size_t n = 0;     ///< variables
  std::size_t m = 0;     ///< rows
  std::size_t free = 0;  ///< columns of G: n less the independent equalities

  PanelMatrix P, A;
  PaddedMatrix<double> P_rows;      ///< P again, for single entries of Px and their terms
  PaddedMatrix<double> A_rows;      ///< A again, likewise, and for A'y over the rows where y ≠ 0
  PanelMatrix A_sparse, At_sparse;  ///< A again and A', if many sparse equalities make that pay
  PaddedMatrix<double> H_rows;      ///< H again, if it outgrows the first cache
  std::vector<Extent> P_extent;
  PanelMatrix H;              ///< WW'; P⁻¹ if there is no equality
  PaddedMatrix<double> G;     ///< m × free, with λmax(GG') ≤ 1
  PaddedMatrix<double> R;     ///< m × n, GW'
  PaddedMatrix<double> gram;  ///< GG', or empty where it does not pay

  /// The diagonal of D, and its inverse: Dx is x in the solver's units. See `VariableUnits`.
  Aligned<double> x_scale, x_unit;
  Aligned<double> P_root;  ///< √|P_jj|
  double P_norm = 0;       ///< ‖D⁻¹PD⁻¹‖∞
  double H_norm = 0;       ///< ‖HD‖∞
  double H_diagonal = 0;   ///< the largest H_jj
  double condition = 1;    ///< see `Factor`
  /// A proven bound on ‖D⁻¹(Px₀ + q)‖∞/‖D⁻¹q‖∞ for every q, with x₀ = −Hq as computed; ∞ if there
  /// is none.
  double x0_error = 0;
  /// W is then that of P + ρD², and x₀ a proximal step from 0.
  bool singular = false;
  bool linear = false;  ///< see `VariableUnits`

  /// The same problem in other units, where a singular P leaves them in doubt. May be null.
  std::shared_ptr<const Plan> second;

  RowData rows;
  std::vector<std::uint32_t> fixed_rows;  ///< outside the iteration: (Ax)_i = (Ax₀)_i for every λ
  Equalities equalities;
  Parameters parameters;

  [[nodiscard]] bool has_iteration() const noexcept { return fixed_rows.size() < m; }
};

/// Validates `problem`, throwing `Error`, and sets it up. `warm_source` gives for each row the row
/// whose multiplier starts it in the next sample, or −1 for none; empty means each its own.
std::shared_ptr<const Plan> make_plan(const Problem& problem,
                                      std::span<const std::int32_t> warm_source = {});

/// The same plan, with the same matrices in memory, in which each hard row with a positive one of
/// these quadratic weights is soft.
std::shared_ptr<const Plan> softened(const Plan& plan, std::span<const double> weights);

/// The map onto the equalities loses digits to the condition of P, and each pass wins some back.
inline int equality_passes(const Plan& plan) noexcept {
  if (plan.equalities.basis.empty()) return 0;
  return plan.condition > 1e8 ? 4 : 1;
}

/// A dense symmetric matrix of which a product had better read half.
inline bool outgrows_cache(const PanelMatrix& M) noexcept {
  return M.rows() >= 80 && M.bytes() > M.rows() * M.rows() * sizeof(double) * 3 / 4;
}

/// From `infinite_bound` on, a true infinity.
inline double clean_bound(double bound) noexcept {
  return std::abs(bound) >= infinite_bound ? bound * HUGE_VAL : bound;
}

/// The memory that a plan holds.
std::size_t bytes(const Plan& plan) noexcept;

/// The derivatives of x₀ (n × count), lo and hi (m × count) with respect to θ.
struct SampleGains {
  Matrix x0, lo, hi;
};
SampleGains sample_gains(const Plan& plan);

}  // namespace dfgm::qp
