// Which budgets to try, and which to recommend.
#include <fmt/core.h>

#include <cmath>

#include "design/review/review.hpp"
#include "report/numbers.hpp"

namespace dfgm::design {
namespace {

/// With only a deadline, iterations past this E buy nothing that a plant would notice.
constexpr double ample_accuracy = 1e-7;
/// And past this E the moves are another controller's, which must be asked for.
constexpr double poorest_accuracy = 0.1;

bool is_accurate(const BudgetRow& row, const Goal& goal) {
  return row.worst_error <= goal.accuracy.value_or(ample_accuracy) && std::isfinite(row.cost_loss);
}

bool is_in_time(const BudgetRow& row, const Goal& goal) {
  return !goal.deadline_us || row.worst_time_us <= *goal.deadline_us;
}

std::string describe_budget(const BudgetRow& row) {
  return fmt::format("K = {} has a worst E of {:.1e} and a worst time of {}",
                     row.iterations.value_or(0), row.worst_error,
                     report::format_time(row.worst_time_us));
}

Recommendation choose_budget(const std::vector<BudgetRow>& rows, const Goal& goal) {
  const BudgetRow* accurate = nullptr;  // the least budget from which on all are
  for (auto row = rows.rbegin(); row != rows.rend() && is_accurate(*row, goal); ++row)
    accurate = &*row;
  if (accurate != nullptr && is_in_time(*accurate, goal)) {
    return {accurate->iterations, true,
            fmt::format("{}. It is the least budget that keeps E within {:g}.",
                        describe_budget(*accurate), goal.accuracy.value_or(ample_accuracy))};
  }
  const BudgetRow* timely = nullptr;  // the largest budget up to which all are
  for (auto row = rows.begin(); row != rows.end() && is_in_time(*row, goal); ++row) timely = &*row;
  if (timely == nullptr) {
    return {.text =
                fmt::format("No budget meets the deadline: {}.", describe_budget(rows.front()))};
  }
  if (!std::isfinite(timely->cost_loss)) {
    return {.text = fmt::format("No budget will do: {}, and runs diverge with it.",
                                describe_budget(*timely))};
  }
  if (!goal.accuracy) {
    const bool is_poor = timely->worst_error > poorest_accuracy;
    return {timely->iterations, !is_poor,
            describe_budget(*timely) + ". It is the largest budget within the deadline" +
                (is_poor ? ", but its moves are far from optimal: allow more time, shrink the "
                           "problem, or accept that E with an accuracy."
                         : ".")};
  }
  return {.text = fmt::format("No budget{} keeps E within {:g}: {}{}.",
                              goal.deadline_us ? " within the deadline" : "", *goal.accuracy,
                              describe_budget(*timely),
                              accurate == nullptr ? "" : ", and " + describe_budget(*accurate))};
}

}  // namespace

bool worth_going_on(const std::vector<BudgetRow>& rows, const Goal& goal) {
  if (rows.size() < 2) return true;
  // E need not fall at every rung, so one good row is not enough.
  if (is_accurate(rows.back(), goal) && is_accurate(rows[rows.size() - 2], goal)) return false;
  return goal.accuracy || is_in_time(rows.back(), goal);
}

Recommendation recommend(const std::vector<BudgetRow>& rows, const BudgetRow& exact,
                         const Goal& goal) {
  Recommendation chosen = choose_budget(rows, goal);
  if (is_in_time(exact, goal)) {
    chosen.text += fmt::format(" The exact method took {} at worst, but that is no bound.",
                               report::format_time(exact.worst_time_us));
  }
  return chosen;
}

}  // namespace dfgm::design
