#pragma once

#include <cstdint>
#include <vector>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"
#include "mpc/magnitudes.hpp"

namespace dfgm::mpc {

/// Where a bound in force comes from. One that was `restored` was set, and then set back.
enum class Origin : std::uint8_t { design, set, restored };

/// The design's limits, as `set_limits` and `take_over` have changed them. Both throw `Error`, and
/// then change nothing. Only the constructor and errors allocate.
class LimitsInForce {
 public:
  /// For a completed design. The arguments must outlive this.
  LimitsInForce(const Design& design, const std::vector<Row>& rows);

  /// Completed.
  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
  /// See `Controller::set_limits`.
  void set(const Limits& limits);
  /// See `Controller::take_over`. The two have the same numbers of inputs and outputs.
  void take_over(const LimitsInForce& other);

  /// Of the min and then the max of each signal, a group after another.
  [[nodiscard]] const std::vector<Origin>& origins() const noexcept { return origins_; }
  /// Throws `Error` on another count.
  void resume(const std::vector<Origin>& origins);

 private:
  /// The min or the max of one signal, at all its steps.
  struct Bound {
    std::size_t group, signal;
    bool is_max;
    bool operator==(const Bound&) const = default;
  };
  void check_proposal() const;
  [[nodiscard]] bool shares(const LimitsInForce& other, Bound bound) const noexcept;

  const Limits& declared_;
  const std::vector<Row>& rows_;
  Limits limits_, proposal_;
  std::vector<std::vector<BoundSizes>> sizes_;  // by group and signal
  std::vector<Bound> bounds_;                   // in the order of `origins_`
  std::vector<Origin> origins_;
};

}  // namespace dfgm::mpc
