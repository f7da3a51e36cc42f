#include "qp/factor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "dfgm/error.hpp"
#include "qp/dense.hpp"

namespace dfgm::qp {
namespace {

using dense::Padded;

/// Beyond this, x₀ has too few right digits for refinement to recover the rest.
constexpr double singular_condition = 1e13;
/// Elimination mixes the variables, so small curvatures carry the rounding errors of large ones.
constexpr double singular_reduced_condition = 1e10;
/// Small, so that few proximal steps are needed; not smaller, since it bounds the condition.
constexpr double least_proximal_weight = 1e-7;

/// The share of its diagonal that P must be raised by to be definite where the equalities leave x
/// free, if rounding accounts for that much. P may have been formed in float32.
std::optional<double> convexity_shortfall(const Padded& P, const Elimination& elimination,
                                          const Vector& scales) {
  const double most =
      4 * std::numeric_limits<float>::epsilon() * std::sqrt(static_cast<double>(P.rows()));
  for (const double share : {1e-9, most / 16, most / 4, most}) {
    Padded raised = P;
    for (std::size_t j = 0; j < P.rows(); ++j) {
      raised(j, j) += share * std::abs(P(j, j)) + 1e-13 * scales[j] * scales[j];
    }
    if (dense::inverse_factor(elimination.reduce(raised))) return share;
  }
  return {};
}

/// An entry of the diagonal that is only the rounding error of the largest gives no unit.
void drop_rounded_units(const Padded& P, Vector& scales) {
  double largest = 0;
  for (std::size_t j = 0; j < P.rows(); ++j) largest = std::max(largest, std::abs(P(j, j)));
  for (std::size_t j = 0; j < P.rows(); ++j) {
    if (std::abs(P(j, j)) <= 1e-14 * largest)
      scales[j] = std::max(scales[j], std::sqrt(largest) / 2);
  }
}

[[noreturn]] void refuse_as_not_convex(const Padded& P, const Vector& scales, bool has_equalities) {
  for (std::size_t j = 0; j < P.rows() && !has_equalities; ++j) {
    if (P(j, j) >= -1e-13 * scales[j] * scales[j]) continue;
    throw Error(
        fmt::format("P is not convex: P({0}, {0}) is {1}, but must not be negative", j, P(j, j)));
  }
  throw Error(fmt::format(
      "P is not convex: it has a negative eigenvalue{}, but must be positive semidefinite",
      has_equalities ? " where the equalities leave x free" : ""));
}

std::optional<Factor> try_factor(const Padded& P, const Elimination& elimination,
                                 const Vector& scales, double limit) {
  const std::optional<Padded> V =
      dense::inverse_factor(elimination.reduce(P), elimination.is_causal());
  if (!V) return {};
  const Padded W = elimination.expand(*V);
  Factor result{.V = *V, .W = W, .H = dense::padded_gram(dense::whole(W))};
  const bool mixes = !elimination.basis().empty();
  for (std::size_t j = 0; j < P.rows(); ++j) {
    // With equalities, rounding alone may have lent curvature to a variable that has none.
    const double ratio = (mixes ? scales[j] * scales[j] : P(j, j)) * result.H(j, j);
    if (!(ratio < limit)) return {};
    result.condition = std::max(result.condition, ratio);
  }
  return result;
}

std::optional<Factor> try_proximal(Padded P, const Elimination& elimination, const Vector& scales,
                                   double shortfall) {
  double largest = 0;  // Σ λ²/n of D⁻¹PD⁻¹, which is near the largest λ where that is far above 1
  for (std::size_t j = 0; j < P.rows(); ++j) {
    for (std::size_t k = 0; k < P.rows(); ++k) {
      const double entry = P(j, k) / scales[j] / scales[k];
      largest += entry * entry / static_cast<double>(P.rows());
    }
  }
  const double weight = std::max(least_proximal_weight * std::max(largest, 1.0), 4 * shortfall);
  for (std::size_t j = 0; j < P.rows(); ++j) P(j, j) += weight * scales[j] * scales[j];
  std::optional<Factor> result = try_factor(P, elimination, scales, singular_condition);
  if (!result) return {};
  for (std::size_t j = 0; j < P.rows(); ++j) {
    result->condition = std::max(result->condition, scales[j] * scales[j] * result->H(j, j));
  }
  result->proximal_weight = weight;
  return result;
}

}  // namespace

std::optional<Factor> definite_factor(const Padded& P, const Elimination& elimination,
                                      const VariableUnits& units) {
  if (units.has_flat_variable) return {};
  return try_factor(P, elimination, units.scale,
                    elimination.basis().empty() ? singular_condition : singular_reduced_condition);
}

Factor proximal_factor(const Padded& P, const Elimination& elimination, Vector& scales) {
  std::optional<double> shortfall;
  for (const bool is_second_try : {false, true}) {
    if (is_second_try) drop_rounded_units(P, scales);
    shortfall = convexity_shortfall(P, elimination, scales);
    if (!shortfall) continue;
    if (auto result = try_proximal(P, elimination, scales, *shortfall)) return std::move(*result);
  }
  if (!shortfall) refuse_as_not_convex(P, scales, !elimination.basis().empty());
  throw Error("the entries of P lie too far apart for float64: change the units");
}

}  // namespace dfgm::qp
