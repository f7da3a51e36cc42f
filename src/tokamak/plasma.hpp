// The current that a plasma carries in a given flux ψ. With s = (ψ_axis − ψ)/(ψ_axis − ψ_X), a cell
// inside the separatrix has i = dA·(t₁R/R₀ + t₂R₀/R)·f(s) and p = t₁(ψ_axis − ψ_X)/(2πR₀)·∫ₛ¹f,
// where f(s) = (1 − s^t₃)^exponent. The three t meet
//
//     Ip = Σi,    βp = 4Σ(p·2πR·dA)/(μ₀R₀Ip²),    li = 2Σi(ψ − ψ_X)/(μ₀R₀Ip²).
#pragma once

#include <array>
#include <vector>

#include "tokamak/grid.hpp"

namespace dfgm::tokamak {

/// How current and pressure fall from the axis, s = 0, to the boundary, s = 1: f(s) = (1 −
/// s^width)^exponent
class Profile {
 public:
  Profile(double width, double exponent);

  [[nodiscard]] double value(double s) const;
  [[nodiscard]] double slope(double s) const;
  /// ∫ₛ¹ f
  [[nodiscard]] double integral(double s) const;

 private:
  static constexpr int intervals = 256;

  double width_, exponent_;
  std::array<double, intervals + 1> integrals_{};
};

struct Plasma {
  VectorXd flux{};  ///< at every node
  Point axis{}, x_point{};
  double axis_flux = 0, x_flux = 0;
  double t1 = 0, t2 = 0, t3 = 2;
  std::vector<Index> cells{};   ///< the nodes that carry current
  VectorXd s{}, R{}, Z{}, i{};  ///< an entry for each of those

  [[nodiscard]] double flux_depth() const { return axis_flux - x_flux; }
  [[nodiscard]] double centroid_height() const { return i.dot(Z) / i.sum(); }
  /// False beyond the X-point, where ψ rises above ψ_X again.
  [[nodiscard]] bool on_axis_side(Point point) const {
    return dot(point - x_point, axis - x_point) > 0;
  }
};

/// The search for the axis, the X-point and t₃ starts from `previous`, and t₃ takes one step of
/// Newton's method. Throws `Error` if the flux holds no diverted plasma.
Plasma plasma_in(VectorXd flux, const Grid& grid, const Shape& shape, const Moment& moment,
                 const Plasma& previous);

/// Sums over the cells for a given t₃.
struct ProfileTerms {
  VectorXd first, second;  ///< i = t₁·first + t₂·second
  double pressure = 0;     ///< βp·Ip² = t₁·pressure
};
ProfileTerms profile_terms(const Plasma& plasma, double t3, const Grid& grid, const Shape& shape);

}  // namespace dfgm::tokamak
