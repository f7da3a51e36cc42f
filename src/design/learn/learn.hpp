// Trains a learned start for a controller, and finds out whether it pays: see docs/learn.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "design/choices.hpp"
#include "design/learn/training.hpp"
#include "design/loops/loops.hpp"
#include "report/content.hpp"

namespace dfgm::design {

struct LearnOptions {
  Settings settings{};  ///< under which the controller will run; for the comparison only
  std::uint64_t seed = 0;
  /// To train on. The next quarter as many validate, and a twentieth as many after those are
  /// unseen.
  std::size_t runs = 4000;
  std::size_t samples = 6000;  ///< at most, drawn from the runs to train on
  std::vector<std::size_t> hidden{24, 24};
  std::string trainer = "levenberg-marquardt";
  std::size_t epochs = 1000;
  std::size_t starts = 3;
  std::size_t threads = 0;  ///< for the closed loops; 0: every usable core
  Progress progress{};
};

/// Calls `visit(keyword, member, placeholder, help)`. The last two are for the option's flag.
void for_each_field(LearnOptions& options, const auto& visit) {
  visit("runs", options.runs, "N", "Closed loops to train on");
  visit("samples", options.samples, "N", "The most samples to draw from them");
  visit("hidden", options.hidden, "LIST", "The width of each hidden layer (default: 24,24)");
  visit("trainer", options.trainer, names_of(learning::trainers(), "|"), "The method of training");
  visit("epochs", options.epochs, "N",
        "Stop after this many passes, forth and back, over the samples");
  visit("starts", options.starts, "N", "Random weights to begin from");
  visit("seed", options.seed, "SEED", "Seed of all that is drawn");
  visit("threads", options.threads, "N",
        "Threads for closed loops on the CPU, or 0 for one a core");
}

/// An entry a sample in which a row binds.
struct Costs {
  Vector iterations{};
  Vector time_us{};  ///< with the network's own
  Vector error{};    ///< ‖x − x*‖∞
};

struct Contest {
  Costs without{}, with{};
};

/// The solver with a learned start against itself without one, on the same samples.
struct Comparison {
  /// The gradient iterations until the error is `accuracy`, after an exactly solved sample.
  Contest to_accuracy{};
  /// Whole solves under the user's settings, each after the one before.
  Contest as_set{};
  std::size_t steps = 0;  ///< also those in which no row binds
  std::size_t taken = 0;  ///< samples of `to_accuracy` that started from the guess
  Vector network_us{};    ///< to evaluate the guess and judge it
  /// R² = 1 − Σ‖guess − λ‖² / Σ‖λ − mean λ‖²
  double goodness_of_fit = 0;
};

struct DataSet {
  std::size_t runs = 0;
  std::size_t samples = 0;
};

struct Learned {
  Specification spec{};  ///< with the new network
  LearnOptions options{};
  DataSet training_set{}, validation_set{}, unseen_set{};
  learning::Perceptron network{};
  learning::Trained trained{};
  Comparison comparison{};
};

/// A network that the specification already has is replaced. All but the times depends only on the
/// arguments. Throws `Error` on bad options, and if limits bind too seldom to learn from.
Learned learn(const Specification& spec, const LearnOptions& options);

struct Verdict {
  bool pays = false;
  std::string text{};
};

/// It pays if the p99 of the iterations to the accuracy falls by a tenth, and that of their time
/// falls too.
Verdict budget_verdict(const Learned& learned);
/// Under the user's settings it pays if the p99 of the time falls by a tenth; or that of the error,
/// where each sample takes the same iterations.
Verdict settings_verdict(const Learned& learned);
/// What the user should know besides.
std::vector<std::string> notes(const Learned& learned);

/// One object on one line: see docs/learn.md.
std::string to_json(const Learned& learned);

report::Page page_of(std::string_view title, const Learned& learned);

}  // namespace dfgm::design
