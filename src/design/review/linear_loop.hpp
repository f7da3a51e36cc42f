// The plant, the estimator and the control law in one linear system, as while no limit binds.
#pragma once

#include <complex>
#include <vector>

#include "design/loops/testbed.hpp"
#include "mpc/blueprint.hpp"

namespace dfgm::design {

/// Where y and u settle after a unit step in each entry of one cause. All are scaled deviations.
struct Settled {
  Matrix y{}, u{};
};

struct LinearLoop {
  std::vector<std::complex<double>> poles{};  ///< by falling size
  /// These mean nothing if a pole is outside the unit circle.
  Settled reference{}, input_disturbance{}, output_disturbance{}, disturbance{};
  Settled bias{};  ///< one column: what the input target and the plant's operating point do alone
};

/// With the plant of `testbed`, and no drawn mismatch.
LinearLoop linear_loop(const mpc::Blueprint& blueprint, const Testbed& testbed);

/// ξ⁺ = Aξ + Bp and s = Cξ + Dp. The signals s are the move and the plant's outputs, and p is what
/// is added to each on its way.
struct MismatchLoop {
  Matrix A{}, B{}, C{}, D{};
};
MismatchLoop mismatch_loop(const mpc::Blueprint& blueprint, const Testbed& testbed);

/// A pole whose size is this near 1 counts as on the unit circle.
inline constexpr double circle_width = 1e-6;

/// Those outside the unit circle, but for a multiple pole at 1 that rounding has scattered.
std::vector<std::complex<double>> growing_poles(std::vector<std::complex<double>> poles);

/// ζ of the continuous pole ln z, for z ≠ 0.
[[nodiscard]] double damping_of(std::complex<double> pole) noexcept;
/// In samples; negative if the pole grows.
[[nodiscard]] double time_constant_of(std::complex<double> pole) noexcept;

[[nodiscard]] bool is_unstable(const LinearLoop& loop) noexcept;

}  // namespace dfgm::design
