#include "design/loops/loops.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <optional>
#include "qp/entries.hpp"
#include "report/report.hpp"

#include "design/loops/meter.hpp"
#include "io/errors.hpp"
#include "mpc/core.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

using SharedBlueprint = std::shared_ptr<const mpc::Blueprint>;

Settings on_threads(Settings settings) {
  if (settings.backend == Backend::automatic) settings.backend = Backend::cpu;
  return settings;
}

/// One thread's controller and plant, and the envelopes of its runs.
class LoopRunner {
 public:
  LoopRunner(const Draws& draws, const SharedBlueprint& blueprint, const LoopOptions& options)
      : draws_(draws),
        options_(options),
        controller_(blueprint, on_threads(options.settings)),
        plant_(draws.plant()),
        meter_(draws) {
    if (options.envelopes != nullptr) envelopes.emplace(draws.testbed());
  }

  RunSummary run(std::size_t index) {
    const qp::FloatingPointMode mode;
    sim::Scenario scenario = draws_.start(plant_, index, controller_.design().horizon);
    sim::ClosedLoop loop(controller_, plant_, scenario);
    meter_.start();
    worst_.assign(draws_.limits().size(), 0);
    RunSummary summary;
    free_steps_ = 0;
    for (std::size_t k = 0; k < scenario.steps; ++k) {
      const auto move = loop.move();
      if (!add_step(move, summary)) break;
      if (options_.after_step) options_.after_step(index, k, controller_);
      loop.advance(move);
    }
    for (double* sum : {&summary.tracking, &summary.effort, &summary.mean_violation}) {
      *sum /= std::max<std::uint32_t>(1, summary.steps);
    }
    if (envelopes) envelopes->add_violations(worst_);
    summary.cleared = options_.clears && !summary.diverged &&
                      options_.clears({controller_, plant_, scenario, loop, meter_}, free_steps_);
    return summary;
  }

  std::optional<Envelopes> envelopes;

 private:
  /// False if the run has diverged.
  bool add_step(std::span<const double> move, RunSummary& sums) noexcept {
    const Testbed& testbed = draws_.testbed();
    meter_.take(plant_.y(), move);
    for (std::size_t i = 0; i < testbed.typical.size(); ++i) {
      sums.diverged |= !(std::abs(meter_.signals()[i]) <= runaway * testbed.typical[i]);
    }
    if (sums.diverged) return false;

    meter_.add_costs(plant_, sums.tracking, sums.effort);
    const double violation = meter_.violation(plant_.state(), worst_);
    const bool violates = violation > violation_tolerance;
    sums.violation = std::max(sums.violation, violation);
    sums.mean_violation += violation;
    sums.violating_steps += violates ? 1 : 0;
    sums.troubled_steps += report::is_troubled(controller_.last(), controller_.settings()) ? 1 : 0;
    const bool binds = any_nonzero(controller_.multipliers());
    sums.binding_steps += binds ? 1 : 0;
    const Step& step = controller_.last();
    free_steps_ = binds || step.status != Status::solved || step.fallback ? 0 : free_steps_ + 1;
    if (envelopes) envelopes->add_step(testbed, sums.steps, meter_.signals(), violates);
    ++sums.steps;
    return true;
  }

  const Draws& draws_;
  const LoopOptions& options_;
  mpc::Core controller_;
  sim::LinearPlant plant_;
  Meter meter_;
  Vector worst_;  // of this run, by row
  std::size_t free_steps_ = 0;
};

void check_runs(std::size_t first, std::size_t count) {
  if (first > max_runs || count > max_runs - first) {
    io::fail("runs are numbered from 0 to {}", max_runs - 1);
  }
}

}  // namespace

Progress part_of(const Progress& whole, double from, double to) {
  if (!whole) return {};
  return [whole, from, to](double share) { whole(std::lerp(from, to, share)); };
}

void in_parallel(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t index, std::size_t thread)>& work,
                 solver::ThreadPool* pool) {
  if (count == 0) return;
  solver::ThreadPool own;
  (pool != nullptr ? *pool : own).for_each(count, std::min(count, threads_for(threads)), work);
}

RecordedStep record(const mpc::Core& controller) {
  return {copy_of(controller.theta()), copy_of(controller.l()), copy_of(controller.u()),
          copy_of(controller.variables()), copy_of(controller.multipliers())};
}

std::vector<RunSummary> run_loops(const Draws& draws, const SharedBlueprint& blueprint,
                                  const LoopOptions& options) {
  check_runs(options.first, options.count);
  if (options.count == 0) return {};
  if (names_a_device(options.settings)) return run_loops_on_device(draws, blueprint, options);
  std::vector<RunSummary> summaries(options.count);
  std::vector<std::unique_ptr<LoopRunner>> runners(
      std::min(threads_for(options.threads), options.count));
  std::atomic<std::size_t> done = 0;
  in_parallel(options.count, runners.size(), [&](std::size_t i, std::size_t thread) {
    if (!runners[thread]) runners[thread] = std::make_unique<LoopRunner>(draws, blueprint, options);
    summaries[i] = runners[thread]->run(options.first + i);
    const double share = static_cast<double>(++done) / static_cast<double>(options.count);
    if (thread == 0 && options.progress) options.progress(share);
  });
  for (const auto& runner : runners) {
    if (runner && runner->envelopes) options.envelopes->merge(*runner->envelopes);
  }
  return summaries;
}

sim::Trace replay(const Draws& draws, std::size_t run, mpc::Core& controller,
                  const sim::Recording& recording) {
  check_runs(run, 1);
  sim::LinearPlant plant = draws.plant();
  return sim::simulate(controller, plant, draws.start(plant, run, controller.design().horizon),
                       recording);
}

}  // namespace dfgm::design
