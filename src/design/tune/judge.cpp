#include "design/tune/judge.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>

#include "design/loops/device.hpp"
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

Judge::Judge(const Subject& subject, const TuneOptions& options)
    : options_(options),
      reweigher_(subject.design),
      draws_(subject, options.seed, yardstick_for(subject.design, options.priorities)),
      threads_(options.threads > 0 ? options.threads : solver::usable_cores()) {}

// The seen runs lie far from the start, so that a later campaign does not meet them either.
Runs Judge::run(const Design& design, bool seen, std::size_t threads,
                const Progress& progress) const {
  return run_loops(draws_, std::make_shared<const mpc::Blueprint>(reweigher_.blueprint(design)),
                   {.settings = options_.settings,
                    .first = seen ? max_runs / 2 : 0,
                    .count = seen ? options_.runs : options_.unseen,
                    .threads = threads,
                    .progress = progress});
}

Runs Judge::seen(const Design& design, const Progress& progress) const {
  return run(design, true, threads_, progress);
}

Runs Judge::unseen(const Design& design, const Progress& progress) const {
  return run(design, false, threads_, progress);
}

sim::Trace Judge::trace(const Design& design) const {
  mpc::Core controller(std::make_shared<const mpc::Blueprint>(reweigher_.blueprint(design)),
                       options_.settings);
  return replay(draws_, 0, controller);
}

bool Judge::is_stable(const Design& design) const {
  return design::is_stable(reweigher_.blueprint(design), draws_.testbed());
}

// A thread a candidate, since set-up is serial; those left over share the candidates' runs.
std::vector<Runs> Judge::seen_by_each(std::size_t count,
                                      const std::function<Design(std::size_t)>& candidate,
                                      const Progress& progress) {
  const std::size_t workers = names_a_device(options_.settings) ? 1 : std::min(threads_, count);
  std::vector<Runs> runs(count);
  std::vector<std::exception_ptr> errors(workers);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const Progress report = [&](double) {
    if (progress) progress(static_cast<double>(done) / static_cast<double>(count));
  };
  pool_.run(workers, [&](std::size_t thread) {
    for (std::size_t i = next++; i < count; i = next++, ++done) {
      try {
        runs[i] = run(candidate(i), true, threads_ / workers, thread == 0 ? report : Progress{});
      } catch (const mpc::FieldError&) {
        runs[i].clear();
      } catch (...) {
        errors[thread] = std::current_exception();
        next = count;
      }
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  report(1);
  return runs;
}

}  // namespace dfgm::design
