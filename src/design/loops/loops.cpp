#include "design/loops/loops.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>

#include "design/loops/device.hpp"
#include "design/loops/drawn_loop.hpp"
#include "design/loops/meter.hpp"
#include "io/errors.hpp"
#include "mpc/core.hpp"
#include "qp/floating_point.hpp"
#include "solver/batch/thread_pool.hpp"

namespace dfgm::design {
namespace {

using SharedBlueprint = std::shared_ptr<const mpc::Blueprint>;

Settings on_threads(Settings settings) {
  if (settings.backend == Backend::automatic) settings.backend = Backend::cpu;
  return settings;
}

/// One thread's controller and plant.
class LoopRunner {
 public:
  LoopRunner(const Draws& draws, const SharedBlueprint& blueprint, const LoopOptions& options,
             Envelopes* envelopes)
      : draws_(draws),
        options_(options),
        loop_(draws, blueprint, on_threads(options.settings)),
        meter_(draws, envelopes) {}

  RunSummary run(std::size_t index) {
    const qp::FloatingPointMode mode;
    loop_.start(index);
    for (std::size_t k = 0; k < draws_.steps(); ++k) {
      const auto move = loop_.move();
      if (!meter_.measure(loop_.plant(), loop_.controller(), move)) break;
      if (options_.after_step) options_.after_step(index, k, loop_.controller());
      loop_.plant().advance(move);
    }
    return meter_.finish();
  }

 private:
  const Draws& draws_;
  const LoopOptions& options_;
  DrawnLoop loop_;
  Meter meter_;
};

/// The runs of one call, which the threads take one by one.
class LoopQueue {
 public:
  LoopQueue(const Draws& draws, const SharedBlueprint& blueprint, const LoopOptions& options)
      : draws_(draws), blueprint_(blueprint), options_(options), summaries_(options.count) {}

  void work(std::size_t thread) noexcept {
    try {
      std::optional<Envelopes> own;
      if (options_.envelopes != nullptr) own.emplace(draws_.testbed());
      LoopRunner runner(draws_, blueprint_, options_, own ? &*own : nullptr);
      for (std::size_t i = next_++; i < options_.count; i = next_++) {
        summaries_[i] = runner.run(options_.first + i);
        const auto done = static_cast<double>(++done_);
        if (thread == 0 && options_.progress) {
          options_.progress(done / static_cast<double>(options_.count));
        }
      }
      const std::scoped_lock lock(mutex_);
      if (own) options_.envelopes->merge(*own);
    } catch (...) {
      next_ = options_.count;
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  std::vector<RunSummary> take() {
    if (failure_) std::rethrow_exception(failure_);
    return std::move(summaries_);
  }

 private:
  const Draws& draws_;
  const SharedBlueprint& blueprint_;
  const LoopOptions& options_;
  std::vector<RunSummary> summaries_;
  std::atomic<std::size_t> next_ = 0, done_ = 0;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

void check_runs(std::size_t first, std::size_t count) {
  if (first > max_runs || count > max_runs - first) {
    io::fail("runs are numbered from 0 to {}", max_runs - 1);
  }
}

Matrix drawn_series(const DrawnPlant& plant, Channel channel, std::size_t steps,
                    std::size_t width) {
  Matrix series(steps, width);
  plant.foresee(channel, 0, {series.data(), steps * width});
  return series;
}

}  // namespace

std::vector<RunSummary> run_loops(const Draws& draws, const SharedBlueprint& blueprint,
                                  const LoopOptions& options) {
  check_runs(options.first, options.count);
  if (options.count == 0) return {};
  if (names_a_device(options.settings)) return run_loops_on_device(draws, blueprint, options);
  LoopQueue queue(draws, blueprint, options);
  const std::size_t threads = options.threads > 0 ? options.threads : solver::usable_cores();
  solver::ThreadPool().run(std::min(threads, options.count),
                           [&queue](std::size_t thread) { queue.work(thread); });
  return queue.take();
}

sim::Trace replay(const Draws& draws, std::size_t run, mpc::Core& controller,
                  const sim::Recording& recording) {
  check_runs(run, 1);
  DrawnPlant plant(draws);
  plant.start(run);
  const Testbed& testbed = draws.testbed();
  const std::size_t seen = testbed.steps + controller.design().horizon.steps;
  return sim::simulate(
      controller, plant,
      {.steps = testbed.steps,
       .initial_input = draws.initial_input(),
       .initial_estimate = draws.initial_estimate(),
       .reference = drawn_series(plant, reference_channel, seen, testbed.outputs()),
       .disturbance = drawn_series(plant, disturbance_channel, seen, testbed.disturbances())},
      recording);
}

}  // namespace dfgm::design
