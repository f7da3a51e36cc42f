#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "design/loops/draws.hpp"
#include "design/loops/outcome.hpp"
#include "dfgm/settings.hpp"
#include "mpc/blueprint.hpp"
#include "solver/backends.hpp"
#include "solver/batch/thread_pool.hpp"

namespace dfgm::design {

/// Gets the share of the work that is done, on the caller's thread. It may throw to stop the work.
using Progress = std::function<void(double)>;

/// For a part of the work, which has the shares from `from` to `to` of the whole.
Progress part_of(const Progress& whole, double from, double to);

/// 0 stands for every usable core.
inline std::size_t threads_for(std::size_t asked) {
  return asked > 0 ? asked : solver::usable_cores();
}

/// Calls `work` for each index below `count`. Thread 0 is the caller's. The first exception stops
/// the work and passes. A `pool` saves starting the threads anew.
void in_parallel(std::size_t count, std::size_t threads,
                 const std::function<void(std::size_t index, std::size_t thread)>& work,
                 solver::ThreadPool* pool = nullptr);

inline std::shared_ptr<const mpc::Blueprint> shared_blueprint(const Design& design) {
  return std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(design));
}

using solver::on_the_host;

/// A step of a controller: θ, the bounds at θ = 0, and the solution.
struct RecordedStep {
  Vector theta{}, l{}, u{}, x{}, y{};
};
RecordedStep record(const mpc::Core& controller);

class Meter;

/// A run on the host that has done its last step, and can go on.
struct LiveRun {
  const mpc::Core& controller;
  sim::LinearPlant& plant;
  sim::Scenario& scenario;
  sim::ClosedLoop& loop;
  Meter& meter;
};

struct LoopOptions {
  Settings settings{};  ///< `automatic` is the CPU
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t threads = 0;  ///< 0: every usable core
  Progress progress{};
  /// Called after each step of the controller, from several threads at once unless `threads` is 1.
  /// One run's steps come in order, from one thread.
  std::function<void(std::size_t run, std::size_t step, const mpc::Core&)> after_step{};
  /// Called likewise for a run that did not diverge, unless it ran on a device. `free_steps` are
  /// those at its end that were solved with no limit binding.
  std::function<bool(const LiveRun&, std::size_t free_steps)> clears{};
  Envelopes* envelopes = nullptr;  ///< of the draws' testbed; the runs are added to them
};

/// A summary for each of the runs first..first + count − 1, whatever the threads. The blueprint
/// must have the model of the draws' design. An exception of a callback stops the work and passes.
std::vector<RunSummary> run_loops(const Draws& draws,
                                  const std::shared_ptr<const mpc::Blueprint>& blueprint,
                                  const LoopOptions& options);

/// One run with every step recorded, as by `dfgm simulate`. If it diverges, it goes on to the end.
sim::Trace replay(const Draws& draws, std::size_t run, mpc::Core& controller,
                  const sim::Recording& recording = {});

/// Whether the settings ask for anything but the host's threads.
bool names_a_device(const Settings& settings) noexcept;

/// `run_loops` for such settings. Throws `Error` for what a device cannot do, or if it fails.
/// `most_in_piece` cuts the work finer than the device's memory calls for.
std::vector<RunSummary> run_loops_on_device(const Draws& draws,
                                            const std::shared_ptr<const mpc::Blueprint>& blueprint,
                                            const LoopOptions& options,
                                            std::size_t most_in_piece = max_runs);

}  // namespace dfgm::design
