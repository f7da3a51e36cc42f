// Closed loops that stay on a CUDA or OpenCL device. A step of all the runs of a piece is a few
// launches, with nothing crossing to the host. No bit of a run's result depends on the others.
#include "design/loops/loops.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/device_loop.hpp"
#include "device/arrays/arrays.hpp"
#include "device/known_answer.hpp"
#include "io/errors.hpp"
#include "mpc/units.hpp"
#include "solver/backends.hpp"

namespace dfgm::design {
namespace on_device {
namespace {

/// Or a quarter of the device's free memory, if that is less.
constexpr std::size_t most_piece_bytes = std::size_t{1} << 30U;
/// The sum of an `Extent` then stays below 2⁵³.
constexpr std::size_t most_piece_runs = std::size_t{1} << 20U;
/// The host waits this often, which bounds the queue and lets the caller stop the work.
constexpr std::size_t steps_between_waits = 16;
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

struct Results {
  Matrix totals;                ///< a row a run
  std::vector<Extent> extents;  ///< for each step: whether a limit is violated, then each of (y, u)
};

/// A closed loop's tables and kernels on a device. Every member throws `Error` if that fails.
class LoadedLoop {
 public:
  // With a fixed budget, a QP is infeasible only through a hard row that no move can change.
  // Without one the backup is never asked, unless the numbers overflow.
  LoadedLoop(gpu::Runtime& runtime, const Draws& draws, mpc::Core& controller,
             const Settings& settings)
      : draws_(draws) {
    const qp::Plan& first = controller.engine().plan();
    const auto add_solver = [&](const qp::Plan& plan) {
      solvers_.emplace_back(
          runtime, plan, settings, solver::tolerance_of(settings),
          gpu::kernel_for(runtime, plan, settings),
          gpu::choose_loop_kernels(runtime.device(), runtime.architecture(), plan));
    };
    add_solver(first);
    const auto is_hard = [&](std::uint32_t i) { return std::isinf(first.rows.soft_linear[i]); };
    if (controller.backup() != nullptr && std::ranges::any_of(first.fixed_rows, is_hard)) {
      add_solver(controller.backup()->plan());
    }
    tables_ = lay_out(draws, controller, solvers_.size(), solvers_[0].scratch_numbers, header_);
    for (gpu::ArraySolver& solver : solvers_) solver.scratch_numbers = header_.at.end;
  }

  // The most runs that a piece should have now. A launch uses an entry of the tables a few times
  // for each run, and must not meet a watchdog.
  [[nodiscard]] std::size_t capacity() const {
    const gpu::ArraySolver& solver = solvers_[0];
    const std::size_t bytes = std::min(most_piece_bytes, solver.runtime.available_bytes() / 4);
    const std::size_t table_bytes = tables_.size() + solvers_.size() * solver.table_bytes;
    const std::size_t by_time =
        std::max<std::size_t>(solver.runtime.device().compute_units, 1) *
        std::max(gpu::watchdog_operations / table_bytes, solver.team_kernels.group_samples);
    return std::min({solver.capacity_within(bytes), by_time, most_piece_runs});
  }

  /// Unless it `iterates`, the budget is 0. `progress` gets the share of the steps that are done.
  Results run(std::size_t first, std::size_t count, std::size_t steps, bool iterates,
              bool wants_extents, const Progress& progress) {
    using gpu::as_flag, gpu::integer;
    const std::size_t signals = 1 + draws_.testbed().typical.size();
    Results results{Matrix(count, TOTALS + draws_.limits().size()),
                    std::vector<Extent>(wants_extents ? steps * signals : 0)};
    const auto totals =
        std::as_writable_bytes(std::span(results.totals.data(), count * results.totals.cols()));
    const auto extents = std::as_writable_bytes(std::span(results.extents));
    const Vector constants = constants_of(draws_, first, count);
    gpu::Teams teams(solvers_, count, {"observe", "pose", "recover", "act", "gather"});
    const gpu::Buffer* tables = teams.stream.add(tables_);
    const gpu::Buffer* drawn = teams.stream.add(std::as_bytes(std::span(constants)));
    const gpu::Buffer *sums = teams.stream.add(totals),
                      *extremes = teams.stream.allocate(extents.size());
    const Settings& settings = solvers_[0].settings;
    const int budget = settings.iterations.value_or(0);

    for (std::size_t step = 0; step < steps; ++step) {
      const auto launch = [&](const char* entry, std::size_t solver,
                              std::vector<gpu::Argument> more, std::size_t groups = 0) {
        more.insert(more.begin(), {tables, integer(first), integer(step), sums});
        teams.launch(entry, solvers_[solver], count, more, groups);
      };
      launch("observe", 0, {drawn});
      for (std::size_t k = 0; k < solvers_.size(); ++k) {
        gpu::BatchKernel* kernel = iterates ? solvers_[k].kernel.get() : nullptr;
        launch("pose", k, {integer(k), as_flag(kernel != nullptr), as_flag(settings.shortcut)});
        if (kernel != nullptr) kernel->enqueue(*teams.stream, teams.batch, count, {budget});
        launch("recover", k, {integer(k), budget, as_flag(settings.warm_start)});
      }
      launch("act", 0, {});
      if (wants_extents) launch("gather", 0, {extremes}, signals);
      if ((step + 1) % steps_between_waits != 0 && step + 1 < steps) continue;
      teams.finish();
      if (progress) progress(static_cast<double>(step + 1) / static_cast<double>(steps));
    }
    teams.stream->download(*sums, 0, totals);
    teams.stream->download(*extremes, 0, extents);
    teams.finish([&] {
      std::size_t run = 0;
      while (run < count && results.totals(run, SOUND_STEPS) == static_cast<double>(steps)) ++run;
      return run == count;
    });
    return results;
  }

 private:
  const Draws& draws_;
  std::vector<gpu::ArraySolver>
      solvers_;  // the second serves the runs to which the first gave no plan
  Loop header_{};
  gpu::Bytes tables_;
};

// The first steps of a run, with no iterations: the batch kernel has a check of its own, and the
// rest works in float64.
bool starts_like_the_host(LoadedLoop& loop, const Draws& draws, mpc::Core& controller) {
  const Testbed& testbed = draws.testbed();
  const Model& model = controller.design().model;
  const std::size_t steps = std::min(checked_steps, testbed.steps);
  const Results results = loop.run(0, 1, steps, false, true, {});
  if (results.totals(0, TOO_LARGE_STEPS) > 0) return true;  // `summary_of` refuses that run
  const sim::Trace trace = replay(draws, 0, controller);
  const std::size_t outputs = testbed.outputs();
  for (std::size_t k = 0; k < steps; ++k) {
    bool ends = false;
    bool agrees = true;
    const Extent* extents = &results.extents[k * (1 + testbed.typical.size())];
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

RunSummary summary_of(std::span<const double> totals, std::size_t run, std::size_t steps) {
  if (totals[TOO_LARGE_STEPS] > 0) {
    io::fail(
        "in run {} the controller meets a value of 1e20 or more and far beyond its scale, which "
        "only the cpu back end can stand in for",
        run);
  }
  const auto whole = [&](int which) { return static_cast<std::uint32_t>(totals[which]); };
  const double counted = std::max(totals[COUNTED_STEPS], 1.0);
  return {.tracking = totals[TRACKING] / counted,
          .effort = totals[EFFORT] / counted,
          .violation = totals[WORST_VIOLATION],
          .mean_violation = totals[SUM_OF_VIOLATIONS] / counted,
          .steps = whole(COUNTED_STEPS),
          .violating_steps = whole(VIOLATING_STEPS),
          .troubled_steps = whole(TROUBLED_STEPS),
          .binding_steps = whole(BINDING_STEPS),
          .diverged = whole(COUNTED_STEPS) < steps};
}

Envelopes envelopes_of(const Results& results, const Testbed& testbed) {
  Envelopes envelopes(testbed);
  const std::size_t width = testbed.typical.size();
  for (std::size_t k = 0; k < testbed.steps; ++k) {
    const Extent* extents = &results.extents[k * (1 + width)];
    envelopes.alive[k] = std::llrint(extents[0].runs);
    envelopes.violating[k] = std::llrint(extents[0].sum);
    for (std::size_t i = 0; i < width; ++i) {
      envelopes.least(k, i) = extents[1 + i].least;
      envelopes.most(k, i) = extents[1 + i].most;
      envelopes.sum[k * width + i] = std::llrint(extents[1 + i].sum);
    }
  }
  for (std::size_t run = 0; run < results.totals.rows(); ++run) {
    envelopes.add_violations(results.totals.row(run).subspan(TOTALS));
  }
  return envelopes;
}

}  // namespace
}  // namespace on_device

bool names_a_device(const Settings& settings) noexcept {
  return settings.backend == Backend::opencl || settings.backend == Backend::cuda ||
         (settings.backend == Backend::automatic && settings.device);
}

std::vector<RunSummary> run_loops_on_device(const Draws& draws,
                                            const std::shared_ptr<const mpc::Blueprint>& blueprint,
                                            const LoopOptions& options, std::size_t most_in_piece) {
  Settings settings = options.settings;
  solver::tolerance_of(settings);  // which refuses bad settings
  on_device::refuse_what_needs_the_host(*blueprint, options);
  if (settings.backend == Backend::automatic)
    settings.backend = solver::automatic_backend(settings);
  const std::shared_ptr<gpu::Runtime> runtime = solver::open_device(settings);
  mpc::Core controller(blueprint, {.backend = Backend::cpu,
                                   .precision = settings.precision,
                                   .iterations = 0,
                                   .warm_start = false});
  on_device::LoadedLoop loop(*runtime, draws, controller, settings);
  if (!starts_like_the_host(loop, draws, controller)) {
    gpu::refuse_kernel("the kernel of closed loops", runtime->device(), {});
  }

  std::vector<RunSummary> summaries;
  summaries.reserve(options.count);
  for (std::size_t left = gpu::steps_of(options.count, std::min(loop.capacity(), most_in_piece));
       left > 0; --left) {
    const std::size_t done = summaries.size(), first = options.first + done;
    const std::size_t count = (options.count - done) / left;
    const auto share = [&](std::size_t runs) {
      return static_cast<double>(runs) / static_cast<double>(options.count);
    };
    const on_device::Results results =
        loop.run(first, count, draws.steps(), true, options.envelopes != nullptr,
                 part_of(options.progress, share(done), share(done + count)));
    for (std::size_t run = 0; run < count; ++run) {
      summaries.push_back(
          on_device::summary_of(results.totals.row(run), first + run, draws.steps()));
    }
    if (options.envelopes != nullptr)
      options.envelopes->merge(envelopes_of(results, draws.testbed()));
  }
  return summaries;
}

}  // namespace dfgm::design
