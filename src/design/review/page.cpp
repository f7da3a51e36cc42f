#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "design/review/linear_loop.hpp"
#include "design/review/review.hpp"
#include "mpc/modes.hpp"
#include "report/chart.hpp"
#include "report/json.hpp"

namespace dfgm::design {
namespace {

using report::Content, report::Json, report::Tone;

constexpr std::size_t most_poles_listed = 10;

Json budget_json(const BudgetRow& row) {
  return {{"iterations", row.iterations ? Json(*row.iterations) : Json()},
          {"mean_error", row.mean_error},
          {"worst_error", row.worst_error},
          {"cost_loss", row.cost_loss},
          {"violation", row.violation},
          {"worst_time_us", row.worst_time_us}};
}

Content budget_table(const Review& review) {
  Json rows;
  for (const BudgetRow& row : review.budgets) rows.push_back(budget_json(row));
  rows.emplace_back(budget_json(review.exact))
      .update({{"iterations", "exact"}, {"mean_error", "-"}, {"worst_error", "-"}});
  const auto error = [](double value) { return fmt::format("{:.1e}", value); };
  const auto loss = [](double share) {  // no −0.000
    return std::isfinite(share) ? fmt::format("{:+.3f} %", std::abs(share) < 5e-6 ? 0 : 100 * share)
                                : "diverges";
  };
  return report::table(rows, {{"K", "/iterations"},
                              {"mean E", "/mean_error", error},
                              {"worst E", "/worst_error", error},
                              {"cost loss", "/cost_loss", loss},
                              {"violation", "/violation",
                               [](double share) { return fmt::format("{:.3f} %", 100 * share); }},
                              {"worst time", "/worst_time_us", report::format_time}});
}

Content budget_chart(const Review& review, report::Chart chart, std::optional<double> goal,
                     const std::vector<std::pair<const char*, double BudgetRow::*>>& figures) {
  chart.x_label = "budget K";
  chart.log_x = chart.log_y = true;
  chart.x_rules = {static_cast<double>(review.recommendation.iterations.value_or(0))};
  chart.y_rules = {goal.value_or(0)};
  for (const auto& [name, figure] : figures) {
    report::Series line{name, fmt::format("c{}", chart.series.size())};
    for (const BudgetRow& row : review.budgets) line.add(row.iterations.value_or(0), row.*figure);
    chart.series.insert(chart.series.end(), {line, {"", line.style + " dots", line.x, line.y}});
  }
  return review.budgets.empty() ? Content{} : report::draw(chart);
}

/// The upper half, since the lower mirrors it, and a table of the slowest.
Content pole_chart(const Review& review) {
  report::Series circle{"unit circle", "c1 thin"};
  for (int degrees = 0; degrees <= 180; degrees += 3) {
    circle.add(std::cos(degrees * std::numbers::pi / 180),
               std::sin(degrees * std::numbers::pi / 180));
  }
  report::Series poles{"poles", "c0 dots"};
  report::Table rows{{"Slowest poles", "|z|", "Time constant", "Damping"}};
  for (const std::complex<double> pole : review.poles) {
    if (pole.imag() < 0) continue;
    poles.add(pole.real(), pole.imag());
    if (std::abs(pole) < 1e-3 || rows.size() > most_poles_listed) continue;
    const bool decays = std::abs(pole) < 1 - circle_width;
    rows.push_back(
        {mpc::describe_mode(pole), fmt::format("{:.4f}", std::abs(pole)),
         decays ? fmt::format("{:.3g} s", review.sample_time * time_constant_of(pole)) : "-",
         decays ? fmt::format("{:.2f}", damping_of(pole)) : "-"});
  }
  return report::roomy_grid(report::draw({.title = "Upper half of the z-plane",
                                          .unit = "Im z",
                                          .x_label = "Re z",
                                          .to_scale = true,
                                          .series = {circle, poles},
                                          .height = 400}) +
                            report::table(rows));
}

}  // namespace

report::Page page_of(std::string_view name, const Review& review) {
  const Recommendation& chosen = review.recommendation;
  Content body = report::field(
      "review", fmt::format("{}; recommended budget: {}", review.passed() ? "passed" : "not passed",
                            chosen.iterations ? std::to_string(*chosen.iterations) : "none"));
  body += report::field(
      "runs", fmt::format("{} of {} steps, seed {}; {} on {}; limits bind in {} steps", review.runs,
                          review.steps, review.seed, to_string(review.settings.precision),
                          to_string(review.settings.backend), review.binding_steps));
  body += report::heading("Findings") + Content{.text = "\n"};
  for (const Finding& finding : review.findings) {
    const Tone tone = finding.level == Level::ok     ? Tone::good
                      : finding.level == Level::note ? Tone::neutral
                                                     : Tone::bad;
    body += report::labelled_notice(tone,
                                    fmt::format("{}: {}", finding.topic, to_string(finding.level)),
                                    finding.text, finding.advice);
  }
  body += report::heading("Budgets") + budget_table(review);
  body += report::notice(chosen.meets_goal ? Tone::good : Tone::bad, chosen.text);
  body += report::caption(
      "E is the root mean square of the moves' errors over their ranges, in the steps where limits "
      "bind. The cost loss is against the same runs solved exactly, and the violation is the "
      "furthest past a limit, over that limit's size. Times leave out the system's interrupts. "
      "Dashed lines mark the goal and the recommended budget.");
  body += report::roomy_grid(
      budget_chart(review, {"Error E"}, review.goal.accuracy,
                   {{"worst", &BudgetRow::worst_error}, {"mean", &BudgetRow::mean_error}}) +
      budget_chart(review, {"Worst time of a step", "µs"}, review.goal.deadline_us,
                   {{"", &BudgetRow::worst_time_us}}));
  return {fmt::format("Review of {}", name),
          body + report::heading("Poles while no limit binds") + pole_chart(review)};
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
