// The search methods against random search at equal evaluations: see docs/tune.md.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#include "design/tune/evaluator.hpp"
#include "design/tune/factors.hpp"
#include "tune/functions.hpp"

namespace {

using namespace dfgm;
using namespace dfgm::design;

constexpr const char* usage =
    "usage: tune_bench\n"
    "       tune_bench CONTROLLER.toml plain|own SEEDS EVALUATIONS RUNS [METHOD...]\n";

double median(Vector values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void compare_on_functions() {
  constexpr std::size_t dimensions = 6;
  constexpr std::size_t seeds = 51;
  const std::size_t budget = TuneOptions{}.evaluations;
  fmt::print("medians of {} seeds, {} dimensions, {} evaluations\n", seeds, dimensions, budget);
  fmt::print("{:20}{:>12}{:>12}{:>12}\n", "method", "sphere", "Rosenbrock", "Rastrigin");
  for (const std::string& method : testing::method_names()) {
    fmt::print("{:20}", method);
    for (const auto function : {testing::sphere, testing::rosenbrock, testing::rastrigin}) {
      Vector scores(seeds);
      for (std::size_t seed = 0; seed < seeds; ++seed) {
        scores[seed] = testing::minimise(method, function, dimensions, budget, seed).score;
      }
      fmt::print("{:12.3g}", median(scores));
    }
    fmt::print("\n");
  }
}

/// The first output's weight times 10, the others' over 100, and those of inputs and rates times
/// 100.
Specification spoiled(Specification spec) {
  const Factors factors(spec.design, {}, 2);
  Vector point;
  for (const Factor& factor : factors.list()) point.push_back(factor.key == "output" ? 0 : 1);
  point.front() = 0.75;
  spec.design = factors.design_at(point);
  return spec;
}

/// A seed's own runs, and how the file's controller does in them.
struct Yardstick {
  Yardstick(const Specification& spec, TuneOptions given)
      : options(std::move(given)),
        evaluator(spec, options),
        unseen(evaluator.run(spec.design, RunSet::unseen)),
        score(score_of(unseen, options.priorities).score) {}

  TuneOptions options;
  Evaluator evaluator;
  Runs unseen;
  double score;
};

/// An entry a seed: the score on the unseen runs, over that of the file's controller.
struct Ratios {
  Vector start, tuned;
  std::size_t better = 0, worse = 0;  ///< with 95 % confidence
  double seconds = 0;
};

void tune_once(const Specification& poor, const Yardstick& yardstick, const std::string& method,
               Ratios& ratios) {
  TuneOptions options = yardstick.options;
  options.method = method;
  const std::clock_t start = std::clock();
  const TuneReport report = tune(poor, options);
  ratios.seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const Runs runs = yardstick.evaluator.run(report.spec.design, RunSet::unseen);
  const Score score = score_of(runs, options.priorities);
  ratios.start.push_back(report.before.score / yardstick.score);
  ratios.tuned.push_back(score.score / yardstick.score);
  ratios.better += gain_of(yardstick.unseen, runs, options.priorities).holds ? 1 : 0;
  ratios.worse += gain_of(runs, yardstick.unseen, options.priorities).holds ? 1 : 0;
  if (score.diverged + report.before.diverged > 0) {
    fmt::print("{}, seed {}: {} runs diverged before, {} after\n", method, options.seed,
               report.before.diverged, score.diverged);
  }
}

void print_ratios(const std::vector<std::string>& methods, const std::vector<Ratios>& all) {
  fmt::print("unseen score over that of the file's controller; the poor weights have {:.4g}\n",
             median(all.back().start));
  fmt::print("{:20}{:>9}{:>9}{:>8}{:>7}{:>14}{:>13}\n", "method", "median", "worst", "better",
             "worse", "beats random", "CPU s a run");
  for (std::size_t m = 0; m < methods.size(); ++m) {
    const Vector& tuned = all[m].tuned;
    std::size_t wins = 0;
    for (std::size_t s = 0; s < tuned.size(); ++s) wins += tuned[s] < all.back().tuned[s] ? 1 : 0;
    fmt::print("{:20}{:9.4f}{:9.4f}{:8}{:7}{:14}{:13.2f}\n", methods[m], median(tuned),
               std::ranges::max(tuned), all[m].better, all[m].worse, wins,
               all[m].seconds / static_cast<double>(tuned.size()));
  }
}

void compare_on_controller(const std::vector<std::string>& arguments) {
  const Specification spec = io::read_for_loops(arguments[0]);
  const Specification poor = spoiled(spec);
  TuneOptions options;
  options.evaluations = std::stoul(arguments[3]);
  options.runs = std::stoul(arguments[4]);
  if (arguments[1] == "own") options.priorities.yardstick = spec.design.weights;
  std::vector<std::string> methods(arguments.begin() + 5, arguments.end());
  if (methods.empty()) methods = testing::method_names();
  if (methods.back() != "random") methods.emplace_back("random");

  std::vector<Ratios> all(methods.size());
  for (options.seed = 0; options.seed < std::max(std::stoul(arguments[2]), 1UL); ++options.seed) {
    const Yardstick yardstick(spec, options);
    for (std::size_t m = 0; m < methods.size(); ++m) tune_once(poor, yardstick, methods[m], all[m]);
  }
  print_ratios(methods, all);
}

}  // namespace

int main(int count, char** values) {
  try {
    const std::vector<std::string> arguments(values + 1, values + count);
    if (arguments.empty()) {
      compare_on_functions();
    } else if (arguments.size() >= 5 && (arguments[1] == "plain" || arguments[1] == "own")) {
      compare_on_controller(arguments);
    } else {
      std::fputs(usage, stderr);
      return 2;
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tune_bench: %s\n", error.what());
    return 2;
  }
}
