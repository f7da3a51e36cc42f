#include "design/tune/evaluator.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "design/loops/loops.hpp"
#include "design/review/linear_loop.hpp"
#include "io/errors.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::design {
namespace {

Weights yardstick_for(const Design& design, const Priorities& priorities) {
  if (!priorities.yardstick) return plain_yardstick(mpc::completed(design));
  Design measured = design;
  measured.weights = *priorities.yardstick;
  try {
    return mpc::completed(std::move(measured)).weights;
  } catch (const mpc::FieldError& error) {
    io::fail("the yardstick does not fit this controller: {}", error.what());
  }
}

}  // namespace

Evaluator::Evaluator(const Specification& spec, const TuneOptions& options)
    : options_(options),
      reweigher_(spec.design),
      draws_(spec, options.seed, yardstick_for(spec.design, options.priorities)),
      threads_(threads_for(options.threads)) {}

// The seen runs lie far from the start, so that a later campaign does not meet them either.
Runs Evaluator::run(const Design& design, RunSet set, const Progress& progress,
                    std::size_t sharers) const {
  return run_loops(draws_, std::make_shared<const mpc::Blueprint>(reweigher_.blueprint(design)),
                   {.settings = options_.settings,
                    .first = set == RunSet::seen ? max_runs / 2 : 0,
                    .count = set == RunSet::seen ? options_.runs : options_.unseen,
                    .threads = threads_ / sharers,
                    .progress = progress});
}

report::Run Evaluator::first_run(const Design& design) const {
  mpc::Core controller(std::make_shared<const mpc::Blueprint>(reweigher_.blueprint(design)),
                       options_.settings);
  return {controller.shared_blueprint(), controller.settings(), replay(draws_, 0, controller),
          draws_.initial_input()};
}

bool Evaluator::is_stable(const Design& design) const {
  return !is_unstable(linear_loop(reweigher_.blueprint(design), draws_.testbed()));
}

// A thread a candidate, since set-up is serial; those left over share the candidates' runs.
std::vector<Runs> Evaluator::seen_by_each(std::size_t count,
                                          const std::function<Design(std::size_t)>& candidate,
                                          const Progress& progress) {
  const std::size_t workers = names_a_device(options_.settings) ? 1 : std::min(threads_, count);
  std::vector<Runs> runs(count);
  std::atomic<std::size_t> done = 0;
  const Progress report = [&](double) {
    if (progress) progress(static_cast<double>(done) / static_cast<double>(count));
  };
  in_parallel(
      count, workers,
      [&](std::size_t i, std::size_t thread) {
        try {
          runs[i] = run(candidate(i), RunSet::seen, thread == 0 ? report : Progress{}, workers);
        } catch (const mpc::FieldError&) {
          runs[i].clear();
        }
        ++done;
      },
      &pool_);
  report(1);
  return runs;
}

}  // namespace dfgm::design
