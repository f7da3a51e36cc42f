#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "design/review/linear_loop.hpp"
#include "design/review/review.hpp"
#include "mpc/modes.hpp"
#include "report/json.hpp"
#include "report/numbers.hpp"
#include "report/xy_chart.hpp"

namespace dfgm::design {
namespace {

using report::Html;

constexpr double no_rule = std::numeric_limits<double>::infinity();
constexpr std::size_t most_poles_listed = 10;

std::vector<std::string> budget_cells(const BudgetRow& row) {
  const auto error = [&row](double value) {
    return row.iterations && !std::isnan(value) ? fmt::format("{:.1e}", value) : "-";
  };
  const double loss = std::abs(row.cost_loss) < 5e-6 ? 0 : 100 * row.cost_loss;  // no −0.000
  return {row.iterations ? std::to_string(*row.iterations) : "exact",
          error(row.mean_error),
          error(row.worst_error),
          std::isfinite(row.cost_loss) ? fmt::format("{:+.3f} %", loss) : "diverges",
          fmt::format("{:.3f} %", 100 * row.violation),
          report::format_duration(row.worst_time_us)};
}

/// The gravest first.
Html finding_notices(Findings findings) {
  std::ranges::stable_sort(findings, std::greater{}, &Finding::level);
  Html notices;
  for (const Finding& finding : findings) {
    const report::Tone tone = finding.level == Level::ok     ? report::Tone::good
                              : finding.level == Level::note ? report::Tone::neutral
                                                             : report::Tone::bad;
    notices += report::labelled_notice(
        tone, fmt::format("{}: {}", finding.topic, to_string(finding.level)), finding.text,
        finding.advice);
  }
  return notices;
}

report::Series over_budgets(const Review& review, double BudgetRow::*field, const char* name,
                            std::size_t colour) {
  report::Series series{.name = name, .colour = colour, .stroke = report::Stroke::line_and_dots};
  for (const BudgetRow& row : review.budgets) {
    series.x.push_back(row.iterations.value_or(0));
    series.y.push_back(row.*field);
  }
  return series;
}

Html budget_charts(const Review& review) {
  report::XyChart chart{.title = "Error E",
                        .x_label = "budget K",
                        .log_x = true,
                        .log_y = true,
                        .series = {over_budgets(review, &BudgetRow::worst_error, "worst", 0),
                                   over_budgets(review, &BudgetRow::mean_error, "mean", 1)},
                        .y_rule = review.goal.accuracy.value_or(no_rule)};
  if (review.recommendation.iterations) chart.x_rule = *review.recommendation.iterations;
  const Html errors = report::xy_chart(chart);
  chart.title = "Worst time of a step";
  chart.unit = "µs";
  chart.series = {over_budgets(review, &BudgetRow::worst_time_us, "", 0)};
  chart.y_rule = review.goal.deadline_us.value_or(no_rule);
  return report::roomy_grid(errors + report::xy_chart(chart));
}

/// The upper half, since the lower mirrors it.
Html pole_chart(const Review& review) {
  report::Series circle{.name = "unit circle", .colour = 1, .stroke = report::Stroke::thin_line};
  for (int degrees = 0; degrees <= 180; degrees += 3) {
    circle.x.push_back(std::cos(degrees * std::numbers::pi / 180));
    circle.y.push_back(std::sin(degrees * std::numbers::pi / 180));
  }
  report::Series poles{.name = "poles", .stroke = report::Stroke::dots};
  for (const std::complex<double> pole : review.poles) {
    if (pole.imag() < 0) continue;
    poles.x.push_back(pole.real());
    poles.y.push_back(pole.imag());
  }
  return report::xy_chart({.title = "Upper half of the z-plane",
                           .unit = "Im z",
                           .x_label = "Re z",
                           .series = {circle, poles},
                           .height = 400});
}

Html slowest_poles(const Review& review) {
  report::Table rows{{"Slowest poles", "|z|", "Time constant", "Damping"}};
  for (const std::complex<double> pole : review.poles) {
    if (pole.imag() < 0 || std::abs(pole) < 1e-3 || rows.size() > most_poles_listed) continue;
    const bool decays = std::abs(pole) < 1 - circle_width;
    rows.push_back(
        {mpc::describe_mode(pole), fmt::format("{:.4f}", std::abs(pole)),
         decays ? fmt::format("{:.3g} s", review.sample_time * time_constant_of(pole)) : "-",
         decays ? fmt::format("{:.2f}", damping_of(pole)) : "-"});
  }
  return rows.size() > 1 ? report::table(rows) : Html{};
}

Html review_tiles(const Review& review) {
  const auto tile = [&](Level level) {
    const auto count = std::ranges::count(review.findings, level, &Finding::level);
    return report::Tile{std::to_string(count),
                        fmt::format("{}{}", to_string(level), count == 1 ? "" : "s")};
  };
  const std::optional<int> budget = review.recommendation.iterations;
  return report::tiles({{review.passed() ? "Passed" : "Not passed", "verdict"},
                        tile(Level::warning),
                        tile(Level::note),
                        {budget ? std::to_string(*budget) : "none", "recommended budget"},
                        {report::format_share(review.binding_steps, review.runs * review.steps),
                         "of steps have a limit that binds"}});
}

using report::Json;

Json budget_json(const BudgetRow& row) {
  return {{"iterations", row.iterations ? Json(*row.iterations) : Json()},
          {"mean_error", row.mean_error},
          {"worst_error", row.worst_error},
          {"cost_loss", row.cost_loss},
          {"violation", row.violation},
          {"worst_time_us", row.worst_time_us}};
}

}  // namespace

report::Table budget_table(const Review& review) {
  report::Table rows{{"K", "mean E", "worst E", "cost loss", "violation", "worst time"}};
  for (const BudgetRow& row : review.budgets) rows.push_back(budget_cells(row));
  rows.push_back(budget_cells(review.exact));
  return rows;
}

report::Page review_page(std::string_view name, const Review& review) {
  const Recommendation& chosen = review.recommendation;
  Html body = review_tiles(review);
  body += report::heading("Findings") + finding_notices(review.findings);
  body += report::heading("Budgets");
  body += report::notice(chosen.meets_goal ? report::Tone::good : report::Tone::bad, chosen.text);
  body += report::table(budget_table(review));
  body += report::paragraph(
      "E is the root mean square of the moves' errors over their ranges, in the steps where limits "
      "bind. The cost loss is against the same runs solved exactly, and the violation is the "
      "furthest past a limit, over that limit's size. Times leave out the system's interrupts. "
      "Dashed lines mark the goal and the recommended budget.");
  if (!review.budgets.empty()) body += budget_charts(review);
  body += report::heading("Poles while no limit binds");
  body += report::roomy_grid(pole_chart(review) + slowest_poles(review));
  return {
      name.empty() ? "Review" : fmt::format("Review: {}", name),
      fmt::format("{} runs of {} steps, seed {}; {} on {}", review.runs, review.steps, review.seed,
                  to_string(review.settings.precision), to_string(review.settings.backend)),
      body};
}

std::string to_json(const Review& review) {
  const Recommendation& chosen = review.recommendation;
  Json object{{"backend", to_string(review.settings.backend)},
              {"precision", to_string(review.settings.precision)},
              {"passed", review.passed()},
              {"recommended", chosen.iterations ? Json(*chosen.iterations) : Json()},
              {"recommendation", chosen.text},
              {"binding_steps", review.binding_steps},
              {"exact", budget_json(review.exact)},
              {"budgets", Json::array()}};
  for (const BudgetRow& row : review.budgets) object["budgets"].push_back(budget_json(row));
  for (const Finding& finding : review.findings) {
    object["findings"].push_back({{"topic", finding.topic},
                                  {"level", to_string(finding.level)},
                                  {"text", finding.text},
                                  {"advice", finding.advice}});
  }
  for (const auto pole : review.poles) object["poles"].push_back({pole.real(), pole.imag()});
  return report::one_line(object);
}

}  // namespace dfgm::design
