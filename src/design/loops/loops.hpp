#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "design/loops/draws.hpp"
#include "design/loops/outcome.hpp"
#include "dfgm/settings.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::design {

struct LoopOptions {
  Settings settings{};  ///< `automatic` is the CPU
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t threads = 0;  ///< 0: every usable core
  Progress progress{};
  /// Called after each step of the controller, from several threads at once unless `threads` is 1.
  /// One run's steps come in order, from one thread.
  std::function<void(std::size_t run, std::size_t step, const mpc::Core&)> after_step{};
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

}  // namespace dfgm::design
