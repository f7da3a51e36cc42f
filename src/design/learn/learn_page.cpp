#include <fmt/core.h>

#include "design/learn/budget_meter.hpp"
#include "design/learn/learn.hpp"
#include "report/numbers.hpp"
#include "report/xy_chart.hpp"

namespace dfgm::design {
namespace {

using report::Html;

report::Series tail_of(const Vector& iterations, const std::string& name, std::size_t colour) {
  return report::exceedance(iterations, iterations.size(), name, colour);
}

Html tail_chart(const learning::Contest& contest) {
  return report::xy_chart({.title = "Samples that need at least so many",
                           .unit = "%",
                           .x_label = fmt::format("iterations to {:g}", learning::accuracy),
                           .log_x = true,
                           .log_y = true,
                           .series = {tail_of(contest.without.iterations, "without", 1),
                                      tail_of(contest.with.iterations, "learned", 0)},
                           .y_rule = 1,
                           .remark = "dashed: p99"});
}

Html loss_chart(const learning::Trained& trained) {
  constexpr std::size_t most_points = 400;
  report::Series training{.name = "training", .colour = 0};
  report::Series validation{.name = "validation", .colour = 1};
  const std::vector<learning::Checkpoint>& history = trained.history;
  for (std::size_t k = 0; k < history.size(); k += 1 + history.size() / most_points) {
    training.x.push_back(static_cast<double>(history[k].epoch));
    training.y.push_back(history[k].training);
    validation.y.push_back(history[k].validation);
  }
  validation.x = training.x;
  return report::xy_chart({.title = "Loss",
                           .unit = "over that of zero",
                           .x_label = "epochs",
                           .log_y = true,
                           .series = {training, validation},
                           .x_rule = static_cast<double>(trained.best.epoch),
                           .remark = "dashed: the weights that were kept"});
}

Html headline_tiles(const Learned& learned) {
  const learning::Comparison& comparison = learned.comparison;
  const report::Spread without = report::spread_of(comparison.to_accuracy.without.iterations);
  const report::Spread with = report::spread_of(comparison.to_accuracy.with.iterations);
  return report::tiles(
      {{fmt::format("{:.0f} → {:.0f}", without.p99, with.p99), "iterations, p99"},
       {fmt::format("{:.0f} → {:.0f}", without.mean, with.mean), "iterations, mean"},
       {report::format_share(comparison.taken, learned.unseen_set.samples), "start from the guess"},
       {report::format_duration(report::spread_of(comparison.network_us).mean), "for the network"},
       {fmt::format("{:.3f}", comparison.goodness_of_fit), "R², unseen"}});
}

}  // namespace

report::Page learn_page(std::string_view title, const Learned& learned) {
  Html body;
  for (const Verdict& verdict : {budget_verdict(learned), settings_verdict(learned)}) {
    body += report::notice(verdict.pays ? report::Tone::good : report::Tone::bad, verdict.text);
  }
  for (const std::string& note : notes(learned))
    body += report::notice(report::Tone::neutral, note);
  body += headline_tiles(learned);
  body +=
      report::roomy_grid(tail_chart(learned.comparison.to_accuracy) + loss_chart(learned.trained));
  body += report::heading("On unseen runs");
  body += report::paragraph(
      "Over the samples in which a limit binds; the others never evaluate the network. Without it, "
      "the solver starts from the best of the previous multipliers, those shifted by a step, and "
      "zero. The error is the largest in the QP's variables. Times include the network.");
  body += report::roomy_grid(report::table(budget_table(learned)) +
                             report::table(settings_table(learned)));
  body += report::heading("Training");
  for (const std::vector<std::string>& field : training_fields(learned)) {
    body += report::paragraph(field[0] + ": " + field[1]);
  }
  return {fmt::format("A learned start for {}", title),
          fmt::format("{} unseen runs, {} steps in all", learned.unseen_set.runs,
                      learned.comparison.steps),
          body};
}

}  // namespace dfgm::design
