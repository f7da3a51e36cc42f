#include "design/learn/learn.hpp"

#include <algorithm>
#include <utility>

#include "design/learn/coding.hpp"
#include "mpc/engines.hpp"

namespace dfgm::design {
namespace {

/// Training keeps about eight numbers for each sample and unit; this bounds them to 2 GB.
constexpr std::size_t most_sample_units = std::size_t{1} << 25;

void check_options(const LearnOptions& options) {
  io::require_between("runs", options.runs, 1, 10'000'000);
  io::require_between("epochs", options.epochs, 1, 10'000'000);
  io::require_between("starts", options.starts, 1, 1000);
  io::require_between("the number of hidden layers", options.hidden.size(), 1, 8);
  for (const std::size_t width : options.hidden)
    io::require_between("a hidden width", width, 1, 1024);
  require_choice("trainer", options.trainer, learning::trainers());
  if (!options.settings.warm_start) {
    throw Error("a cold solver never takes a learned start; leave the warm start on");
  }
}

void check_memory(const learning::Perceptron& network, std::size_t samples) {
  std::size_t units = 0;
  for (const std::size_t width : network.widths()) units += width;
  if (samples * units <= most_sample_units && network.widths().back() <= 4096) return;
  io::fail(
      "{} samples for a network of {} units, {} of them outputs, are too much to train; "
      "the limits are 4096 outputs and, at this size, {} samples",
      samples, units, network.widths().back(), most_sample_units / units);
}

void require_samples(const DataSet& set, std::string_view purpose) {
  if (set.samples > 0) return;
  io::fail(
      "no limit binds in the {} {} runs, so a learned start has nothing to do; use more runs, or "
      "larger disturbances in [campaign]",
      set.runs, purpose);
}

}  // namespace

Learned learn(const Specification& spec, const LearnOptions& options) {
  using namespace learning;
  check_options(options);
  Specification plain = spec;
  plain.design.learned_start = {};
  const Draws draws(plain, options.seed);
  const auto blueprint = shared_blueprint(plain.design);
  // This also refuses bad settings and a missing device before the work begins.
  const auto plan = solver::Engine(mpc::plans_of(*blueprint).own, options.settings).shared_plan();

  const std::size_t sample_size = plan->parameters.count + plan->m;
  io::require_between("samples", options.samples, 1, 4 * most_sample_units / sample_size);

  std::size_t next_run = 0;
  const auto next_loops = [&](const DataSet& set, double from, double to) {
    return LoopOptions{.first = std::exchange(next_run, next_run + set.runs),
                       .count = set.runs,
                       .threads = options.threads,
                       .progress = part_of(options.progress, from, to)};
  };
  DataSet training_set{options.runs};
  const std::vector<SolvedSample> training =
      draw_samples(draws, blueprint, *plan, next_loops(training_set, 0, 0.12), options.samples);
  training_set.samples = training.size();
  require_samples(training_set, "training");
  DataSet validation_set{(options.runs + 3) / 4};
  const std::vector<SolvedSample> validation = draw_samples(
      draws, blueprint, *plan, next_loops(validation_set, 0.12, 0.15), (options.samples + 3) / 4);
  validation_set.samples = validation.size();
  require_samples(validation_set, "validation");

  const Coding coding(*plan, training);
  const Perceptron network = coding.network(options.hidden);
  check_memory(network, training.size());
  Trained trained = train(network, coding.examples(training), coding.examples(validation),
                          {options.trainer, options.epochs, options.starts, options.seed,
                           part_of(options.progress, 0.15, 0.85)});
  const LearnedStart start = coding.learned_start(network, trained.weights);
  plain.design.learned_start = mpc::for_model_states(*blueprint, start);

  DataSet unseen_set{(options.runs + 19) / 20};
  Comparison comparison =
      compare(draws, blueprint, next_loops(unseen_set, 0.85, 1), start, options.settings);
  unseen_set.samples = comparison.network_us.size();
  require_samples(unseen_set, "unseen");
  Learned learned{std::move(plain), options, training_set,       validation_set,
                  unseen_set,       network, std::move(trained), std::move(comparison)};
  learned.options.progress = {};
  return learned;
}

}  // namespace dfgm::design
