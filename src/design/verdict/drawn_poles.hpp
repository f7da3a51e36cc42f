// The poles of a loop without its limits, under the gains and lags of a draw.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "design/loops/draws.hpp"
#include "design/review/linear_loop.hpp"

namespace dfgm::design {

using Pole = std::complex<double>;

class DrawnPoles {
 public:
  DrawnPoles(const mpc::Blueprint& blueprint, const Testbed& testbed);

  /// The fastest pole that grows, if any does. With a mismatch, this takes an eigenvalue problem of
  /// the loop's order.
  [[nodiscard]] std::optional<Pole> growing(const Draw& draw) const;

  [[nodiscard]] const MismatchLoop& loop() const noexcept { return loop_; }
  /// With no mismatch.
  [[nodiscard]] const std::vector<Pole>& nominal() const noexcept { return nominal_; }
  /// The spectral radius of the plant alone.
  [[nodiscard]] double plant_radius() const noexcept { return plant_radius_; }
  /// Whether the plant has a growing mode that no input reaches.
  [[nodiscard]] bool beyond_reach() const noexcept { return beyond_reach_; }

 private:
  MismatchLoop loop_;
  std::vector<Pole> nominal_;
  double plant_radius_ = 0;
  bool beyond_reach_ = false;
};

/// For each of the runs 0 to `runs` − 1: 1 if its loop without limits has a growing mode, else 0.
std::vector<std::uint8_t> growing_runs(const Draws& draws, const DrawnPoles& poles,
                                       std::size_t runs, std::size_t threads = 0);

}  // namespace dfgm::design
