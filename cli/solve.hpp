// dfgm solve
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/batch.hpp"
#include "dfgm/settings.hpp"
#include "flags.hpp"
#include "io/results.hpp"
#include "problem_files.hpp"

namespace dfgm::cli {

struct SolveOptions : CommonFlags {
  Files files{};
  Settings settings{};
  bool batch = false;
  BatchOptions batch_options{};
  std::optional<Path> warm_start{};
};

struct SolveRun {
  Settings settings{};  ///< with the automatic choices filled in
  double set_up_us = 0;
  std::vector<io::TimedResult> samples{};
  /// Only of a batch, whose samples each get the mean time.
  std::optional<std::vector<BatchResult::Share>> shares{};
};

ExitCode run_solve(const SolveOptions& options);

/// "f64, exact, warm start"
std::string describe_method(const Settings& settings);

/// What to try when an exact solve ends as `budget_spent`.
inline constexpr const char* unverified_advice = "raise --max-steps, or loosen --tolerance";

/// "at most 1.0e-03, proven for 3 of 4 samples". A bound that is not finite is none.
std::string describe_bounds(const std::vector<double>& bounds, std::string_view noun);

using Indices = std::vector<std::size_t>;
/// A line for each status that occurs. `spent` is said of a spent budget; a failure is followed by
/// where it is, and by advice.
void print_statuses(const std::vector<Status>& statuses, const Settings& settings,
                    std::string_view spent, std::string (*name)(const Indices&),
                    std::string (*advice)(Status));
void print_iterations(const Vector& iterations);
/// "mean …, p99 …, worst …"
std::string format_times(const Vector& times_us);

void print_summary(const SolveOptions& options, const io::Sequence& sequence, const SolveRun& run);

}  // namespace dfgm::cli
