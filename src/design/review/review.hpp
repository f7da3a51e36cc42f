// Is a design sound, and how many iterations are enough? See docs/review.md.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "design/review/trial.hpp"
#include "report/content.hpp"

namespace dfgm::design {

/// A `note` may be meant. A `warning` should be mended before the controller runs.
enum class Level { ok, note, warning };

inline std::string_view to_string(Level level) noexcept {
  return level == Level::ok ? "ok" : level == Level::note ? "note" : "warning";
}

struct Finding {
  std::string topic{};  ///< conditioning, poles, offset, limits or float32
  Level level = Level::ok;
  std::string text{};
  std::string advice{};  ///< empty if there is nothing to do
};

using Findings = std::vector<Finding>;

struct Goal {
  std::optional<double> deadline_us{};
  std::optional<double> accuracy{};  ///< the worst E
};

/// The goal where none is given.
inline constexpr double default_accuracy = 1e-3;

struct Recommendation {
  std::optional<int> iterations{};  ///< unset: no budget will do, or nothing speaks for one
  bool meets_goal = false;
  std::string text{};
};

/// `rows` have rising budgets.
Recommendation recommend(const std::vector<BudgetRow>& rows, const BudgetRow& exact,
                         const Goal& goal);

/// Whether a larger budget than the last of `rows` could change the recommendation.
[[nodiscard]] bool worth_going_on(const std::vector<BudgetRow>& rows, const Goal& goal);

struct ReviewOptions {
  Settings settings{};  ///< `iterations` adds a row to the table
  Goal goal{};
  std::size_t runs = 20;
  std::uint64_t seed = 0;
  Progress progress{};
};

/// Calls `visit(keyword, member, placeholder, help)`. The last two are for the option's flag.
void for_each_field(ReviewOptions& options, const auto& visit) {
  visit("deadline_us", options.goal.deadline_us, "MICROSECONDS", "The time that a step may take");
  visit("accuracy", options.goal.accuracy, "E",
        "The worst error E to accept (default without a deadline: 0.001)");
  visit("runs", options.runs, "N", "Closed loops for each budget");
  visit("seed", options.seed, "SEED", "Seed of all that is drawn");
}

struct Review {
  Settings settings{};  ///< with the back end filled in
  Goal goal{};
  std::uint64_t seed = 0;
  std::size_t runs = 0, steps = 0;  ///< steps a run
  double sample_time = 0;
  std::size_t binding_steps = 0;  ///< in all of the exact loops
  Findings findings{};
  std::vector<std::complex<double>> poles{};  ///< by falling size
  std::vector<BudgetRow> budgets{};           ///< empty if no limit binds
  BudgetRow exact{};
  Recommendation recommendation{};

  /// No finding is a warning, and the goal is met.
  [[nodiscard]] bool passed() const noexcept;
};

/// Throws `Error` on bad options.
Review review(const Specification& spec, const ReviewOptions& options);

/// One object on one line.
std::string to_json(const Review& review);
report::Page page_of(std::string_view name, const Review& review);

}  // namespace dfgm::design
