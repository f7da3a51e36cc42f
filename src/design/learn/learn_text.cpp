#include <fmt/format.h>

#include <algorithm>

#include "design/learn/budget_meter.hpp"
#include "design/learn/learn.hpp"
#include "report/json.hpp"
#include "report/numbers.hpp"

namespace dfgm::design {
namespace {

using learning::Contest;
using learning::Costs;
using report::Spread;
using report::spread_of;

/// A figure must fall to this share to count as a gain.
constexpr double clear_gain = 0.9;
/// With fewer samples, a p99 rests on fewer than ten.
constexpr std::size_t enough_for_p99 = 1000;

bool spends_whole_budget(const Settings& settings) {
  return settings.iterations && !settings.tolerance;
}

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

std::string figure_text(double value) {
  return value >= 100 && value < 1e6 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

void add_rows(report::Table& table, const std::string& name, const Change& change) {
  const auto add = [&](std::string_view start, const Spread& spread) {
    table.push_back({fmt::format("{}, {}", name, start), figure_text(spread.mean),
                     figure_text(spread.p99), figure_text(spread.most)});
  };
  add("without", change.without);
  add("learned", change.with);
}

report::Table contest_table(const std::string& title, const Contest& contest) {
  report::Table table{{title, "mean", "p99", "worst"}};
  add_rows(table, "iterations", {contest, &Costs::iterations});
  add_rows(table, "time in us", {contest, &Costs::time_us});
  return table;
}

std::string describe(const DataSet& set) {
  return fmt::format("{} samples of {} runs", set.samples, set.runs);
}

using report::Json;

void put_spread(Json& object, const Vector& values) {
  const report::Spread spread = report::spread_of(values);
  object["mean"] = spread.mean;
  object["p99"] = spread.p99;
  object["worst"] = spread.most;
}

void put_costs(Json& object, const learning::Costs& costs) {
  put_spread(object["iterations"], costs.iterations);
  put_spread(object["time_us"], costs.time_us);
  put_spread(object["error"], costs.error);
}

void put_contest(Json& object, const learning::Contest& contest, const Verdict& verdict) {
  object["pays"] = verdict.pays;
  put_costs(object["without"], contest.without);
  put_costs(object["learned"], contest.with);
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
                  "{:g} in {:g} iterations instead of {:g}, and in {} us instead of {}, the "
                  "network included.",
                  pays ? "pays" : "does not pay", learning::accuracy, count.with.p99,
                  count.without.p99, figure_text(time.with.p99), figure_text(time.without.p99))};
}

Verdict settings_verdict(const Learned& learned) {
  const Settings& settings = learned.options.settings;
  const Change time(learned.comparison.as_set, &Costs::time_us);
  const bool by_error = spends_whole_budget(settings);
  const Change tail = by_error ? Change(learned.comparison.as_set, &Costs::error) : time;
  const bool pays = tail.with.p99 < clear_gain * tail.without.p99;
  return {pays, fmt::format("{}, it {}: the p99 of the {} is {}{} instead of {}. The mean time is "
                            "{} us instead of {}.",
                            name_of(settings), pays ? "pays" : "does not pay",
                            by_error ? "error" : "time", figure_text(tail.with.p99),
                            by_error ? "" : " us", figure_text(tail.without.p99),
                            figure_text(time.with.mean), figure_text(time.without.mean))};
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

report::Table training_fields(const Learned& learned) {
  const learning::Comparison& comparison = learned.comparison;
  const learning::Trained& trained = learned.trained;
  return {
      {"data",
       fmt::format("{} to train on, {} to validate, seed {}", describe(learned.training_set),
                   describe(learned.validation_set), learned.options.seed)},
      {"network",
       fmt::format("{} units, {} weights; {} us to evaluate and judge",
                   fmt::join(learned.network.widths(), "-"), learned.network.weight_count(),
                   figure_text(spread_of(comparison.network_us).mean))},
      {"training",
       fmt::format("{}, best of {} starts, {} after {} epochs", learned.options.trainer,
                   learned.options.starts, trained.stopped_early ? "stopped early" : "ended",
                   trained.history.back().epoch)},
      {"loss",
       fmt::format(
           "{:.3g} in training and {:.3g} in validation, at epoch {}; a guess of zero has 1",
           trained.best.training, trained.best.validation, trained.best.epoch)},
      {"unseen", fmt::format("{} with a binding limit; R^2 is {:.3f}, and {} start from the guess",
                             describe(learned.unseen_set), comparison.goodness_of_fit,
                             report::format_share(comparison.taken, learned.unseen_set.samples))}};
}

report::Table budget_table(const Learned& learned) {
  return contest_table(fmt::format("To an error of {:g}", learning::accuracy),
                       learned.comparison.to_accuracy);
}

report::Table settings_table(const Learned& learned) {
  const Contest& contest = learned.comparison.as_set;
  report::Table table = contest_table(name_of(learned.options.settings), contest);
  if (learned.options.settings.iterations) add_rows(table, "error", {contest, &Costs::error});
  return table;
}

std::string to_json(const Learned& learned) {
  const learning::Comparison& comparison = learned.comparison;
  Json object;
  object["trainer"] = learned.options.trainer;
  object["widths"] = learned.network.widths();
  object["epochs"] = learned.trained.history.back().epoch;
  object["training_loss"] = learned.trained.best.training;
  object["validation_loss"] = learned.trained.best.validation;
  object["unseen_samples"] = learned.unseen_set.samples;
  object["r_squared"] = comparison.goodness_of_fit;
  object["taken"] = comparison.taken;
  object["network_us"] = report::spread_of(comparison.network_us).mean;
  put_contest(object["to_accuracy"], comparison.to_accuracy, budget_verdict(learned));
  put_contest(object["as_set"], comparison.as_set, settings_verdict(learned));
  object["notes"] = notes(learned);
  return report::one_line(object);
}

}  // namespace dfgm::design
