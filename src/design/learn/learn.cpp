#include "design/learn/learn.hpp"

#include "design/learn/samples.hpp"
#include "mpc/engines.hpp"
#include "solver/engine.hpp"

namespace dfgm::design {
namespace {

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

void count_samples(DataSet& set, std::size_t count, std::string_view purpose) {
  set.samples = count;
  if (count > 0) return;
  io::fail(
      "no limit binds in the {} {} runs, so a learned start has nothing to do; use more runs, or "
      "larger disturbances in [campaign]",
      set.runs, purpose);
}

}  // namespace

Learned learn(const Specification& spec, const LearnOptions& options) {
  using namespace learning;
  check_options(options);
  Learned learned{
      spec, options, {options.runs}, {(options.runs + 3) / 4}, {(options.runs + 19) / 20}};
  Specification& plain = learned.spec;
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
  const Samples training = draw_samples(draws, blueprint, *plan,
                                        next_loops(learned.training_set, 0, 0.12), options.samples);
  count_samples(learned.training_set, training.theta.rows(), "training");
  const Samples validation =
      draw_samples(draws, blueprint, *plan, next_loops(learned.validation_set, 0.12, 0.15),
                   (options.samples + 3) / 4);
  count_samples(learned.validation_set, validation.theta.rows(), "validation");

  const LearnedStart start = train_start(*plan, training, validation, learned);
  plain.design.learned_start = mpc::for_model_states(*blueprint, start);
  learned.comparison =
      compare(draws, blueprint, next_loops(learned.unseen_set, 0.85, 1), start, options.settings);
  count_samples(learned.unseen_set, learned.comparison.network_us.size(), "unseen");
  learned.options.progress = {};
  return learned;
}

}  // namespace dfgm::design
