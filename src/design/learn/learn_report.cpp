#include <fmt/format.h>

#include <algorithm>

#include "design/learn/budget_meter.hpp"
#include "design/learn/learn.hpp"
#include "report/chart.hpp"
#include "report/json.hpp"

namespace dfgm::design {
namespace {

using report::Content, report::format_number, report::format_time, report::Json, report::Spread,
    report::spread_of, report::Tone;

/// A figure must fall to this share to count as a gain.
constexpr double clear_gain = 0.9;
/// With fewer samples, a p99 rests on fewer than ten.
constexpr std::size_t enough_for_p99 = 1000;

std::string name_of(const Settings& settings) {
  if (!settings.iterations) return "Solved exactly";
  if (!settings.tolerance) return fmt::format("With {} iterations", *settings.iterations);
  return fmt::format("To a tolerance of {:g}", *settings.tolerance);
}

struct Change {
  Spread without, with;

  Change(const Contest& contest, Vector Costs::*figure)
      : without(spread_of(contest.without.*figure)), with(spread_of(contest.with.*figure)) {}
};

Json contest_json(const Contest& contest, const Verdict& verdict) {
  Json object{{"pays", verdict.pays}};
  for (const auto& [start, costs] :
       {std::pair{"without", &contest.without}, {"learned", &contest.with}}) {
    for (const auto& [key, values] : {std::pair{"iterations", &costs->iterations},
                                      {"time_us", &costs->time_us},
                                      {"error", &costs->error}}) {
      const Spread spread = spread_of(*values);
      object[start][key] = {{"mean", spread.mean}, {"p99", spread.p99}, {"worst", spread.most}};
    }
  }
  return object;
}

Content contest_report(const std::string& title, const Contest& contest, const Verdict& verdict) {
  const Json object = contest_json(contest, verdict);
  report::Table rows{{title, "mean", "p99", "worst"}};
  for (const char* key : {"iterations", "time_us", "error"}) {
    for (const char* start : {"without", "learned"}) {
      rows.push_back({fmt::format("{}, {}", key, start)});
      for (const double value : object[start][key]) rows.back().push_back(format_number(value));
    }
  }
  return report::notice(verdict.pays ? Tone::good : Tone::bad, verdict.text) + report::table(rows);
}

Content training_fields(const Learned& learned) {
  using report::field;
  const Comparison& comparison = learned.comparison;
  const learning::Trained& trained = learned.trained;
  const auto describe = [](const DataSet& set) {
    return fmt::format("{} samples of {} runs", set.samples, set.runs);
  };
  return field("data", fmt::format("{} to train on, {} to validate, seed {}",
                                   describe(learned.training_set), describe(learned.validation_set),
                                   learned.options.seed)) +
         field("network",
               fmt::format("{} units, {} weights; {} to evaluate and judge",
                           fmt::join(learned.network.widths, "-"), learned.network.weight_count(),
                           format_time(spread_of(comparison.network_us).mean))) +
         field("training", fmt::format("{}, best of {} starts, {} after {} epochs",
                                       learned.options.trainer, learned.options.starts,
                                       trained.stopped_early ? "stopped early" : "ended",
                                       trained.history.back().epoch)) +
         field(
             "loss",
             fmt::format(
                 "{:.3g} in training and {:.3g} in validation, at epoch {}; a guess of zero has 1",
                 trained.best.training, trained.best.validation, trained.best.epoch)) +
         field("unseen",
               fmt::format("{} with a binding limit; R^2 is {:.3f}, and {} start from the guess",
                           describe(learned.unseen_set), comparison.goodness_of_fit,
                           report::percent(comparison.taken, learned.unseen_set.samples)));
}

Content tail_chart(const Contest& contest) {
  const std::size_t count = contest.with.iterations.size();
  return report::draw(
      {.title = "Samples that need at least so many",
       .unit = "%",
       .x_label = fmt::format("iterations to {:g}", learning::accuracy),
       .log_x = true,
       .log_y = true,
       .series = {report::exceedance(contest.without.iterations, count, "without", "c1"),
                  report::exceedance(contest.with.iterations, count, "learned", "c0")},
       .y_rules = {1},
       .remark = "dashed: p99"});
}

Content loss_chart(const learning::Trained& trained) {
  constexpr std::size_t most_points = 400;
  report::Series training{"training", "c0"};
  report::Series validation{"validation", "c1"};
  const std::vector<learning::Checkpoint>& history = trained.history;
  for (std::size_t k = 0; k < history.size(); k += 1 + history.size() / most_points) {
    training.add(static_cast<double>(history[k].epoch), history[k].training);
    validation.add(training.x.back(), history[k].validation);
  }
  return report::draw({.title = "Loss",
                       .unit = "over that of zero",
                       .x_label = "epochs",
                       .log_y = true,
                       .series = {training, validation},
                       .x_rules = {static_cast<double>(trained.best.epoch)},
                       .remark = "dashed: the weights that were kept"});
}

}  // namespace

Verdict budget_verdict(const Learned& learned) {
  const Change count(learned.comparison.to_accuracy, &Costs::iterations);
  const Change time(learned.comparison.to_accuracy, &Costs::time_us);
  const bool pays =
      count.with.p99 <= clear_gain * count.without.p99 && time.with.p99 < time.without.p99;
  return {
      pays,
      fmt::format("For a fixed budget the learned start {}: 99 % of the samples reach an error of "
                  "{:g} in {:g} iterations instead of {:g}, and in {} instead of {}, the "
                  "network included.",
                  pays ? "pays" : "does not pay", learning::accuracy, count.with.p99,
                  count.without.p99, format_time(time.with.p99), format_time(time.without.p99))};
}

Verdict settings_verdict(const Learned& learned) {
  const Settings& settings = learned.options.settings;
  const Change time(learned.comparison.as_set, &Costs::time_us);
  const bool by_error = settings.iterations && !settings.tolerance;
  const Change tail = by_error ? Change(learned.comparison.as_set, &Costs::error) : time;
  const auto format = by_error ? format_number : format_time;
  const bool pays = tail.with.p99 < clear_gain * tail.without.p99;
  return {pays,
          fmt::format("{}, it {}: the p99 of the {} is {} instead of {}. The mean time is "
                      "{} instead of {}.",
                      name_of(settings), pays ? "pays" : "does not pay",
                      by_error ? "error" : "time", format(tail.with.p99), format(tail.without.p99),
                      format_time(time.with.mean), format_time(time.without.mean))};
}

std::vector<std::string> notes(const Learned& learned) {
  const Contest& contest = learned.comparison.to_accuracy;
  std::vector<std::string> notes;
  if (learned.unseen_set.samples < enough_for_p99) {
    notes.push_back(fmt::format("Only {} unseen samples bind, so the p99 is rough; use more runs.",
                                learned.unseen_set.samples));
  }
  if (const Change count(contest, &Costs::iterations);
      clear_gain * count.with.most > count.without.most) {
    notes.emplace_back("The worst sample needs more iterations with the learned start.");
  }
  const auto unreached = [](const Costs& costs) {
    return std::ranges::count_if(costs.error, [](double e) { return e > learning::accuracy; });
  };
  if (unreached(contest.without) + unreached(contest.with) > 0) {
    notes.push_back(fmt::format(
        "{} samples without the learned start, and {} with it, miss the accuracy after {} "
        "iterations, and count as that many.",
        unreached(contest.without), unreached(contest.with), learning::most_iterations));
  }
  return notes;
}

report::Page page_of(std::string_view title, const Learned& learned) {
  const Comparison& comparison = learned.comparison;
  Content body = training_fields(learned) + report::heading("On unseen runs");
  body += report::caption(
      "Over the samples in which a limit binds; the others never evaluate the network. Without it, "
      "the solver starts from the best of the previous multipliers, those shifted by a step, and "
      "zero. The error is the largest in the QP's variables. Times include the network.");
  body += contest_report(fmt::format("To an error of {:g}", learning::accuracy),
                         comparison.to_accuracy, budget_verdict(learned));
  body += contest_report(name_of(learned.options.settings), comparison.as_set,
                         settings_verdict(learned));
  for (const std::string& note : notes(learned)) body += report::notice(Tone::neutral, note);
  return {
      fmt::format("A learned start for {}", title),
      body + report::roomy_grid(tail_chart(comparison.to_accuracy) + loss_chart(learned.trained))};
}

std::string to_json(const Learned& learned) {
  const Comparison& comparison = learned.comparison;
  Json object;
  object["trainer"] = learned.options.trainer;
  object["widths"] = learned.network.widths;
  object["epochs"] = learned.trained.history.back().epoch;
  object["training_loss"] = learned.trained.best.training;
  object["validation_loss"] = learned.trained.best.validation;
  object["unseen_samples"] = learned.unseen_set.samples;
  object["r_squared"] = comparison.goodness_of_fit;
  object["taken"] = comparison.taken;
  object["network_us"] = report::spread_of(comparison.network_us).mean;
  object["to_accuracy"] = contest_json(comparison.to_accuracy, budget_verdict(learned));
  object["as_set"] = contest_json(comparison.as_set, settings_verdict(learned));
  object["notes"] = notes(learned);
  return report::one_line(object);
}

}  // namespace dfgm::design
