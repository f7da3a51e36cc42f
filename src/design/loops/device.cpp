// Closed loops that stay on a CUDA or OpenCL device.
#include "design/loops/loops.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/device_loop.hpp"
#include "device/loops/loaded_loop.hpp"
#include "io/errors.hpp"
#include "mpc/core.hpp"
#include "mpc/units.hpp"
#include "solver/backends.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t checked_steps = 8;
/// Of a typical size. It leaves room for the rounding of an ill-conditioned QP.
constexpr double checked_accuracy = 1e-3;

void refuse_what_needs_the_host(const mpc::Blueprint& blueprint, const LoopOptions& options) {
  const Settings& settings = options.settings;
  if (!settings.iterations) {
    io::fail(
        "iterations is not set, but closed loops on a device need a fixed budget: the active-set "
        "method runs on the host");
  }
  if (settings.tolerance) {
    io::fail(
        "tolerance is set, but closed loops on a device spend their whole budget: leave it "
        "out, or use the cpu back end");
  }
  if (settings.kernel != Kernel::automatic || settings.resident) {
    io::fail("{} is set, but closed loops on a device have kernels of their own",
             settings.resident ? "resident" : "kernel");
  }
  if (settings.warm_start && !blueprint.design.learned_start.layers.empty()) {
    io::fail(
        "the controller has a learned start, which closed loops on a device cannot evaluate: "
        "use the cpu back end");
  }
  if (blueprint.condensed.layout.target_steps > 0) {
    io::fail(
        "weights.target is steady_state within hard limits, which closed loops on a device cannot "
        "solve for: use the cpu back end");
  }
  if (options.after_step) {
    io::fail(
        "this needs every step of the controller, which stays on a device: use the cpu back end");
  }
}

// The first steps of a run, with no iterations: the batch kernel has a check of its own, and the
// rest works in float64.
bool starts_like_the_host(gpu::LoadedLoop& loop, const Draws& draws, mpc::Core& controller) {
  const Testbed& testbed = draws.testbed();
  const Model& model = controller.design().model;
  const std::size_t steps = std::min(checked_steps, testbed.steps);
  const gpu::LoopResults results = loop.run({.draws = constants_of(draws, 0, 1),
                                             .steps = steps,
                                             .iterates = false,
                                             .wants_extents = true});
  if (results.totals.front().too_large_steps > 0) return true;  // `run_piece` refuses that run
  const sim::Trace trace = replay(draws, 0, controller);
  const std::size_t outputs = testbed.outputs();
  for (std::size_t k = 0; k < steps; ++k) {
    bool ends = false;
    bool agrees = true;
    const gpu::Extent* extents = &results.extents[k * (1 + testbed.typical.size())];
    for (std::size_t i = 0; i < testbed.typical.size(); ++i) {
      const double value = i < outputs
                               ? mpc::scaled(model.outputs, i, trace.y(k, i))
                               : mpc::scaled(model.inputs, i - outputs, trace.u(k, i - outputs));
      const double size = std::max(testbed.typical[i], std::abs(value));
      ends |= !(std::abs(value) <= runaway * testbed.typical[i]);
      agrees &= std::abs(extents[1 + i].most - value) <= checked_accuracy * size;
    }
    if (ends) return extents[0].runs == 0;
    if (!agrees) return false;
  }
  return true;
}

RunSummary summary_of(const gpu::RunTotals& totals, std::size_t steps) {
  const auto whole = [](double count) { return static_cast<std::uint32_t>(count); };
  const double counted = std::max(totals.steps, 1.0);
  return {.tracking = totals.tracking / counted,
          .effort = totals.effort / counted,
          .violation = totals.worst_violation,
          .mean_violation = totals.violation / counted,
          .steps = whole(totals.steps),
          .violating_steps = whole(totals.violating_steps),
          .troubled_steps = whole(totals.troubled_steps),
          .binding_steps = whole(totals.binding_steps),
          .diverged = whole(totals.steps) < steps};
}

Envelopes envelopes_of(const gpu::LoopResults& results, const Testbed& testbed) {
  Envelopes envelopes(testbed);
  const std::size_t width = testbed.typical.size();
  for (std::size_t k = 0; k < testbed.steps; ++k) {
    const gpu::Extent* extents = &results.extents[k * (1 + width)];
    envelopes.alive[k] = std::llrint(extents[0].runs);
    envelopes.violating[k] = std::llrint(extents[0].sum);
    for (std::size_t i = 0; i < width; ++i) {
      envelopes.least(k, i) = extents[1 + i].least;
      envelopes.most(k, i) = extents[1 + i].most;
      envelopes.sum[k * width + i] = std::llrint(extents[1 + i].sum);
    }
  }
  for (std::size_t run = 0; run < results.worst.rows(); ++run) {
    envelopes.add_violations(results.worst.row(run));
  }
  return envelopes;
}

// Adds the summaries of the next `count` runs.
void run_piece(gpu::LoadedLoop& loop, const Draws& draws, const LoopOptions& options,
               std::size_t count, std::vector<RunSummary>& summaries) {
  const std::size_t done = summaries.size();
  const auto progress = [&](std::size_t steps) {
    if (!options.progress) return;
    options.progress(static_cast<double>(done * draws.steps() + count * steps) /
                     static_cast<double>(options.count * draws.steps()));
  };
  const gpu::LoopResults results =
      loop.run({.first = options.first + done,
                .draws = constants_of(draws, options.first + done, count),
                .steps = draws.steps(),
                .wants_extents = options.envelopes != nullptr,
                .progress = progress});
  for (const gpu::RunTotals& totals : results.totals) {
    if (totals.too_large_steps > 0) {
      io::fail(
          "in run {} the controller meets a value of 1e20 or more and far beyond its scale, which "
          "only the cpu back end can stand in for",
          options.first + summaries.size());
    }
    summaries.push_back(summary_of(totals, draws.steps()));
  }
  if (options.envelopes != nullptr)
    options.envelopes->merge(envelopes_of(results, draws.testbed()));
}

}  // namespace

bool names_a_device(const Settings& settings) noexcept {
  return settings.backend == Backend::opencl || settings.backend == Backend::cuda ||
         (settings.backend == Backend::automatic && settings.device);
}

std::vector<RunSummary> run_loops_on_device(const Draws& draws,
                                            const std::shared_ptr<const mpc::Blueprint>& blueprint,
                                            const LoopOptions& options, std::size_t most_in_piece) {
  Settings settings = options.settings;
  const double tolerance = solver::tolerance_of(settings);
  refuse_what_needs_the_host(*blueprint, options);
  if (settings.backend == Backend::automatic)
    settings.backend = solver::automatic_backend(settings);
  const std::shared_ptr<gpu::Runtime> runtime = solver::open_device(settings);
  mpc::Core controller(blueprint, {.backend = Backend::cpu,
                                   .precision = settings.precision,
                                   .iterations = 0,
                                   .warm_start = false});
  gpu::LoadedLoop loop(*runtime, closed_loop_of(draws, controller), settings, tolerance);
  if (!starts_like_the_host(loop, draws, controller)) {
    io::fail(
        "the kernels of closed loops fail their known-answer check on {}: try another device "
        "or driver",
        runtime->device().name);
  }

  std::vector<RunSummary> summaries;
  summaries.reserve(options.count);
  for (std::size_t left = gpu::steps_of(options.count, std::min(loop.capacity(), most_in_piece));
       left > 0; --left) {
    run_piece(loop, draws, options, (options.count - summaries.size()) / left, summaries);
  }
  return summaries;
}

}  // namespace dfgm::design
