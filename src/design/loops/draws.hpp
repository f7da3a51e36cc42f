#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "design/loops/sizes.hpp"
#include "design/loops/testbed.hpp"
#include "io/controller_file.hpp"

namespace dfgm::design {

using io::Specification;

/// Runs are numbered from 0 to below this.
inline constexpr std::size_t max_runs = std::size_t{1} << 31;

/// Where a row of `Watched` comes from.
struct WatchedLimit {
  std::size_t group = 0;  ///< see mpc/bounds.hpp
  std::size_t signal = 0;
  double size = 1;         ///< in the signal's units
  bool by_demand = false;  ///< whether that stands in for a scale that was not given
  double usual = 0;        ///< the signal at the operating point
};

/// The closed loops of a specification. Run i depends only on the seed and i. Of the design's
/// weights only the outputs that have none matter, so one set of draws serves for many controllers.
class Draws {
 public:
  /// Tracking and effort are measured with `yardstick`; unset: the design's weights. Throws
  /// `mpc::FieldError` on a bad specification.
  Draws(const Specification& spec, std::uint64_t seed,
        const std::optional<Weights>& yardstick = {});

  [[nodiscard]] Draw draw(std::size_t run) const;
  [[nodiscard]] RandomGenerator random(std::size_t run) const noexcept {
    return {seed_, static_cast<std::uint32_t>(run)};
  }
  /// A plant for one run after another, which this must outlive.
  [[nodiscard]] sim::LinearPlant plant() const { return {design_.model, testbed_}; }
  /// Starts a run on it, and returns what a controller with this horizon is told of that run.
  sim::Scenario start(sim::LinearPlant& plant, std::size_t run, const Horizon& horizon) const;

  [[nodiscard]] const Testbed& testbed() const noexcept { return testbed_; }
  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }
  [[nodiscard]] std::size_t steps() const noexcept { return testbed_.steps; }
  /// Completed, with the yardstick for its weights.
  [[nodiscard]] const Design& design() const noexcept { return design_; }
  /// The specification's, or the one that was chosen for it, with the scenario's noise filled in.
  [[nodiscard]] const sim::Variation& variation() const noexcept { return variation_; }
  /// The arguments of `Core::reset`, in their own units.
  [[nodiscard]] const Vector& initial_input() const noexcept { return initial_input_; }
  [[nodiscard]] const Vector& initial_estimate() const noexcept { return initial_estimate_; }
  [[nodiscard]] const std::vector<WatchedLimit>& limits() const noexcept { return limits_; }
  [[nodiscard]] const RunSizes& sizes() const noexcept { return sizes_; }

 private:
  std::uint64_t seed_;
  Design design_;
  sim::Variation variation_;
  Testbed testbed_;
  Vector initial_input_, initial_estimate_;
  std::vector<WatchedLimit> limits_;
  RunSizes sizes_;
};

}  // namespace dfgm::design
