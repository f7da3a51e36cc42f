// The values of a limit, which can change at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "core/controller_tables.hpp"
#include "dfgm/design.hpp"
#include "mpc/magnitudes.hpp"

namespace dfgm::mpc {

/// Limits are numbered: these three, then the combinations.
enum Group : std::size_t { input_group, rate_group, output_group, first_combination };

inline std::size_t group_count(const Limits& limits) noexcept {
  return first_combination + limits.combinations.size();
}
/// Of `Limits`, const or not.
auto& limit_of(auto& limits, std::size_t group) noexcept {
  switch (group) {
    case input_group: return limits.input;
    case rate_group: return limits.rate;
    case output_group: return limits.output;
    default: return limits.combinations[group - first_combination].limit;
  }
}
/// A group's signals, as combinations of the inputs, rates, outputs and states.
Combination as_combination(const Design& design, std::size_t group);
/// Such as "limits.rate".
std::string key_of(std::size_t group);

/// The bound of a signal at the limit's `index`-th step, with infinities for what is absent. Only
/// completion turns a huge value into one.
double lower_bound(const Limit& limit, std::size_t index, std::size_t signal) noexcept;
double upper_bound(const Limit& limit, std::size_t index, std::size_t signal) noexcept;

/// Fills `min` and `max` of `into`, which have a row a step and a column a signal, from those
/// given. Throws `FieldError` on a wrong shape, a NaN, a size that is in doubt or a minimum above
/// its maximum; allocates only then.
void read_bounds(const Limit& given, std::size_t group, std::span<const BoundSizes> sizes,
                 Limit& into);

/// Whether a signal has a finite bound at any step.
bool has_bound(const Limit& limit, std::size_t signal) noexcept;

/// For a completed limit.
bool is_hard(const Limit& limit, std::size_t signal) noexcept;

/// The bounds that a row stands for, in its signal's units: within a block, the tightest.
control::Interval interval_of(const auto& row, const Limits& limits) noexcept {
  const Limit& limit = limit_of(limits, row.group);
  control::Interval interval{-INFINITY, INFINITY};
  for (auto index = row.first; index < row.end; ++index) {
    interval.min = std::max(interval.min, limit.min(index, row.signal));
    interval.max = std::min(interval.max, limit.max(index, row.signal));
  }
  return interval;
}

}  // namespace dfgm::mpc
