// What is said of a solver, alike for the samples of a sequence and the steps of a closed loop.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/result.hpp"
#include "dfgm/settings.hpp"
#include "report/content.hpp"

namespace dfgm::report {

/// Whether a sample got what was asked for: a fixed budget is meant to be spent.
inline bool succeeded(Status status, const Settings& settings) {
  return status == Status::solved || (status == Status::budget_spent && settings.iterations);
}

/// With what it runs on, for settings with no automatic choice left.
Content backend_field(const Settings& chosen);
/// "f64, exact, warm start"
Content method_field(const Settings& settings);

/// "steps 0-3, 9, 12-40, ..."
std::string name_places(const std::vector<std::size_t>& places, std::string_view noun);

/// What to say of a spent budget, and then to advise for each status from `budget_spent` on.
using Advice = std::array<std::string_view, 6>;
/// A line for each status that occurs. A failure is followed by where it is, and by advice.
Content status_fields(const std::vector<Status>& statuses, const Settings& settings,
                      std::string_view noun, const Advice& advice);

/// Three digits, rounded up, so that a bound stays one.
std::string rounded_up(double bound);
/// "at most 1.0e-03, proven for 3 of 4 samples". A bound that is not finite is none.
std::string describe_bounds(Vector bounds, std::string_view noun);

Content iterations_field(const Vector& iterations);
/// "mean …, p99 …, worst …"
std::string describe_times(const Vector& times_us);

}  // namespace dfgm::report
